"""A call that may have been sent is never sent again on a guess."""

import asyncio

import httpx
import pytest

import sayso
from sayso.base.errors import Invalid
from sayso.store import schema
from sayso.store.connect import open_database
from tests.kit.definitions import LEAD, agent, approval, step, workflow
from tests.kit.servers import call, complete, hang, status, turn


@pytest.fixture
def paying(rig, remote):
    async def paying(**settings):
        pay = {"name": "pay", "kind": "http", "method": "POST", "url": remote.url, **settings}
        options = {"allow_hosts": [remote.host], "limits": {"shutdown_seconds": 0.05}}
        await rig.up(workflow(step("pay"), step("do")), actions=[pay], **options)

    return paying


@pytest.mark.parametrize(
    ("option", "ended", "sent"),
    [("Retry", "completed", 2), ("Treat as done", "completed", 1), ("Fail", "failed", 1)],
)
async def test_after_a_502_a_person_decides(paying, rig, remote, option, ended, sent):
    remote.will(status(502))
    await paying()
    await rig.start()
    await rig.later("1h")
    assert ((await rig.question()).ask.text, len(remote.received)) == ("Did pay go through?", 1)
    with pytest.raises(Invalid, match="Choose one of"):
        await rig.answer(None, text="Maybe")
    assert ((await rig.answer(option)).status, len(remote.received)) == (ended, sent)
    assert len({each.headers["Idempotency-Key"] for each in remote.received}) == 1


async def test_a_refused_connection_did_nothing_and_asks_nobody(paying, rig, remote):
    await paying(retries=0)
    await remote.close()
    assert "Could not connect" in (await rig.start()).error


async def test_a_call_that_outlasts_the_shutdown_is_handed_over_as_unknown(paying, rig, remote):
    remote.will(hang)
    await paying()
    await rig.engine.start("flow", {}, rig.requester)
    await remote.until(1)
    await rig.restart()
    assert ((await rig.question()).ask.purpose, len(remote.received)) == ("unknown_outcome", 1)


async def test_a_run_that_always_raises_is_parked_alone_and_can_be_cancelled(rig):
    async def store(run, checkpoint):
        update = schema.runs.update().where(schema.runs.c.id == run.id)
        database = open_database(rig.database)
        await database.write(lambda it: it.execute(update.values(checkpoint=checkpoint)))
        await database.close()

    await rig.up(workflow(approval(), step("do")))
    first, second, sound = [await rig.start() for _ in range(3)]
    for run in (first, second):
        await store(run, run.checkpoint | {"state": "not what any kind wrote"})
    await rig.restart()
    for question in await rig.questions():
        await rig.answer(question=question)
    parked = [bool((await rig.refreshed(run)).parked) for run in (first, second, sound)]
    assert (parked, len(rig.done)) == ([True, True, False], 1)
    assert (await rig.cancel(second)).status == "cancelled"
    await store(first, first.checkpoint)
    await rig.restart()
    assert ((await rig.refreshed(first)).status, len(rig.done)) == ("completed", 2)


@pytest.mark.parametrize("after", [404, 429])
async def test_what_goes_wrong_after_a_redirect_says_nothing_of_the_post(
    paying, rig, remote, after
):
    remote.will(status(303, Location="/receipt"), status(after))
    await paying()
    await rig.start()
    await rig.later("1h")
    assert (await rig.question()).ask.purpose == "unknown_outcome"
    assert [each.method for each in remote.received] == ["POST", "GET"]


async def test_a_librarys_timeout_in_a_python_action_is_an_unknown_outcome(rig):
    def pay():
        raise httpx.ReadTimeout("no reply")

    await rig.up(workflow(step("pay")), actions=[pay])
    await rig.start()
    assert (await rig.question()).ask.purpose == "unknown_outcome"


async def test_a_cancellation_beside_an_unknown_outcome_leaves_no_question_and_warns(bot, remote):
    remote.will(hang)
    pay = {"name": "pay", "kind": "http", "method": "POST", "url": remote.url}
    options = {"allow_hosts": [remote.host], "limits": {"shutdown_seconds": 0.05}}
    await bot.up(workflow(step("pay")), actions=[pay], **options)
    run = await bot.engine.start("flow", {}, bot.requester)
    await remote.until(1)
    await bot.down()
    async with sayso.Engine.open(bot.config, bot.database, work=False) as idle:
        await idle.cancel(run.id, bot.requester)
    await bot.restart()
    assert ((await bot.refreshed(run)).status, await bot.questions()) == ("cancelled", [])
    assert "may have gone through" in bot.direct("U0LEAD")[0].content


@pytest.mark.parametrize("replies", [[status(502)], [status(302, Location="/next"), status(429)]])
async def test_a_get_that_a_step_gates_is_not_repeated_on_a_guess(rig, remote, replies):
    remote.will(*replies)
    ping = {"name": "ping", "kind": "http", "url": remote.url}
    await rig.up(
        workflow(step("ping", extra={"approval": True})), actions=[ping], allow_hosts=[remote.host]
    )
    await rig.start()
    await rig.answer()
    await rig.later("1m")
    assert ((await rig.question()).ask.purpose, len(remote.received)) == (
        "unknown_outcome",
        len(replies),
    )


async def test_a_retry_needs_every_policy_that_the_call_did(rig, remote):
    remote.will(status(502))
    pay = {"name": "pay", "kind": "http", "method": "POST", "url": remote.url, "approval": True}
    flow = workflow(step("pay", extra={"approval": "second"}))
    await rig.up(flow, actions=[pay], allow_hosts=[remote.host], policies={"second": {}})
    await rig.start()
    for option in ("Approve", "Approve", "Retry"):
        await rig.answer(option)
    assert ((await rig.question()).policy, len(remote.received)) == ("second", 1)


@pytest.mark.parametrize("tool", ["pay", "child"])
async def test_a_doubt_that_nobody_settles_is_reported_and_bars_the_same_call(
    bot, model, remote, tool
):
    remote.will(status(502))
    model.will(turn(call(tool)), turn(call(tool)), complete())
    pay = {"name": "pay", "kind": "http", "method": "POST", "url": remote.url}
    await bot.up(
        agent(tool),
        workflow(step("pay"), name="child"),
        actions=[pay],
        allow_hosts=[remote.host],
        default={"expire_after": "1h"},
    )
    await bot.start()
    await bot.later("1h")
    assert ["may have gone through" in model.told(n)[0] for n in (1, 2)] == [True, True]
    assert (len(remote.received), "Check it." in bot.direct(LEAD)[0].text) == (1, True)


async def test_a_function_whose_own_task_is_cancelled_is_not_called_without_end(rig):
    @sayso.action(idempotent=True, retries=0)
    async def flaky():
        rig.done.append("called")
        raise asyncio.CancelledError

    await rig.up(workflow(step("flaky")), actions=[flaky])
    await rig.start()
    assert ((await rig.question()).ask.purpose, rig.done) == ("unknown_outcome", ["called"])


async def test_a_call_whose_result_cannot_be_kept_is_not_made_again_by_a_model(rig, model):
    def pay():
        rig.done.append("paid")
        return object()

    model.will(turn(call("pay")), turn(call("pay")), complete())
    await rig.up(agent("pay"), actions=[pay])
    await rig.start()
    assert rig.done == ["paid"]
