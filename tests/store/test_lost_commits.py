"""A commit whose reply is lost may have happened, so it is never made again on a guess."""

import asyncio

import pytest
from sqlalchemy.util import await_only

from sayso.base.errors import Unavailable, Unreachable
from sayso.interface import RunFilter
from sayso.store import batch_function
from tests.kit.definitions import approval, workflow


async def test_starts_that_lose_their_connection_after_the_commit_are_not_made_twice(
    rig, database, monkeypatch
):
    if not database.startswith("postgres"):
        pytest.skip("SQLite has no connection to lose")
    await rig.up(workflow(approval()))
    await rig.start()
    write, cut = batch_function.write, []

    async def write_and_lose_the_connection(expected, rows, connection):
        written = await write(expected, rows, connection)
        if len(rows.get("create_run", ())) > 1 and not cut:
            cut.append(written)
            await connection.execute("SELECT pg_terminate_backend(pg_backend_pid())")
        return written

    monkeypatch.setattr(batch_function, "write", write_and_lose_the_connection)
    starts = [rig.me.runs.start("flow", {}) for _ in range(5)]
    told = await asyncio.gather(*starts, return_exceptions=True)
    assert cut == [True]
    assert await rig.me.runs.count(RunFilter()) == 1 + 5
    assert any(isinstance(each, Unavailable) for each in told)


@pytest.mark.parametrize("when", ["in a statement", "at the commit"])
async def test_a_transaction_that_loses_its_connection_is_not_taken_for_a_refused_one(
    rig, database, when
):
    if not database.startswith("postgres"):
        pytest.skip("SQLite has no connection to lose")
    await rig.up()

    def work(connection):
        if when == "at the commit":
            connection.exec_driver_sql("SET idle_in_transaction_session_timeout = 1")
            await_only(asyncio.sleep(0.1))
        else:
            connection.exec_driver_sql("SELECT pg_terminate_backend(pg_backend_pid())")

    with pytest.raises(Unreachable):
        await rig.store.database.write(work)
