"""Files that only their owner may read."""

import logging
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
