"""What the store needs of a database, and the translation of driver errors."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager
from typing import ClassVar, TypeAlias, TypeVar

import sqlalchemy as sa

from sayso.base.errors import Unavailable, Unreachable
from sayso.store.change import Conflict
from sayso.store.prepared import ByKey, Row

ResultT = TypeVar("ResultT")
IsMine: TypeAlias = Callable[[], Awaitable[bool]]
Expected: TypeAlias = dict[str, list[tuple[str, int | None]]]
"""By table, the revision that each id must have. None asks only that a run has not ended."""


class Database(ABC):
    shared: ClassVar[bool]
    """Whether several processes may work on it at once."""
    failures: ClassVar[tuple[type[Exception], ...]] = (
        sa.exc.DBAPIError,
        sa.exc.TimeoutError,
        OSError,
    )
    outages: ClassVar[tuple[type[Exception], ...]] = (
        sa.exc.OperationalError,
        sa.exc.TimeoutError,
        OSError,
    )
    """The failures that are no fault of what was asked."""

    @abstractmethod
    async def read(self, work: Callable[[sa.Connection], ResultT]) -> ResultT:
        """Run `work` outside any transaction. It holds up no write."""

    @abstractmethod
    async def write(self, work: Callable[[sa.Connection], ResultT]) -> ResultT:
        """Run `work` in one transaction, and return once it is durable."""

    @abstractmethod
    async def write_if(self, expected: Expected, rows: dict[str, list[Row]]) -> bool:
        """Write each verb's rows, without SQLAlchemy's cost. False if nothing was written."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    def lease(self, process: str, takeover: float) -> AbstractAsyncContextManager[object]:
        """Held while a process works, so that its calls are known to be in hand."""

    @abstractmethod
    async def lessees(self, takeover: float) -> set[str]:
        """The other processes that hold a lease, and have not been silent for too long."""

    @abstractmethod
    def lock_audit(self, connection: sa.Connection) -> None:
        """Until the commit, so that entries are committed in the order of their ids."""

    @abstractmethod
    def duty(self, name: str, takeover: float) -> AbstractAsyncContextManager[IsMine]:
        """Offer to do work that needs one owner. Gives a test of whether it is ours now."""

    @abstractmethod
    def prepare(self, connection: sa.Connection) -> None:
        """Called first in the transaction that migrates."""

    @abstractmethod
    async def tidy(self) -> None:
        """Called after pruning."""

    async def rows(self, query: sa.Executable, given: Row | None = None) -> list[Row]:
        return await self.read(lambda connection: fetch(connection, query, given))

    async def read_briefly(self, work: Callable[[sa.Connection], ResultT]) -> ResultT:
        """For reads that an index answers at once, which a click or a transition waits for."""
        return await self.read(work)

    async def look_up(self, keys: list[str], *queries: ByKey) -> list[list[Row]]:
        """A brief read of each query's rows, in their order."""
        found = await self._look_up(keys, queries)
        return [await query.decode(rows) for query, rows in zip(queries, found, strict=True)]

    @abstractmethod
    async def _look_up(self, keys: list[str], queries: Sequence[ByKey]) -> list[list[Row]]: ...

    @contextmanager
    def translated(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.IntegrityError as error:
            raise Conflict(str(error.orig)) from error
        except self.failures as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0] or "it gave no answer"
            # After a lost connection a write may have been committed, and must not be repeated.
            lost = getattr(error, "connection_invalidated", False)
            raise (Unreachable if lost or isinstance(error, self.outages) else Unavailable)(
                f"The database {self} cannot be used: {cause}."
            ) from error


def fetch(connection: sa.Connection, query: sa.Executable, given: Row | None) -> list[Row]:
    result = connection.execute(query, given)
    names = list(map(str, result.keys()))  # They are of a subclass, which msgspec refuses.
    return [dict(zip(names, row, strict=True)) for row in result.all()]
