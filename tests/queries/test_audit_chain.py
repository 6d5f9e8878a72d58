"""Whatever is done to a sealed entry shows, in the database and in an export."""

import asyncio
import hashlib

import pytest
import sqlalchemy as sa

from sayso import Caller, Engine
from sayso.base.errors import Invalid, Refused, SaysoError
from sayso.interface import Key
from sayso.records.audit_chain import Head, verify_export
from sayso.records.events import CameBack
from sayso.store import audit_chain
from sayso.store.change import Change, Conflict
from sayso.store.connect import open_database
from sayso.store.store import Store
from tests.kit.definitions import APPROVER, LEAD, approval, workflow
from tests.kit.postgres import needs_postgres, scratch_database
from tests.stored.kit import load

FLOW = workflow(approval("Pay «Zoë»?\n\u2028"))
STORED_HEAD = Head.parse("9:47a54a719a8d923d4fe948799a3e2c05f26b51aebe2e566c4a920d567d56f4aa")
"""Of tests/stored/0.1.0.sql. If it changes, the heads that people have kept stop verifying."""
RESTORE = "INSERT INTO {0} SELECT * FROM whole_{0}"
FORGED = "INSERT INTO audit (id, at, org, type, data) VALUES ({}, 1, 'default', 'voted', '{{}}')"


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(audit_chain, "_SEALS", audit_chain._SEALS.limit(4))
    monkeypatch.setattr(audit_chain, "_PAGE_CHARACTERS", 400)


async def execute(rig, *statements):
    await rig.store.database.write(lambda it: [it.execute(sa.text(x)) for x in statements])


async def drop_triggers(rig):
    for table in ("audit", "audit_seals"):
        if rig.store.database.shared:
            await execute(rig, f"DROP TRIGGER {table}_append_only ON {table}")
        else:
            await execute(rig, *(f"DROP TRIGGER {table}_no_{x}" for x in ("update", "delete")))


async def decide(rig, times=1):
    """Each adds three entries."""
    for _ in range(times):
        await rig.start()
        await rig.answer()
    await rig.settle()


async def exported(rig):
    return [link.line() async for page in rig.me.audit_chain.export() for link in page]


async def test_the_first_entry_that_was_changed_removed_or_inserted_is_named(rig):
    await rig.up(FLOW)
    await decide(rig, 3)
    await execute(rig, FORGED.format(20))  # Ids have gaps on PostgreSQL.
    head = await rig.me.audit_chain.seal()
    await rig.down()
    with pytest.raises((Conflict, SaysoError), match="append-only"):
        await execute(rig, "DELETE FROM audit_seals")
    await drop_triggers(rig)
    tables = ("audit", "audit_seals")
    await execute(rig, *(f"CREATE TABLE whole_{x} AS SELECT * FROM {x}" for x in tables))
    await rig.open()

    def gone(which):
        return [f"DELETE FROM {x} WHERE id {which}" for x in tables]

    texts = ("org", "type", "root_id", "run_id", "question_id", "who", "route", "policy", "data")
    edits = ["at = at + 0.001", "who = NULL", *(f"{x} = '[]'" for x in texts)]
    cases = [([f"UPDATE audit SET {x} WHERE id IN (5, 8)"], "Entry 5 was changed.") for x in edits]
    cases += [
        (["UPDATE audit_seals SET hash = 'x' WHERE id = 4"], "Entry 4 was changed."),
        (["DELETE FROM audit WHERE id = 4"], "Entry 4 was removed."),
        (["DELETE FROM audit WHERE id = 20"], "Entry 20 was removed."),
        (["DELETE FROM audit"], "Entry 1 was removed."),
        (gone("= 1"), "Entry 1 was removed."),
        (gone("IN (5, 6, 7)"), "Entry 5 was removed, and the 2 after it."),
        (gone("= 9"), "Entries were removed after entry 8 and before entry 20: 1."),
        (gone("> 6"), "The entries after entry 6 were removed, at least up to entry 20."),
        (gone("> 0"), "The entries at the start were removed"),
        ([FORGED.format(15)], "Entry 15 was inserted."),
        ([FORGED.format(-1)], "Entry -1 was inserted."),
        (["UPDATE audit SET who = 'U1'", "DELETE FROM audit_seals"], "The chain does not contain"),
    ]
    for statements, expected in cases:
        await execute(rig, *statements)
        await rig.me.audit_chain.seal()
        verdict = await rig.me.audit_chain.verify(head)
        assert verdict.fault.text.startswith(expected), statements
        if lines := await exported(rig):
            assert verify_export(lines, head) == verdict
        await execute(rig, *gone("IS NOT NULL"), *(RESTORE.format(x) for x in tables))
        assert (await rig.me.audit_chain.verify(head)).fault is None


async def test_an_export_verifies_alone_and_as_the_manual_describes(rig):
    await rig.up(FLOW)
    await decide(rig, 2)
    head, lines = await rig.me.audit_chain.seal(), await exported(rig)
    previous = b"0" * 64
    for id, line in enumerate(lines, 1):
        entry = line.partition(b'"entry":')[2][:-2]
        previous = hashlib.sha256(b"%b %d %b" % (previous, id, entry)).hexdigest().encode()
    assert str(head) == f"6:{previous.decode()}"

    resaved = [b"\xef\xbb\xbf" + lines[0], *(x[:-1] + b"\r\n" for x in lines[1:]), b"\r\n"]
    assert verify_export(resaved, Head.parse(f" `{str(head).upper()}` ")).fault is None
    first, vote, *rest = lines
    for altered, expected in [
        ([first, vote.replace(APPROVER.encode(), b"U1"), *rest], "Entry 2 was changed."),
        ([first, *rest], "Entry 2 was removed."),
        ([first, vote, vote, *rest], "Entry 2 was inserted."),
        ([first, vote[:-2] + b',"who":"U1"}', *rest], "The line after entry 1 is not"),
        ([first, vote[:90]], "The line after entry 1 is not"),
        ([first, b"\xff"], "The line after entry 1 is not"),
        ([first, vote], "The entries after entry 2 were removed"),
    ]:
        assert verify_export(altered, head).fault.text.startswith(expected)
    for other in ([], [b"id,at,org\n"], [first.decode().encode("utf-16")]):
        with pytest.raises(Invalid, match="sayso audit export"):
            verify_export(other)
    with pytest.raises(Invalid, match="is not a head"):
        Head.parse(head.hash[:20])


@pytest.mark.empty_database
async def test_what_the_first_release_stored_is_sealed_and_the_chain_goes_on(rig):
    await load(rig.database, "0.1.0")
    await rig.up(FLOW, policies={"pair": {"quorum": 2}})
    await rig.start()
    await rig.down()  # Which seals what the last sweep had not seen.
    assert (await rig.store.audit_chain.head()).id > STORED_HEAD.id
    await rig.restart()
    verdict = await rig.me.audit_chain.verify(STORED_HEAD)
    assert (verdict.fault, verdict.entries) == (None, len(await rig.audit()))


@needs_postgres
async def test_a_head_outlives_pruning_and_moving(rig, tmp_path):
    rig.database = str(tmp_path / "old.db")
    await rig.up(FLOW)
    await decide(rig, 2)
    head = await rig.me.audit_chain.seal()
    await rig.later("1h")
    assert await rig.engine.maintenance.prune(0) == 2
    await rig.down()
    async with scratch_database() as url:
        async with Engine.open(rig.config, rig.database, work=False) as engine:
            await engine.maintenance.move(url)
        rig.database = url
        await rig.open()
        await decide(rig)
        verdict = await rig.me.audit_chain.verify(head)
        await rig.down()
    assert (verdict.fault, verdict.entries) == (None, 9)


async def test_machines_that_write_and_seal_at_once_make_one_chain(rig):
    await rig.up()

    async def machine():
        store, heads = Store(open_database(rig.database)), []
        for _ in range(10):
            (change := Change()).record(CameBack(at=1))
            await store.commit(change)
            heads.append(await store.audit_chain.seal())
        await store.close()
        return heads

    for heads in await asyncio.gather(*(machine() for _ in range(3))):
        verdict = await rig.me.audit_chain.verify(heads[4])
        assert (verdict.fault, verdict.entries) == (None, 30)


async def test_only_who_may_read_the_whole_audit_may_use_the_chain(rig):
    await rig.up(FLOW)
    reader = rig.engine.session(Key(name="a", scopes=["read"]))
    assert (await reader.audit_chain.verify(Head())).fault is None
    with pytest.raises(Refused):
        reader.audit_chain.export()
    for caller in (
        Caller(APPROVER, "test"),
        Key(name="b", scopes=["read"], org="other"),
        Key(name="c", scopes=["read"], workflows=["flow"]),
    ):
        chain = rig.engine.session(caller).audit_chain
        for method in (chain.verify, chain.seal):
            with pytest.raises(Refused):
                await method()


async def test_the_operators_get_one_head_after_each_day_on_which_something_was_decided(bot):
    def heads():
        return [each for each in bot.direct(LEAD) if "head of the audit" in each.content]

    await bot.up(FLOW)
    await decide(bot)
    assert heads() == []
    await bot.later("1d")
    (message,) = heads()
    assert f"sayso audit verify --head {await bot.me.audit_chain.seal()}" in message.content

    await bot.restart()
    await bot.start()  # Asked, and not decided.
    await bot.later("1d")
    assert len(heads()) == 1
    await bot.answer()
    await bot.down()
    bot.clock.advance("3d")
    await bot.restart()
    assert len(heads()) == 2


async def test_a_token_in_a_reason_never_enters_the_audit(rig):
    await rig.up(workflow(approval()))
    await rig.start()
    await rig.answer("Deny", text="Rotate ghp_" + "a1" * 18 + " first.")
    said = [each.data["text"] for each in (await rig.store.listings.audit())[-2:]]
    assert said == ["Rotate [secret] first."] * 2
