"""Whatever a backup holds as unfinished may have happened since, and is not done again unasked."""

import asyncio

import pytest

import sayso
from sayso.base.errors import AlreadyWorking, Invalid, NotDone, TooLate, Unauthorized
from sayso.interface import SERVICE, Key, NewQuestion
from sayso.records.questions import RESTORED
from tests.actions.test_data import stock
from tests.kit.definitions import APPROVER, FINANCE, approval, foreach, step, workflow

SLEEP = step("wait", **{"for": "1h"})


async def restore(rig):
    """Take the database as it stands for a backup that has just been put back."""
    await rig.down()
    if rig.database.startswith("postgres"):  # Or the leases would take their time to lapse.
        await rig.store.database.write(lambda it: it.exec_driver_sql("DELETE FROM pgqueuer"))
    opening = sayso.Engine.open(rig.config, rig.database, clock=rig.clock, work=False)
    async with opening as engine:
        found = await engine.maintenance.after_restore(SERVICE)
    rig.clock.advance("1s")
    await rig.restart()
    return found


@pytest.mark.parametrize(
    ("option", "ended", "done"),
    [("Retry", "paused", [1]), ("Treat as done", "paused", []), ("Fail", "failed", [])],
)
async def test_a_sleeping_run_asks_before_each_ungated_call(rig, option, ended, done):
    child = workflow(step("do", what=2), name="child")
    await rig.up(workflow(SLEEP, step("do", what=1), step("child")), child)
    await rig.start()
    assert (await restore(rig)).runs == 1
    await rig.later("1h")
    assert ((await rig.question()).shown.text, rig.done) == (f"{RESTORED} Did do go through?", [])
    await rig.answer(option)
    assert rig.done == done
    if ended == "paused":
        assert (await rig.question()).chain == ["flow", "child"]
        assert ((await rig.answer("Retry")).status, rig.done) == ("completed", [*done, 2])
    else:
        assert "may have been made after the backup" in (await rig.runs())[0].error
    assert (await rig.start("child")).status == "completed"  # A new run is in no doubt.


async def test_calls_under_way_queued_or_to_be_retried_are_asked_about_even_if_idempotent(rig):
    made, under_way = [], asyncio.Event()

    @sayso.action(idempotent=True)
    async def pay(n: int):
        made.append(n)
        if n == 1:
            raise NotDone("Later.")
        under_way.set()
        await asyncio.Event().wait()

    paying = workflow(foreach("@input.all", step("pay", n="@each"), max_concurrency=3))
    limits = {"concurrent_calls": 1, "shutdown_seconds": 0.05}
    await rig.up(paying, actions=[pay], limits=limits)
    await rig.engine.start("flow", {"all": [1, 2, 3]}, rig.requester)
    await under_way.wait()
    await restore(rig)
    await rig.later("1h")
    assert (made, sorted(x.ask.fields["n"] for x in await rig.questions())) == ([1, 2], [1, 2, 3])


async def test_reads_and_sayso_s_own_tables_ask_nobody(rig, remote):
    look = {"name": "look", "kind": "http", "method": "GET", "url": remote.url}
    write = step("custom-table", table="stock", operation="write", keys=["sku"], values=["a"])
    await rig.up(workflow(SLEEP, step("look"), write), actions=[look], allow_hosts=[remote.host])
    await stock(rig)
    run = await rig.start()
    await restore(rig)
    await rig.later("1h")
    assert ((await rig.refreshed(run)).status, len(remote.received)) == ("completed", 1)


async def test_an_open_question_starts_again_and_takes_no_answer_without_its_warning(rig):
    @sayso.action(approval=True)
    async def pay():
        rig.done.append("paid")

    levels = [{"name": "One", "approvers": [APPROVER]}, {"name": "Two", "approvers": [FINANCE]}]
    flow = workflow(approval(), step("pay"), policy="both")
    await rig.up(flow, actions=[pay], policies={"both": {"levels": levels}})
    await rig.start()
    await rig.answer()
    await restore(rig)
    assert (await rig.question()).level == "One"
    for who in (APPROVER, FINANCE, APPROVER):  # The last is the gate, asked after the restore.
        assert (rig.done, (await rig.question()).shown.text[: len(RESTORED)]) == ([], RESTORED)
        for from_an_old_card in (None, 0, 1, 7):
            with pytest.raises(TooLate, match="restored from a backup"):
                await rig.answer(who=who, revision=from_an_old_card)
        run = await rig.answer(who=who)
    assert (run.status, rig.done) == ("completed", ["paid"])


async def test_an_outside_question_is_warned_too(rig):
    await rig.up()
    await rig.engine.session(rig.requester).questions.ask(NewQuestion(question="Deploy?"))
    await rig.settle()
    assert (await restore(rig)).questions == 1
    assert (await rig.question()).shown.text == f"{RESTORED} Deploy?"


async def test_grants_end_and_a_new_one_covers_no_restored_run(rig):
    @sayso.action(approval=True)
    async def pay():
        rig.done.append("paid")

    grants = {"grants": {"for": "8h", "uses": 20}}
    flow, late = workflow(step("pay")), workflow(SLEEP, step("pay"), name="late")
    await rig.up(flow, late, actions=[pay], default=grants)
    await rig.start("late")
    await rig.start()
    await rig.answer(allow={"for": "8h"})
    assert ((await restore(rig)).grants, await rig.me.grants.live()) == (1, [])
    assert (await rig.start()).status == "paused"
    await rig.answer(allow={"for": "8h"})
    await rig.later("1h")
    assert ((await rig.question()).chain, len(rig.done)) == (["late"], 2)


async def test_a_schedule_waits_for_its_next_slot(rig):
    await rig.up(workflow(step("do"), schedule={"every": "1h"}))
    await rig.down()
    rig.clock.advance("90m")
    await restore(rig)
    assert rig.done == []
    await rig.later("30m")
    assert (len(rig.done), len(await rig.audit("restored"))) == (1, 1)


async def test_it_is_refused_while_a_service_works(rig):
    await rig.up()
    for work in (
        rig.engine.maintenance.after_restore(SERVICE),
        rig.engine.maintenance.rotate_key("k" * 32, pytest.fail),
    ):
        with pytest.raises(AlreadyWorking, match="Stop"):
            await work


@pytest.mark.parametrize(
    "paying",
    [step("pay"), foreach("@input.items", step("pay"), failure_strategy="continue_on_error")],
)
async def test_a_failed_run_or_item_may_have_been_retried_since(rig, paying):
    @sayso.action
    async def pay():
        rig.done.append("tried")
        raise sayso.ActionFailed("No funds.")

    await rig.up(workflow(paying), actions=[pay])
    failed = await rig.start(items=[1])
    await restore(rig)
    await rig.engine.session(rig.requester).runs.retry(failed.id)
    assert ((await rig.question()).ask.text, rig.done) == ("Did pay go through?", ["tried"])


async def test_a_sign_in_that_may_have_been_ended_does_not_return(rig):
    await rig.up(workflow(approval()))
    sign_ins = rig.engine.sign_ins
    link, token = (
        await sign_ins.offer(FINANCE),
        await sign_ins.accept(await sign_ins.offer(APPROVER)),
    )
    await restore(rig)
    with pytest.raises(Unauthorized, match="not signed in"):
        await rig.engine.sign_ins.session(token)
    with pytest.raises(Unauthorized, match="used already"):
        await rig.engine.sign_ins.accept(link)


async def test_a_key_or_a_cover_that_may_have_been_taken_back_does_not_return(rig):
    await rig.up(workflow(approval()))
    token = await rig.engine.session(SERVICE).keys.create(Key(name="ci", scopes=["run"]))
    away = rig.engine.session(sayso.Caller(who=APPROVER, route="test"))
    await away.covers.away(FINANCE, rig.clock.now() + 86_400)
    await restore(rig)
    with pytest.raises(Invalid, match="not marked as away"):
        await rig.engine.session(away.caller).covers.back()
    with pytest.raises(Unauthorized, match="sayso key resume ci"):
        await rig.engine.authenticate(token)
    await rig.engine.session(SERVICE).keys.resume("ci")
    assert (await rig.engine.authenticate(token)).caller.key == "key:ci"
