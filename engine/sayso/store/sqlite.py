"""One SQLite file, worked on by the one process that holds its lock."""

import asyncio
import os
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    asynccontextmanager,
    contextmanager,
    nullcontext,
    suppress,
)
from pathlib import Path
from typing import Any, cast

import sqlalchemy as sa
from filelock import FileLock, Timeout

from sayso.base.errors import AlreadyWorking, Invalid, Unavailable
from sayso.base.private_files import create_private, make_private, move_durably
from sayso.base.progress import Progress
from sayso.base.values import dumps
from sayso.store import sqlite_batch, sqlite_write
from sayso.store.database import Database, Expected, IsMine, ResultT
from sayso.store.prepared import ByKey, Row
from sayso.store.sqlite_helper import Helper

_READERS, _COPY_LOG_SECONDS = 4, 2
_ROWS_FOR_HELPER = 30
"""The first batch of this size starts the helper. Most commands never have one."""
_MOST_FOR_HELPER = 2_000_000
"""Characters. Sending a larger batch would hold up the event loop."""
_PRAGMAS = (
    "busy_timeout=10000",
    "journal_mode=WAL",
    "synchronous=FULL",
    # Batches write the same index pages again and again, and a checkpoint copies each only once.
    "wal_autocheckpoint=8000",
)


class Sqlite(Database):
    """Each piece of work takes at most one hop to a thread, where aiosqlite would take dozens.

    Brief reads are done on the event loop, which is quicker than the hop. Longer ones have threads
    of their own. Writes take turns: on one thread or, once there is load, in a helper process.
    """

    shared = False
    failures = (*Database.failures, sqlite3.Error)
    outages = (*Database.outages, sqlite3.OperationalError)

    def __init__(self, path: Path) -> None:
        if not path.parent.is_dir():
            raise Invalid(
                f"There is no folder {path.parent}. Create it, or fix SAYSO_DATABASE_URL."
            )
        self.path = path
        # SQLite gives new side files the mode of the database.
        create_private(path)
        for suffix in ("-wal", "-shm", "-journal", ".lock"):
            make_private(Path(f"{path}{suffix}"))
        url = sa.URL.create("sqlite", database=str(path))
        self._writer = sa.create_engine(url, poolclass=sa.NullPool, hide_parameters=True)
        self._connection: sa.Connection | None = None
        self._brief: sa.Connection | None = None
        self._helper, self._turn = Helper(path, _PRAGMAS), asyncio.Lock()
        self._thread = ThreadPoolExecutor(1, "sayso-writer")
        self._copy_log_at = time.monotonic() + _COPY_LOG_SECONDS
        # Reads open no transaction, so there is none to roll back after each.
        self._readers = sa.create_engine(
            url,
            pool_size=_READERS + 1,
            isolation_level="AUTOCOMMIT",
            skip_autocommit_rollback=True,
            max_overflow=0,
            hide_parameters=True,
        )
        self._reading = ThreadPoolExecutor(_READERS, "sayso-reader")
        for engine in (self._writer, self._readers):
            sa.event.listen(engine, "connect", _configure)

    def __str__(self) -> str:
        return str(self.path)

    async def read(self, work: Callable[[sa.Connection], ResultT]) -> ResultT:
        def run() -> ResultT:
            with self.translated(), self._readers.connect() as connection:
                return work(connection)

        return await asyncio.get_running_loop().run_in_executor(self._reading, run)

    async def read_briefly(self, work: Callable[[sa.Connection], ResultT]) -> ResultT:
        with self.translated():
            self._brief = self._brief or self._readers.connect()
            with self._brief.begin():
                return work(self._brief)

    async def _look_up(self, keys: list[str], queries: Sequence[ByKey]) -> list[list[Row]]:
        def work(connection: sa.Connection) -> list[list[Row]]:
            execute, given = _driver(connection).execute, [dumps(keys)]
            return [x.rows(execute(x.sql(connection.dialect), given).fetchall()) for x in queries]

        return await self.read_briefly(work)

    async def write(self, work: Callable[[sa.Connection], ResultT]) -> ResultT:
        def transact(connection: sa.Connection) -> ResultT:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            return work(connection)

        async with self._turn:
            await self._copy_log_if_due()
            return await self._on_thread(transact)

    async def write_if(self, expected: Expected, rows: dict[str, list[Row]]) -> bool:
        batch, size = sqlite_batch.prepare(expected, rows, self._writer.dialect)
        async with self._turn:
            await self._copy_log_if_due()
            if sum(map(len, rows.values())) >= _ROWS_FOR_HELPER:
                await self._helper.start()
            if self._helper.runs and size <= _MOST_FOR_HELPER:
                with self.translated():
                    return await self._helper.write(batch)
            return await self._on_thread(lambda it: sqlite_write.write(_driver(it), batch))

    async def _copy_log_if_due(self) -> None:
        """A long log is copied inside whichever commit fills it, and clicks wait for both."""
        if time.monotonic() > self._copy_log_at:
            self._copy_log_at = time.monotonic() + _COPY_LOG_SECONDS
            with suppress(Unavailable):  # The write that follows finds out whether it matters.
                await self._on_thread(_copy_log)

    async def _on_thread(self, work: Callable[[sa.Connection], ResultT]) -> ResultT:
        def run() -> ResultT:
            with self.translated():
                self._connection = self._connection or self._writer.connect()
                with self._connection.begin():
                    return work(self._connection)

        return await asyncio.get_running_loop().run_in_executor(self._thread, run)

    async def close(self) -> None:
        def close_all() -> None:
            self._reading.shutdown()  # A read whose caller was cancelled may still be under way.
            self._readers.dispose()
            if self._connection:
                self._connection.close()

        async with self._turn:
            self._helper.close()
            if self._brief:
                self._brief.close()
            await asyncio.get_running_loop().run_in_executor(self._thread, close_all)
        self._thread.shutdown()

    @asynccontextmanager
    async def lease(self, process: str, takeover: float) -> AsyncIterator[None]:
        with self.lock():
            yield

    async def lessees(self, takeover: float) -> set[str]:
        return set()

    def lock_audit(self, connection: sa.Connection) -> None:
        """There is only ever one writer."""

    def duty(self, name: str, takeover: float) -> AbstractAsyncContextManager[IsMine]:
        async def always() -> bool:
            return True  # Only the holder of the file's lock works at all.

        return nullcontext(always)

    def prepare(self, connection: sa.Connection) -> None:
        """The transaction already keeps other writers out."""

    async def tidy(self) -> None:
        """Freed pages are used again."""

    def lock(self) -> AbstractContextManager[None]:
        return lock_file(self.path)

    async def back_up(self, target: Path, progress: Progress) -> None:
        """A copy as of one moment, made while others go on writing. It appears only when whole."""
        if target.exists() or not target.parent.is_dir():  # noqa: ASYNC240
            raise Invalid(f"{target} must be a new file, in a folder that exists.")
        draft = target.with_name(f"{target.name}.{os.getpid()}.part")
        try:
            draft.touch(0o600)
            watching = asyncio.create_task(_tell_growth(draft, progress))
            try:
                await self.read(lambda it: it.exec_driver_sql("VACUUM INTO ?", (str(draft),)))
            finally:
                watching.cancel()
            move_durably(draft, target)
        finally:
            draft.unlink(missing_ok=True)


async def _tell_growth(file: Path, progress: Progress) -> None:
    """In megabytes."""
    told = 0
    while True:
        size = file.stat().st_size // 1_000_000  # noqa: ASYNC240
        progress(size - told)
        told = size
        await asyncio.sleep(0.2)


@contextmanager
def lock_file(path: Path) -> Iterator[None]:
    """Be the one process that performs a database's effects. The lock dies with its process."""
    try:
        held = FileLock(f"{path}.lock", mode=0o600).acquire(blocking=False)
    except Timeout:
        raise AlreadyWorking(
            f"Another sayso is already working on {path}. Stop it first."
        ) from None
    with held:
        yield


def _driver(connection: sa.Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)


def _copy_log(connection: sa.Connection) -> None:
    """From the write-ahead log into the database file."""
    connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").close()


def _configure(connection: Any, _: object) -> None:
    connection.isolation_level = None
    cursor = connection.cursor()
    for pragma in _PRAGMAS:
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()
