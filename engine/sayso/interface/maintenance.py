"""Work on the database as a whole, for whoever can open it."""

from dataclasses import dataclass
from pathlib import Path

from sayso.base.clock import Clock
from sayso.base.errors import Invalid
from sayso.execution.dispatch import write_off
from sayso.store import pruning
from sayso.store.connect import open_database
from sayso.store.migrate import migrate
from sayso.store.moving import copy_all
from sayso.store.sqlite import Sqlite
from sayso.store.store import Store


@dataclass(frozen=True)
class Maintenance:
    _store: Store
    _clock: Clock

    @property
    def shared(self) -> bool:
        """Whether several services can work on this database at once."""
        return self._store.database.shared

    async def prune(self, older_than: float, *, dry_run: bool = False) -> int:
        """Delete the runs that ended more than so many seconds ago. Returns how many."""
        before = self._clock.now() - older_than
        return await pruning.prune(self._store.database, before, dry_run=dry_run)

    async def back_up(self, file: Path) -> None:
        await self._sqlite().back_up(file)

    async def move(self, url: str) -> int:
        """Copy everything into an empty PostgreSQL database. Returns how many runs there were."""
        source, target = self._sqlite(), Store(open_database(url))
        try:
            if not target.database.shared:
                raise Invalid("The target must be a postgresql:// URL.")
            with source.lock():
                # Calls that a crash left started would have no job in the new database.
                await write_off(self._store, await self._store.started_effects())
                await migrate(target.database)
                return (await copy_all(source, target))["runs"]
        finally:
            await target.close()

    def _sqlite(self) -> Sqlite:
        if not isinstance(self._store.database, Sqlite):
            raise Invalid("This works on a SQLite file. For PostgreSQL, use pg_dump.")
        return self._store.database
