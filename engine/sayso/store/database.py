"""Connections, and the translation of driver errors."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from filelock import FileLock, Timeout
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from sayso.errors import AlreadyWorking, Invalid, Unavailable
from sayso.store.change import Conflict

ResultT = TypeVar("ResultT")

_PRAGMAS = ("busy_timeout=10000", "journal_mode=WAL", "synchronous=FULL")


class Database:
    """One connection writes, so that writes queue here rather than in the file's lock."""

    def __init__(self, url: str) -> None:
        self.path = _sqlite_file(url)
        self.dialect = "sqlite"
        self._writer = self._engine(connections=1)
        self._readers = self._engine(connections=4)

        @sa.event.listens_for(self._writer.sync_engine, "begin")
        def take_the_write_lock(connection: sa.Connection) -> None:
            connection.exec_driver_sql("BEGIN IMMEDIATE")

    def __str__(self) -> str:
        return str(self.path)

    def _engine(self, connections: int) -> AsyncEngine:
        engine = create_async_engine(
            sa.URL.create("sqlite+aiosqlite", database=str(self.path)),
            pool_size=connections,
            max_overflow=0,
            hide_parameters=True,
        )

        @sa.event.listens_for(engine.sync_engine, "connect")
        def configure(connection: Any, _: object) -> None:
            connection.isolation_level = None
            cursor = connection.cursor()
            for pragma in _PRAGMAS:
                cursor.execute(f"PRAGMA {pragma}")
            cursor.close()

        return engine

    async def write(self, work: Callable[[sa.Connection], ResultT]) -> ResultT:
        """Run `work` in one transaction, and return once it is durable."""
        with self._translated():
            async with self._writer.begin() as connection:
                return await connection.run_sync(work)

    async def read(self, work: Callable[[sa.Connection], ResultT]) -> ResultT:
        with self._translated():
            async with self._readers.connect() as connection:
                return await connection.run_sync(work)

    async def rows(
        self, query: sa.Executable, given: dict[str, Any] | None = None
    ) -> list[sa.RowMapping]:
        return await self.read(lambda connection: list(connection.execute(query, given).mappings()))

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Be the one process that performs effects. The lock dies with its process."""
        try:
            held = FileLock(f"{self.path}.lock").acquire(blocking=False)
        except Timeout:
            raise AlreadyWorking(
                f"Another sayso is already working on {self.path}. Stop it first."
            ) from None
        with held:
            yield

    async def close(self) -> None:
        await self._readers.dispose()
        await self._writer.dispose()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.IntegrityError as error:
            raise Conflict(str(error.orig)) from error
        except (sa.exc.DBAPIError, sa.exc.TimeoutError, OSError) as error:
            cause = getattr(error, "orig", error)
            raise Unavailable(f"The database {self.path} cannot be used: {cause}.") from error


def _sqlite_file(url: str) -> Path:
    scheme, separator, rest = url.partition(":///")
    if "://" not in url:
        return Path(url).resolve()
    if not separator or scheme not in ("sqlite", "sqlite+aiosqlite") or rest in ("", ":memory:"):
        raise Invalid("SAYSO_DATABASE_URL must name a SQLite file, like sqlite:///sayso.db.")
    return Path(rest).resolve()
