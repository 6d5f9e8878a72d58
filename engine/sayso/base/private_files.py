"""Files that only their owner may read."""

import logging
import os
import stat
from contextlib import suppress
from pathlib import Path

log = logging.getLogger(__name__)


def create_private(path: Path) -> None:
    """Create the file, or restrict the one that exists. Whoever opens it reports any fault."""
    # An existing file is never opened, since closing it would drop SQLite's locks on it.
    with suppress(OSError):
        path.touch(0o600, exist_ok=False)
    make_private(path)


def make_private(path: Path) -> None:
    """Take away what its group and others may do with a file, if there is one."""
    try:
        mode = path.stat().st_mode
    except OSError:
        return
    if stat.S_ISREG(mode) and mode & 0o077:
        try:
            path.chmod(mode & 0o700)
        except OSError as error:
            fix = "As its owner, give it mode 600."
            log.warning(
                "%s is open to other users, and stays so (%s). %s", path, error.strerror, fix
            )


def write_private(path: Path, text: str) -> None:
    """After a crash the file holds all of its old text, or all of the new."""
    draft = path.with_name(f"{path.name}.part")
    create_private(draft)
    try:
        draft.write_text(text, encoding="utf-8")
        move_durably(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def move_durably(draft: Path, path: Path) -> None:
    """Returns once the draft's content is on disk under the other name."""
    _sync(draft)
    draft.replace(path)
    _sync(path.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
