"""Runs are found by their words and their facts, and only by those who may read them."""

import asyncio

import pytest
import sqlalchemy as sa

from sayso import Caller, Engine
from sayso.base.errors import Invalid
from sayso.execution import indexing as idle
from sayso.interface import Key, RunFilter
from sayso.interface.views import RunSearch
from sayso.store.search import indexing
from tests.kit.definitions import (
    APPROVER,
    COLLEAGUE,
    FINANCE,
    REQUESTER,
    approval,
    step,
    workflow,
)
from tests.kit.postgres import needs_postgres, scratch_database
from tests.kit.searching import found

ECHO = workflow(step("do", what="done"))


async def entries(rig):
    return len(await rig.store.database.rows(sa.text("SELECT id FROM search")))


async def test_words_are_found_as_typed(rig):
    await rig.up(ECHO)
    ann = await rig.start(order="ORD-12345", to="Ann.Lee+x@example.com", why="Café: 请求退款")
    bob = await rig.start(
        link="https://shop.test/orders/ORD-123456.pdf",
        to=["lee+x@example.com", "Ann.Lee+x@example.org"],
        amounts={"INV-7": 149.5, "other": 12345},
        odd="it's \x00 a\\b " + "x" * 5_000,
    )
    cases = {
        "ORD-12345": [ann],
        "“ord-12345”,": [ann],
        "ORD-123456": [bob],
        "ORD-1234": [],
        "12345": [bob, ann],
        "ann.lee+x@example.com": [ann],
        "<lee+x@example.com>.": [bob],
        "@example.com": [bob, ann],
        "CAFE ord-12345": [ann],
        "cafe ORD-123456": [],
        "退款": [ann],
        "inv-7 149.5": [bob],
        "it's a\\b": [bob],
        "done flow": [bob, ann],
        ann.id: [ann],
        "amounts": [],
        'cafe" OR "pdf': [],
        "cafe:* | !pdf": [],
        "status=completed": [],
    }
    for text, runs in cases.items():
        assert set(await found(rig.me, search=text)) == {each.id for each in runs}, text
    with pytest.raises(Invalid, match="no letter or digit"):
        await found(rig.me, search="*")


async def test_a_run_is_found_by_what_it_and_its_children_come_to_hold(rig):
    child = workflow(approval("Ship the parcel?"), step("do", what="TRACK-9"), name="child")
    await rig.up(workflow(step("child")), child, default={"quorum": 2})
    run = await rig.start()
    assert await found(rig.me, search="parcel", status="waiting") == [run.id]
    assert await found(rig.me, approver=APPROVER) == await found(rig.me, search="TRACK-9") == []
    await rig.answer()
    assert await found(rig.me, approver=APPROVER) == [run.id]
    await rig.answer(who=FINANCE, text="Urgent")
    assert await found(rig.me, search="TRACK-9 parcel urgent", approver=FINANCE) == [run.id]
    assert await found(rig.me, status="waiting") == await found(rig.me, status="running") == []


async def test_filters_and_pages(rig, monkeypatch):
    monkeypatch.setattr(indexing, "_AT_ONCE", 2)
    await rig.up(ECHO, workflow(approval(), name="Refund"))
    ids = []
    for name, who in [("flow", REQUESTER), ("Refund", COLLEAGUE), ("Refund", REQUESTER)] * 2:
        ids.append((await rig.start(name, who, note="same")).id)
        await rig.later("1d" if len(ids) == 3 else "0.1s")
    await rig.answer("Deny", (await rig.questions())[0])
    cases = [
        ({"workflow": "refund"}, [5, 4, 2, 1]),
        ({"status": "Denied"}, [1]),
        ({"status": "waiting", "requester": REQUESTER}, [5, 2]),
        ({"requester": COLLEAGUE.lower()}, [4, 1]),
        ({"approver": APPROVER}, [1]),
        ({"since": "2027-01-16"}, [5, 4, 3]),
        ({"until": "2027-01-15", "workflow": "Refund"}, [2, 1]),
        ({"since": "1h", "status": "condition not met"}, []),
    ]
    for given, places in cases:
        for words in ({}, {"search": "same"}):
            assert await found(rig.me, **given, **words) == [ids[n] for n in places], given
    page = await rig.me.runs.search(RunSearch(search="same"), RunFilter(), 3, ids[4])
    assert [each.id for each in page] == [ids[3], ids[2], ids[1]]
    for given, why in [({"status": "faild"}, "failed"), ({"approver": "@ann"}, "names nobody")]:
        with pytest.raises(Invalid, match=why):
            await found(rig.me, **given)


async def test_no_secret_is_indexed(rig):
    await rig.up(workflow(approval("Use {{input.url}}?"), step("do", what="@input")))
    await rig.me.secrets.set("api:crm", "storedvalue")
    given = {"password": "namedvalue", "url": "postgres://app:urlvalue@db/x"}
    await rig.start(**given, note="storedvalue visible", other="xoxb-shapedvalue1234567890")
    run = await rig.answer()
    assert await found(rig.me, search="visible") == [run.id]
    (row,) = await rig.store.database.rows(sa.text("SELECT terms FROM search"))
    assert "value" not in row["terms"]


async def test_a_caller_finds_only_what_they_may_read(rig):
    await rig.up(ECHO, workflow(step("do"), name="other"))
    mine = await rig.start(note="same")
    await rig.start("other", COLLEAGUE, note="same")
    own = rig.engine.session(Key(name="own", scopes=["run"]))
    started = await own.runs.start("other", {"note": "same"})
    for caller, runs in [
        (Caller(REQUESTER, "test"), [mine]),
        (Caller(FINANCE, "test"), []),
        (Key(name="own", scopes=["run"]), [started]),
        (Key(name="narrow", scopes=["read"], workflows=["flow"]), [mine]),
        (Key(name="foreign", scopes=["admin"], org="other"), []),
    ]:
        assert await found(rig.engine.session(caller), search="same") == [x.id for x in runs]
    assert await found(rig.engine.session(Caller(FINANCE, "test")), requester=REQUESTER) == []


async def test_a_run_that_is_too_large_is_still_found_by_its_smaller_parts(rig, monkeypatch):
    monkeypatch.setattr(indexing, "_MOST_READ", 5_000)
    monkeypatch.setattr(indexing, "_MOST_KEPT", 500)
    await rig.up(ECHO)
    large, long = [await rig.start(rows=[f"é{n}" for n in range(most)]) for most in (2_000, 300)]
    assert set(await found(rig.me, search="done")) == {large.id, long.id}
    assert await found(rig.me, search="é1") == [long.id]


async def test_an_idle_service_indexes_and_pruning_removes(rig, monkeypatch):
    await rig.up(ECHO)
    await rig.start(note="old")
    monkeypatch.setattr(idle, "_EVERY_SECONDS", 0)
    monkeypatch.setattr(idle, "_BUSY_COMMITS_A_SECOND", 10**9)
    await rig.later("2d")
    assert await entries(rig) == 1
    kept = await rig.start(note="new")
    await asyncio.gather(rig.store.indexer.catch_up(), found(rig.me, search="new"))
    assert await rig.engine.maintenance.prune(86_400) == 1
    assert await entries(rig) == 1
    assert [await found(rig.me, search=x) for x in ("old", "new")] == [[], [kept.id]]


@needs_postgres
async def test_the_index_moves_with_the_runs(rig, tmp_path):
    rig.database = f"sqlite:///{tmp_path}/moved.db"
    await rig.up(ECHO)
    indexed = await rig.start(to="ann@example.com")
    await found(rig.me, search="ann")
    await rig.later("1s")
    behind = await rig.start(to="ann@example.com")
    await rig.down()
    async with scratch_database() as url:
        async with Engine.open(rig.config, rig.database, work=False) as engine:
            await engine.maintenance.move(url)
        rig.database = url
        await rig.restart()
        assert await found(rig.me, search="ann@example.com") == [behind.id, indexed.id]
        await rig.down()
