"""The channel's line, the thread, the status, the trace and HTTP agree on what came of a run."""

import pytest

import sayso
from sayso_bot import starter
from tests.kit.definitions import APPROVALS, LEAD, REQUESTER, agent, approval, react, step, workflow
from tests.kit.dialogs import dialog, says, submit
from tests.kit.servers import call, complete, turn


async def find(order: str):
    if order == "bad":
        raise sayso.ActionFailed("There is no such order.")
    return order


@sayso.action(approval=True)
async def pay(amount: int):
    return {"paid": amount}


def channel_line(bot):
    return bot.slack.messages(APPROVALS)[0].content


def thread(bot):
    return [each.content for each in bot.slack.messages(APPROVALS) if each.thread_ts]


BAD, GOOD = call("find", order="bad"), call("find", order="good")


@pytest.mark.parametrize(
    ("turns", "phase"),
    [
        ([turn(BAD), complete(reached=True)], "ended with 1 failed call"),
        ([turn(BAD, GOOD), complete()], "ended with 1 failed call"),
        ([turn(call("find")), complete()], "ended with 1 failed call"),
        ([turn(GOOD), complete(reached=False)], "ended without reaching its objective"),
        ([turn(BAD), turn(GOOD), complete()], "ended with 1 failed call"),
        ([turn(call("find")), turn(GOOD), complete()], "completed"),
    ],
)
async def test_an_agent_gets_a_tick_only_if_it_did_its_job(bot, model, turns, phase):
    await bot.up(workflow(react("find")), actions=[find])
    model.will(*turns)
    await bot.type("run flow")
    (run,), well = await bot.runs(), phase == "completed"
    for typed in ("status", f"status {run.id}", f"trace {run.id}"):
        assert f"flow {phase}" in (await bot.type(typed)).content
    assert ("✅ 1. Let the agent work" in (await bot.type(f"status {run.id}")).content) == well
    for shown in (channel_line(bot), thread(bot)[-1]):
        assert shown.startswith(f"{'✅' if well else '⚠️'} flow {phase}")
    assert ("❌ find: " in thread(bot)[-1]) == ("failed" in phase)
    told = await (await bot.api())(f"GET /runs/{run.id}/status")
    assert (told["status"], told["phase"]) == ("completed", phase)
    assert (told["succeeded"], told["result"]["reached"]) == (well, well)


async def test_the_trace_of_a_denied_agent_ends_with_the_denial(bot, model):
    await bot.up(agent("pay"), actions=[pay])
    model.will(turn(call("pay", amount=5)), complete())
    await bot.type("run flow")
    run = await bot.answer("Deny")
    assert "🏁 flow ended with 1 denial" in (await bot.type(f"trace {run.id}")).content
    assert run.result["reached"] is False


@pytest.mark.parametrize(
    ("option", "gist"), [("Approve", "amount=900 (edited from 150)"), ("Deny", "amount=150\n")]
)
async def test_the_runs_line_has_the_amount_that_was_approved(bot, option, gist):
    inputs = {"properties": {"amount": {"type": "integer"}}}
    await bot.up(workflow(step("pay", amount="@input.amount"), inputs=inputs), actions=[pay])
    await bot.type("run flow amount=150")
    await bot.answer(option, data={"amount": 900}, revision=0)
    assert gist in channel_line(bot)


async def test_the_thread_has_the_reason_for_a_denial(bot):
    await bot.up(workflow(approval()))
    await bot.type("run flow")
    run = await bot.answer("Deny", text="Not on a Friday.")
    assert "Their reason: Not on a Friday." in thread(bot)[-1]
    for typed in (f"status {run.id}", f"trace {run.id}"):
        assert "PbotApproval" not in (await bot.type(typed)).content


@pytest.mark.parametrize("cancel", [False, True])
async def test_the_starter_access_revokes_its_own_grant_and_says_so(bot, cancel):
    bot.config = sayso.Config.load(starter.folder())
    await bot.restart()
    await bot.type("run access system=db reason=fix duration=1m")
    short = await bot.answer()
    await bot.type("run access system=db reason=fix duration=8h")
    long = await bot.answer()
    await (bot.cancel(short) if cancel else bot.later("2m"))
    assert f"Clean-up: revoke_access  completed  Grant {short.id} is revoked." in thread(bot)[-1]
    assert "cleaned up" in channel_line(bot)
    assert (await bot.me.runs.details(await bot.refreshed(long))).cleanup == []


async def test_a_dialog_says_what_was_wrong_and_is_over_once_it_has_its_result(bot, model):
    await bot.up(dialog({"id": "A", "inputs": [{"name": "size", "enum": ["S", "L"]}]}))
    model.will(says("Size?"), submit(size="XL"), says("Size?"), submit(size="L"), says("Thanks."))
    await bot.type("run flow")
    (run,), caller = await bot.runs(), bot.requester
    await bot.engine.session(caller).dialogs.say(run.id, "XL")
    shown = (await bot.type(f"status {run.id}")).content
    assert "▶️ Do A" in shown
    assert "current_step" not in shown
    assert "could not be used. size: " in bot.direct(REQUESTER)[-2].content

    await bot.engine.session(caller).dialogs.say(run.id, "L")
    await bot.settle()
    status = (await bot.type("status all", LEAD)).content
    assert status.startswith("Nothing is running")
    assert "flow is done" in status
    assert await bot.runs(finished=False) == []
    run = await bot.cancel(run)
    assert (run.status, run.result) == ("completed", {"size": "L"})
