"""PostgreSQL, which several machines share. PgQueuer hands out the work that needs one owner."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from datetime import timedelta
from functools import partial
from typing import Any

import asyncpg
import sqlalchemy as sa
from pgqueuer.db import AsyncpgDriver
from pgqueuer.errors import RetryRequested
from pgqueuer.models import Job
from pgqueuer.qm import QueueManager
from pgqueuer.queries import Queries
from sqlalchemy.ext.asyncio import create_async_engine
from sqlalchemy.util import await_only

from sayso.store.database import Database, IsMine, ResultT
from sayso.store.duty import set_within, standing_job

log = logging.getLogger(__name__)

CALLS = "call"

_DEADLOCK = "40P01"
_MIGRATION_LOCK, _AUDIT_LOCK = 0x5A150, 0x5A151
# The server ends the transaction of a frozen process, whose row locks would hold up the others.
_SETTINGS = {"idle_in_transaction_session_timeout": "5s", "application_name": "sayso"}


class Postgres(Database):
    shared = True
    failures = (*Database.failures, asyncpg.PostgresError, asyncpg.InterfaceError)

    def __init__(self, url: str) -> None:
        self._name = url.rpartition("@")[2].partition("?")[0]
        # asyncpg reads the URL itself, so that libpq's parameters, such as sslmode, work.
        self._connect = partial(
            asyncpg.connect, url, timeout=5, command_timeout=60, server_settings=_SETTINGS
        )
        usual: dict[str, Any] = {
            "async_creator": self._connect,
            "max_overflow": 0,
            "hide_parameters": True,
        }
        self._writer = create_async_engine("postgresql+asyncpg://", pool_size=2, **usual)
        self.readers = create_async_engine(
            "postgresql+asyncpg://", pool_size=4, isolation_level="AUTOCOMMIT", **usual
        )

    def __str__(self) -> str:
        return self._name

    async def write(self, work: Callable[[sa.Connection], ResultT]) -> ResultT:
        with self.translated():
            while True:
                try:
                    async with self._writer.begin() as connection:
                        return await connection.run_sync(work)
                except sa.exc.DBAPIError as error:
                    if getattr(error.orig, "sqlstate", None) != _DEADLOCK:
                        raise

    async def close(self) -> None:
        await self.readers.dispose()
        await self._writer.dispose()

    def enqueue(self, connection: sa.Connection, calls: list[str]) -> None:
        # SQLAlchemy begins lazily, so this must not be the transaction's first statement.
        payloads: list[bytes | None] = [each.encode() for each in calls]
        await_only(_queries(connection).enqueue([CALLS] * len(calls), payloads, [0] * len(calls)))

    def lock_audit(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_AUDIT_LOCK})")

    def duty(self, name: str, takeover: float) -> AbstractAsyncContextManager[IsMine]:
        return standing_job(self, name, takeover)

    def prepare(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        installed = sa.inspect(connection).has_table("pgqueuer")
        queries = _queries(connection)
        await_only(queries.upgrade() if installed else queries.install())

    async def tidy(self) -> None:
        """PgQueuer logs every job, and nothing reads that log."""
        await self.write(lambda connection: connection.exec_driver_sql("DELETE FROM pgqueuer_log"))

    async def offer(self, duty: str) -> None:
        """Queue a standing job, unless it is queued or held already."""

        def enqueue(connection: sa.Connection) -> None:
            await_only(
                _queries(connection).enqueue(duty, None, dedupe_key=duty, on_conflict="skip")
            )

        await self.read(enqueue)

    async def holds(self, job: Job) -> bool:
        """False once another process has taken the job over from one that seemed dead."""
        query = sa.text("SELECT 1 FROM pgqueuer WHERE id = :id AND queue_manager_id = :manager")
        return bool(await self.rows(query, {"id": job.id, "manager": job.queue_manager_id}))

    @asynccontextmanager
    async def consuming(
        self, name: str, handle: Callable[[Job], Awaitable[bool]], takeover: float
    ) -> AsyncIterator[None]:
        """Handle jobs, also those whose holder has been silent for `takeover` seconds.

        `handle` returns False to give a job back. On leaving, handlers must be about to return.
        """
        stop = asyncio.Event()

        async def entrypoint(job: Job) -> None:
            if not await handle(job):
                raise RetryRequested

        async def consume() -> None:
            while not stop.is_set():
                try:
                    await self._consume(name, entrypoint, takeover, stop)
                except Exception as error:
                    log.warning("The queue of %ss has to reconnect: %r", name, error)
                await set_within(1, stop)

        consuming = asyncio.create_task(consume())
        try:
            yield
        finally:
            stop.set()
            with suppress(TimeoutError):
                await asyncio.wait_for(consuming, 5)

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
                batch_size=100,
                heartbeat_timeout=timedelta(seconds=takeover),
                shutdown_on_listener_failure=True,
                log_aggregation_interval=timedelta(0),
            )
        finally:
            stopping.cancel()
            connection.terminate()


def _queries(connection: sa.Connection) -> Queries:
    return Queries(AsyncpgDriver(connection.connection.driver_connection))
