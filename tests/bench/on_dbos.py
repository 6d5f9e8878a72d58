"""The approval cycle on DBOS. On SQLite it is tuned: WAL, and a short poll."""

import asyncio
import os
from contextlib import asynccontextmanager
from importlib.metadata import version

import harness
import sqlalchemy as sa
from dbos import DBOS, SetWorkflowID

asking = {}


@DBOS.step()
async def work(size=0):
    return os.urandom(size).hex() or None


@DBOS.workflow()
async def approval(_):
    await work()
    asking.pop(DBOS.workflow_id).set()
    answer = await DBOS.recv_async(timeout_seconds=3_600)
    await work()
    return answer


@DBOS.workflow()
async def growing(steps):
    return len([await work(512) for _ in range(steps)])


class Dbos:
    def __init__(self, database):
        self.database, self.handles = database, {}
        kind = "postgres" if "://" in database else "WAL/FULL"
        self.info = {"peer": f"dbos {version('dbos')}", "db": kind}

    async def start(self, id):
        asking[id] = asked = asyncio.Event()
        with SetWorkflowID(id):
            self.handles[id] = await DBOS.start_workflow_async(approval, harness.INPUT)
        await asked.wait()

    async def resume(self, id):
        await DBOS.send_async(id, harness.ANSWER)
        return await self.handles.pop(id).get_result()

    async def grow(self, steps):
        return await growing(steps)

    def stored_bytes(self):
        return harness.size_of(self.database)


def tune(connection, _):
    connection.isolation_level = "IMMEDIATE"
    for pragma in ("busy_timeout=30000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


@asynccontextmanager
async def opening(database, flags):
    url = database if flags.postgres else f"sqlite:///{database}"
    config = {
        "name": "bench",
        "system_database_url": url,
        "log_level": "ERROR",
        "enable_otlp": False,
    }
    config["max_executor_threads"] = 2
    config["notification_listener_polling_interval_sec"] = 0.001 if flags.concurrency == 1 else 0.1
    if not flags.postgres:
        config["system_database_engine"] = sa.create_engine(url, pool_size=20)
        sa.event.listen(config["system_database_engine"], "connect", tune)
    DBOS(config=config)
    DBOS.launch()
    yield Dbos(database)
    DBOS.destroy()


harness.main(opening)
