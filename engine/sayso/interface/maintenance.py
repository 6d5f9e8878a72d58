"""Work on the database as a whole, for whoever can open it."""

import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from sayso.actions.source import SyncContext
from sayso.base.errors import AlreadyWorking, Invalid, NotFound, Problem, SaysoError
from sayso.base.progress import Progress, unwatched
from sayso.base.specs import unknown
from sayso.commands.restoring import doubt_unfinished_work
from sayso.config.catalog import Deferred, Written
from sayso.config.config import source_files
from sayso.execution.attempt import MODEL_KEY
from sayso.execution.dispatch import write_off
from sayso.interface.parts import Parts
from sayso.records.events import Restored
from sayso.records.runs import DEFAULT_ORG, Caller
from sayso.registry.cipher import Cipher
from sayso.registry.rotation import rotate
from sayso.registry.sign_ins import SignIns
from sayso.registry.tool_sync import Synced, sync
from sayso.store import pruning
from sayso.store.connect import open_database
from sayso.store.migrate import migrate
from sayso.store.moving import copy_all
from sayso.store.sqlite import Sqlite
from sayso.store.store import Store

_FIXED_ORIGIN = re.compile(r"https?://[\w.-]+(:\d{1,5})?(?=[/?]|$)")


class Maintenance:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._store, self._clock = parts, parts.store, parts.clock

    @property
    def shared(self) -> bool:
        """Whether several services can work on this database at once."""
        return self._store.database.shared

    async def prune(
        self, older_than: float, *, dry_run: bool = False, progress: Progress = unwatched
    ) -> int:
        """Delete the runs that ended more than so many seconds ago. Returns how many."""
        before = self._clock.now() - older_than
        return await pruning.prune(self._store.database, before, progress, dry_run=dry_run)

    async def index(self, progress: Progress) -> None:
        """Add to the search index what is missing, as the next search would have to."""
        await self._store.indexer.catch_up(progress)

    async def back_up(self, file: Path, progress: Progress = unwatched) -> None:
        await self._sqlite().back_up(file, progress)

    async def move(self, url: str, progress: Progress = unwatched) -> int:
        """Copy everything into an empty PostgreSQL database. Returns how many runs there were."""
        source, target = self._sqlite(), Store(open_database(url))
        try:
            if not target.database.shared:
                raise Invalid("The target must be a postgresql:// URL.")
            with source.lock():
                # Calls that a crash left started would have no job in the new database.
                await write_off(self._store, await self._store.unfinished.started_effects())
                await migrate(target.database)
                return (await copy_all(source, target, progress))["runs"]
        finally:
            await target.close()

    async def after_restore(self, by: Caller) -> Restored:
        """For a database that has gone back in time, before it is served again."""
        async with self._alone():
            for key in self._parts.keys.all():
                await self._parts.keys.set_suspended(key.name, True)
            await self._parts.covers.end_after_restore()
            await SignIns(self._store, self._clock).end_after_restore()
            return await doubt_unfinished_work(self._store, by, self._clock.now())

    async def rotate_key(self, key: str, keep: Callable[[], None]) -> int:
        """Encrypt every secret under `key`, once `keep` has stored that. Returns how many."""
        async with self._alone():
            keep()
            parts = self._parts
            return await rotate(self._store, parts.resources, parts.secrets.cipher, Cipher(key))

    async def check_database(self) -> str:
        """Raises unless it takes a write and its secrets open. Returns its name."""
        await self._store.probe()
        self._parts.secrets.require_readable()
        return str(self._store.database)

    async def is_served(self) -> bool:
        try:
            async with self._alone():
                return False
        except AlreadyWorking:
            return True

    async def check_actions(self) -> list[Problem]:
        """The secrets that are not set, and the hosts that are not allowed."""
        parts, problems = self._parts, []
        stored = parts.secrets.of(DEFAULT_ORG).values
        live = parts.catalogs.live(DEFAULT_ORG)
        own = {name: each for name, each in live.actions.items() if not isinstance(each, Deferred)}
        every: dict[str, Written[Any]] = {**own, **live.sources}
        for name, each in every.items():
            wanted = each.parsed.secret_keys
            problems += [
                Problem(f"{name} needs a secret that is not set. Run: sayso secret set {key}")
                for key in wanted
                if key not in stored
            ]
            if origin := _FIXED_ORIGIN.match(str(each.source.get("url"))):
                try:
                    await parts.webhooks.require_reachable(origin[0])
                except Invalid as error:
                    problems.append(Problem(str(error), source=name))
        return problems

    async def sync_tools(self, folder: Path, only: list[str]) -> list[Synced]:
        """Write down what the sources in a configuration folder offer: these, or else all."""
        limits, secrets = self._parts.catalogs.limits, self._parts.secrets.of(DEFAULT_ORG)
        files = {x.name: x for x in source_files(folder, limits) if x.written.parsed.synced}
        for name in only:
            if name not in files:
                raise NotFound(unknown("source to sync named", name, files))
        context = SyncContext(limits, self._parts.network, secrets.values, folder / "actions")
        results = []
        for name in only or files:
            try:
                results.append(await sync(files[name], context))
            except SaysoError as error:
                results.append(Synced(name, error=secrets.masker.mask(str(error))))
        return results

    def model_key(self) -> str | None:
        """The stored key for the default org's model, so that it can be tried."""
        return self._parts.secrets.of(DEFAULT_ORG).values.get(MODEL_KEY)

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[None]:
        """Raises if a service is working on the database."""
        database, takeover = self._store.database, self._parts.catalogs.limits.takeover_seconds
        if not database.shared:
            with self._sqlite().lock():
                yield
        elif await database.lessees(takeover):
            raise AlreadyWorking(
                f"Another sayso is working on {database}. Stop every one, and wait {takeover:g} s."
            )
        else:
            yield

    def _sqlite(self) -> Sqlite:
        if not isinstance(self._store.database, Sqlite):
            raise Invalid("This works on a SQLite file. For PostgreSQL, use pg_dump.")
        return self._store.database
