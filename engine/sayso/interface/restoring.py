"""Restores a SQLite file. The one that it replaces is never opened, since it may be damaged."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sayso.base.errors import Invalid
from sayso.store import restoring
from sayso.store.sqlite import lock_file


@contextmanager
def replacing(
    database: Path, backup: Path, kept: Path, tell: Callable[[str], None]
) -> Iterator[Path]:
    """Gives a checked copy of the backup, which becomes the database if the block ends well.

    So no service can ever find the backup's work unmarked. The old database becomes `kept`.
    """
    if not backup.is_file():
        raise Invalid(f"There is no file {backup}.")
    if database.exists() and backup.samefile(database):
        raise Invalid(f"{backup} is the database itself. If you put it back, use --in-place.")
    if not database.parent.is_dir():
        raise Invalid(
            f"There is no folder {database.parent}. Create it, or fix SAYSO_DATABASE_URL."
        )
    tell(f"Copying {backup}")
    with lock_file(database), restoring.copy_of(backup, database) as draft:
        tell(f"Checking {backup}")
        restoring.require_sound(draft, backup)
        yield draft
        restoring.swap_in(draft, database, kept)
