"""Nobody is asked to approve a statement whose values cannot fit."""

import asyncpg

from tests.kit.definitions import step, workflow
from tests.kit.postgres import needs_postgres, scratch_database


def adding(url):
    query = "INSERT INTO refunds VALUES ($1, $2, $3)"
    return {"name": "add", "kind": "db", "datasource": url, "query": query, "approval": True}


@needs_postgres
async def test_a_misfit_is_refused_before_the_gate_asks(rig):
    async with scratch_database() as url:
        db = await asyncpg.connect(url)
        await db.execute("CREATE TABLE refunds (id integer, day date, code varchar(3))")
        await rig.up(workflow(step("add", params="@input.row")), actions=[adding(url)])
        for row in ([41.7, "2031-03-01", "A"], [1, "2031-02-30", "A"], [1, "2031-03-01", "ABCD"]):
            run = await rig.start(row=row)
            assert (run.status, "Not run" in run.error) == ("failed", True), row
        assert await rig.audit("asked") == []
        await rig.start(row=[1, "2031-03-01", "A"])
        assert await db.fetchval("SELECT count(*) FROM refunds") == 0
        assert (await rig.answer()).result == {"rows_affected": 1}
        await db.close()


@needs_postgres
async def test_a_number_is_not_approved_with_digits_that_its_column_would_drop(rig):
    async with scratch_database() as url:
        db = await asyncpg.connect(url)
        await db.execute("CREATE TABLE refunds (amount numeric(6,2), rate numeric, fee numeric(4))")
        await rig.up(workflow(step("add", params="@input.row")), actions=[adding(url)])
        for row, stored in [
            ([0.125, 1, 1], "0.13"),
            (["-1.001", 1, 1], "-1.00"),
            ([1, 1, 2.5], "3"),
        ]:
            assert f"would store {stored}." in (await rig.start(row=row)).error
        assert await rig.audit("asked") == []
        await rig.start(row=[1, 1, 1])
        assert "would store 0.13" in (await rig.answer(data={"params": [0.125, 1, 1]})).error
        await rig.start(row=[0.13, 0.125, 2.0])
        assert (await rig.answer()).result == {"rows_affected": 1}
        assert await db.fetchval("SELECT count(*) FROM refunds") == 1
        await db.close()


async def test_a_datasource_that_is_away_does_not_keep_the_question_back(rig, remote):
    await remote.close()
    away = adding(f"postgresql://nobody@{remote.host}/shop")
    await rig.up(workflow(step("add", params=[1, 2, 3])), actions=[away])
    await rig.start()
    assert (await rig.question()).ask.purpose == "gate"
