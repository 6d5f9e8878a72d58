"""PostgreSQL, which several machines share. PgQueuer hands out the work that needs one owner."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import timedelta
from operator import methodcaller
from typing import Any

import asyncpg
import sqlalchemy as sa
from pgqueuer.db import AsyncpgDriver
from pgqueuer.models import Job
from pgqueuer.qm import QueueManager
from pgqueuer.queries import Queries
from sqlalchemy.ext.asyncio import create_async_engine
from sqlalchemy.util import await_only

from sayso.base.errors import Invalid, Unavailable
from sayso.base.postgres_url import PostgresUrl
from sayso.store import batch_function
from sayso.store.database import Database, Expected, IsMine, ResultT
from sayso.store.own_connection import OwnConnection
from sayso.store.prepared import ByKey, Row

log = logging.getLogger(__name__)


_DEADLOCK = "40P01"
_MIGRATION_LOCK = 0x5A150
_LOCK_AUDIT = f"pg_advisory_xact_lock({0x5A151})"
_SETTINGS = {
    # The server ends the transaction of a frozen process, whose locks would hold up the others.
    "idle_in_transaction_session_timeout": "5s",
    # A plan is kept for the connection's life. Made while a table is small, it would scan it all.
    "enable_seqscan": "off",
    "jit": "off",
}


class Postgres(Database):
    shared = True
    failures = (
        *Database.failures,
        asyncpg.PostgresError,
        asyncpg.InterfaceError,
        asyncpg.InternalClientError,
    )

    def __init__(self, url: PostgresUrl) -> None:
        self._url, self._keeps_sessions = url, False
        usual: dict[str, Any] = {
            "async_creator": self._connect,
            "max_overflow": 0,
            "hide_parameters": True,
        }
        self._writer = create_async_engine("postgresql+asyncpg://", pool_size=2, **usual)
        self._readers = create_async_engine(
            "postgresql+asyncpg://", pool_size=3, isolation_level="AUTOCOMMIT", **usual
        )
        self._batches, self._look_ups = OwnConnection(self._connect), OwnConnection(self._connect)
        self._prepared: Any = None
        """The connection on which the batch function was last wanted."""
        self._has_function = False

    def __str__(self) -> str:
        return self._url.address

    async def _connect(self) -> Any:
        self._keeps_sessions = self._keeps_sessions or await _keeps_sessions(self._url)
        if not self._keeps_sessions:
            raise Invalid(
                f"The database {self} is behind a pooler in transaction mode, which loses sayso's "
                "prepared statements and its LISTEN. Give SAYSO_DATABASE_URL the direct address, "
                "or a pool in session mode."
            )
        connection = await self._url.connect(command_timeout=60)
        try:
            # Not among the start-up parameters, where PgBouncer refuses them.
            await connection.execute(";".join(f"SET {k} = '{v}'" for k, v in _SETTINGS.items()))
        except BaseException:
            connection.terminate()
            raise
        return connection

    async def read(self, work: Callable[[sa.Connection], ResultT]) -> ResultT:
        with self.translated():
            async with self._readers.connect() as connection:
                return await connection.run_sync(work)

    async def _look_up(self, keys: list[str], queries: Sequence[ByKey]) -> list[list[Row]]:
        async def work(connection: Any) -> list[list[Row]]:
            dialect = self._readers.dialect
            return [each.rows(await connection.fetch(each.sql(dialect), keys)) for each in queries]

        with self.translated():
            return await self._look_ups.run(work)

    async def write(self, work: Callable[[sa.Connection], ResultT]) -> ResultT:
        with self.translated():
            while True:
                try:
                    async with self._writer.begin() as connection:
                        return await connection.run_sync(work)
                except sa.exc.DBAPIError as error:
                    if getattr(error.orig, "sqlstate", None) != _DEADLOCK:
                        raise

    async def write_if(self, expected: Expected, rows: dict[str, list[Row]]) -> bool:
        async def work(connection: Any) -> bool:
            if connection is not self._prepared:
                dialect = self._writer.dialect
                self._has_function = await batch_function.create(_LOCK_AUDIT, dialect, connection)
                self._prepared = connection
            return self._has_function and await batch_function.write(expected, rows, connection)

        with self.translated():
            return await self._batches.run(work)

    async def close(self) -> None:
        await self._readers.dispose()
        await self._writer.dispose()
        await self._look_ups.close()
        await self._batches.close()

    @asynccontextmanager
    async def lease(self, process: str, takeover: float) -> AsyncIterator[None]:
        """A standing job that only this process takes. PgQueuer keeps its heartbeat."""
        await self._offer(process)
        async with self.duty(process, takeover):
            yield

    async def lessees(self, takeover: float) -> set[str]:
        query = sa.text(
            "SELECT entrypoint FROM pgqueuer WHERE heartbeat > now() - make_interval(secs => :secs)"
        )
        return {row["entrypoint"] for row in await self.rows(query, {"secs": takeover})}

    def lock_audit(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql(f"SELECT {_LOCK_AUDIT}")

    @asynccontextmanager
    async def duty(self, name: str, takeover: float) -> AsyncIterator[IsMine]:
        """One standing job. Whichever process is handling it has the duty."""
        held: list[Job] = []
        leaving = asyncio.Event()

        async def is_mine() -> bool:
            return bool(held) and await self._holds(held[-1])

        async def hold(job: Job) -> None:
            held.append(job)
            while not await _set_within(1, leaving):
                with suppress(Unavailable):
                    if not await self._holds(job):
                        break
            held.remove(job)

        async def offer() -> None:
            while not leaving.is_set():
                with suppress(Unavailable):
                    await self._offer(name)
                await _set_within(1, leaving)

        async def consume() -> None:
            while not leaving.is_set():
                try:
                    await self._consume(name, hold, takeover, leaving)
                except Exception as error:
                    log.warning("The queue has to reconnect for %s: %r", name, error)
                await _set_within(1, leaving)

        both = asyncio.gather(offer(), consume())
        try:
            yield is_mine
        finally:
            leaving.set()
            with suppress(TimeoutError):
                await asyncio.wait_for(both, 5)

    def prepare(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        installed = sa.inspect(connection).has_table("pgqueuer")
        queries = _queries(connection)
        await_only(queries.upgrade() if installed else queries.install())

    async def tidy(self) -> None:
        """PgQueuer's log, which nothing reads, and the leases of processes that died."""
        dead = "DELETE FROM pgqueuer WHERE heartbeat < now() - interval '1 day'"
        for statement in ("DELETE FROM pgqueuer_log", dead):
            await self.write(methodcaller("exec_driver_sql", statement))

    async def _offer(self, duty: str) -> None:
        """Queue a standing job, unless it is queued or held already."""

        def enqueue(connection: sa.Connection) -> None:
            await_only(
                _queries(connection).enqueue(duty, None, dedupe_key=duty, on_conflict="skip")
            )

        await self.read(enqueue)

    async def _holds(self, job: Job) -> bool:
        """False once another process has taken the job over from one that seemed dead."""
        query = sa.text("SELECT 1 FROM pgqueuer WHERE id = :id AND queue_manager_id = :manager")
        return bool(await self.rows(query, {"id": job.id, "manager": job.queue_manager_id}))

    async def _consume(
        self, name: str, entrypoint: Any, takeover: float, stop: asyncio.Event
    ) -> None:
        connection = await self._connect()
        manager = QueueManager(Queries(AsyncpgDriver(connection)))
        manager.entrypoint(name)(entrypoint)
        stopping = asyncio.create_task(stop.wait())
        stopping.add_done_callback(lambda _: manager.shutdown.set())
        try:
            await manager.run(
                dequeue_timeout=timedelta(seconds=takeover / 3),
                heartbeat_timeout=timedelta(seconds=takeover),
                shutdown_on_listener_failure=True,
                log_aggregation_interval=timedelta(0),
            )
        finally:
            stopping.cancel()
            connection.terminate()


async def _keeps_sessions(url: PostgresUrl) -> bool:
    """Whether a connection has a server process to itself, also between its transactions."""
    async with AsyncExitStack() as stack:

        async def connect() -> Any:
            connection = await url.connect(command_timeout=url.timeout, statement_cache_size=0)
            stack.push_async_callback(connection.close, timeout=url.timeout)
            return connection

        async def process_of(connection: Any) -> int:
            return int(await connection.fetchval("SELECT pg_backend_pid()"))

        first = await connect()
        async with first.transaction():
            mine = await process_of(first)
        if mine == first.get_server_pid():  # A pooler makes up the number that it announces.
            return True
        async with first.transaction():
            if await process_of(first) != mine:
                return False
        second = await connect()
        async with second.transaction():
            if await process_of(second) == mine:
                return False
            async with first.transaction():
                return await process_of(first) == mine


def _queries(connection: sa.Connection) -> Queries:
    return Queries(AsyncpgDriver(connection.connection.driver_connection))


async def _set_within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()
