import asyncio

import pytest

from sayso.base.specs import parse
from sayso.records.tables import Operation, Table
from tests.kit.definitions import step, workflow


@pytest.mark.both_databases
async def test_many_rows_keep_their_order_and_can_be_found_by_any_field(rig):
    await rig.up()
    tables = rig.me.tables
    columns = [{"name": "n", "type": "integer"}, {"name": "state", "type": "text"}]
    await tables.create(parse(Table, {"name": "t", "fields": columns}))
    rows = [{"n": n, "state": "new"} for n in range(601)]
    assert await tables.insert("t", rows[:1]) + await tables.insert("t", rows[1:]) == rows

    async def perform(operation, key, value, **more):
        asked = {"table": "t", "operation": operation, "keys": [key], "values": [value]}
        return await tables.perform(parse(Operation, asked | more))

    await perform("update", "n", 550, fields={"state": "paid"})
    paid = [{"n": 550, "state": "paid"}]
    assert await perform("read", "state", "paid") == await perform("read", "n", 550) == paid
    assert await perform("read", "state", "new") == rows[:550] + rows[551:]


async def test_a_run_that_waits_for_a_slow_pattern_holds_up_no_other(rig):
    slow = {"matches": ["@input.text", "^(a|aa)+$"]}
    quick = workflow(step("do"), name="quick")
    await rig.up(workflow(step("do", when=slow)), quick, limits={"regex_seconds": 600})
    waiting = asyncio.create_task(rig.engine.start("flow", {"text": "a" * 99 + "!"}, rig.requester))
    run = await rig.engine.start("quick", {}, rig.requester)
    assert (await rig.engine.wait(run.id)).status == "completed"
    assert not waiting.done()
    waiting.cancel()
    await asyncio.wait([waiting])
