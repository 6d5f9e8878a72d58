import asyncio

import pytest

from sayso.base.errors import Unreachable
from sayso.records.tables import Operation, Table
from sayso.store import table_parts

pytestmark = pytest.mark.both_databases
ROWS = [{"n": n, "state": "new"} for n in range(400)]
FIELDS = [{"name": "n", "type": "integer"}, {"name": "state", "type": "text"}]


def where(state, /, operation="read", **fields):
    given = {"keys": ["state"], "values": [state], "fields": fields}
    return Operation(table="items", operation=operation, **given)


async def audited(rig):
    return [x for x in await rig.store.listings.audit(limit=5_000) if x.root_id.startswith("table")]


@pytest.fixture
async def tables(rig):
    await rig.up()
    await rig.me.tables.create(Table(name="items", fields=FIELDS))
    return rig.me.tables


async def test_rival_edits_and_reads_see_all_of_an_edit_or_none(rig, tables):
    async def read():
        return {len(await tables.perform(where("new"))) for _ in range(20)}

    *_, seen = await asyncio.gather(*(tables.insert("items", ROWS) for _ in range(2)), read())
    assert seen <= {0, 400, 800}
    assert await tables.perform(where("new")) == ROWS * 2
    done = await asyncio.gather(*(tables.perform(where("new", "update", state=x)) for x in "ab"))
    assert sorted(each["count"] for each in done) == [0, 800]
    assert await tables.perform(where("new")) == []
    assert len(await audited(rig)) == 1_600


@pytest.mark.parametrize("first", ["read", "sweep"])
async def test_an_edit_cut_short_is_finished_once(rig, tables, monkeypatch, first):
    def away(*_):
        raise Unreachable("The database is away.")

    with monkeypatch.context() as patch:
        patch.setattr(table_parts, "write_next", away)
        assert await tables.insert("items", ROWS) == ROWS
        assert 0 < len(await audited(rig)) < len(ROWS)
        if first == "sweep":
            await rig.down()
    if first == "sweep":
        await rig.open()
        await rig.settle()
        assert len(await audited(rig)) == len(ROWS)
    assert await rig.me.tables.perform(where("new")) == ROWS
    assert len(await audited(rig)) == len(ROWS)
