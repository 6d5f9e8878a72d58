"""What the store needs of a database, and the translation of driver errors."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from pathlib import Path
from typing import Any, ClassVar, TypeAlias, TypeVar

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncEngine

from sayso.base.errors import Invalid, Unavailable, Unreachable
from sayso.store.change import Conflict

ResultT = TypeVar("ResultT")
Row: TypeAlias = dict[str, Any]
IsMine: TypeAlias = Callable[[], Awaitable[bool]]


class Database(ABC):
    shared: ClassVar[bool]
    """Whether several processes may work on it at once."""
    failures: ClassVar[tuple[type[Exception], ...]] = (
        sa.exc.DBAPIError,
        sa.exc.TimeoutError,
        OSError,
    )

    readers: AsyncEngine

    @abstractmethod
    async def write(self, work: Callable[[sa.Connection], ResultT]) -> ResultT:
        """Run `work` in one transaction, and return once it is durable."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    def enqueue(self, connection: sa.Connection, calls: list[str]) -> None:
        """Offer claimed calls to every process, as part of the transaction that claims them."""

    @abstractmethod
    def duty(self, name: str, takeover: float) -> AbstractAsyncContextManager[IsMine]:
        """Offer to do work that needs one owner. Gives a test of whether it is ours now."""

    @abstractmethod
    def prepare(self, connection: sa.Connection) -> None:
        """Called first in the transaction that migrates."""

    @abstractmethod
    async def tidy(self) -> None:
        """Called after pruning."""

    async def read(self, work: Callable[[sa.Connection], ResultT]) -> ResultT:
        with self.translated():
            async with self.readers.connect() as connection:
                return await connection.run_sync(work)

    async def rows(self, query: sa.Executable, given: Row | None = None) -> list[Row]:
        return await self.read(lambda connection: fetch(connection, query, given))

    async def by_key(self, queries: list[sa.Executable], ids: list[str]) -> list[list[Row]]:
        """For reads that an index answers at once, which a click or a transition waits for."""
        return await self.read_briefly(
            lambda it: [fetch(it, each, {"ids": ids}) for each in queries]
        )

    async def read_briefly(self, work: Callable[[sa.Connection], ResultT]) -> ResultT:
        return await self.read(work)

    @contextmanager
    def translated(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.IntegrityError as error:
            raise Conflict(str(error.orig)) from error
        except self.failures as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0] or "it gave no answer"
            away = isinstance(error, sa.exc.OperationalError | sa.exc.TimeoutError | OSError)
            raise (Unreachable if away else Unavailable)(
                f"The database {self} cannot be used: {cause}."
            ) from error


def fetch(connection: sa.Connection, query: sa.Executable, given: Row | None) -> list[Row]:
    result = connection.execute(query, given)
    names = list(result.keys())
    return [dict(zip(names, row, strict=True)) for row in result.all()]


def sqlite_path(url: str) -> Path | None:
    """The file that a URL or a bare path names, or None if it names PostgreSQL."""
    scheme, separator, rest = url.partition("://")
    if not separator:
        return Path(url).resolve()
    if (kind := scheme.partition("+")[0]) in ("postgres", "postgresql"):
        return None
    if kind != "sqlite" or rest[:1] != "/" or rest[1:] in ("", ":memory:"):
        raise Invalid(
            "SAYSO_DATABASE_URL is sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME."
        )
    return Path(rest[1:]).resolve()


def open_database(url: str) -> Database:
    if path := sqlite_path(url):
        from sayso.store.sqlite import Sqlite

        return Sqlite(path)
    try:
        from sayso.store.postgres import Postgres
    except ModuleNotFoundError:
        raise Invalid("PostgreSQL needs the extra: install sayso[postgres].") from None
    return Postgres(f"postgresql://{url.partition('://')[2]}")
