"""Slack's few calls go to decisions. How soon is measured in tests/bench/slack_budget.py."""

import asyncio

import pytest

import sayso
from sayso.base.errors import Unavailable
from sayso.commands.ask import NewQuestion
from sayso.records.sending import Sent
from sayso.store.store import Store
from sayso_bot.slack.rate_limits import RateLimits, TooSoon
from tests.kit.definitions import (
    APPROVALS,
    APPROVER,
    REQUESTER,
    agent,
    approval,
    foreach,
    step,
    workflow,
)
from tests.kit.servers import call, complete, turn

WRITES = ("chat.postMessage", "chat.update", "response_url")


@sayso.action(approval=True)
async def pay():
    return "paid"


async def decline():
    raise sayso.ActionFailed("Declined.")


def writes(bot):
    return [each.method for each in bot.slack.calls if each.method in WRITES]


def in_channel(bot):
    return [each for each in bot.slack.messages(APPROVALS) if not each.thread_ts]


@pytest.mark.parametrize(
    "definition",
    [
        workflow(step("pay")),
        workflow(step("do"), step("pay"), channel="#approvals"),
        agent("do", "pay"),
    ],
)
async def test_a_run_that_asks_at_once_has_one_message(bot, model, definition):
    model.will(turn(call("do")), turn(call("pay")), complete())
    await bot.up(definition, actions=[pay])
    await bot.type("run flow")
    await bot.click("Approve")
    (message,) = in_channel(bot)
    assert "*Approved* by @Approver" in message.content
    assert "✅ flow completed" in message.content
    (result,) = bot.slack.messages(APPROVALS, thread_ts=message.ts)
    assert "flow completed" in result.content
    assert writes(bot).count("chat.postMessage") == 2


async def test_the_card_follows_its_run_to_a_failure_even_after_a_restart(bot):
    later = [step("wait", **{"for": "1h"}), step("decline")]
    await bot.up(workflow(approval(), *later), actions=[decline])
    await bot.type("run flow")
    await bot.click("Approve")
    assert "waits until" in bot.card().content
    await bot.restart()
    await bot.later("1h")
    (message,) = in_channel(bot)
    assert "*Approved* by @Approver" in message.content
    assert "❌ flow failed" in message.content


async def test_a_run_that_is_slow_to_ask_shows_its_status_first(bot):
    started, go_on = asyncio.Event(), asyncio.Event()

    async def slow():
        started.set()
        await go_on.wait()

    await bot.up(workflow(step("slow"), approval()), actions=[slow])
    await bot.slack.command(REQUESTER, APPROVALS, "run flow")
    await started.wait()
    await bot.engine.flush()
    assert in_channel(bot) == []
    bot.clock.advance(2)
    await bot.engine.flush()
    assert "flow is running" in in_channel(bot)[0].content
    go_on.set()
    await bot.settle()
    assert len(in_channel(bot)) == 2


async def test_answers_are_shown_while_slack_takes_no_update(bot):
    await bot.up(workflow(approval()), workflow(step("PbotForm", expected_keys=["why"]), name="f"))
    await bot.start()
    await bot.start("f")
    bot.slack.fail("chat.update", "ratelimited", times=None, retry_after=600)
    await bot.click("Approve", card=bot.cards()[0])
    await bot.click("Fill in…", card=bot.cards()[1])
    await bot.submit({"Why": "Because"})
    assert [bool(each.buttons) for each in bot.cards()] == [False, False]
    assert writes(bot)[2:] == ["response_url"] * 2


async def test_an_update_stands_in_for_a_response_url_that_fails(bot):
    await bot.up(workflow(approval()))
    await bot.start()
    bot.slack.fail("response_url", "expired_url")
    await bot.click("Approve", APPROVER)
    assert "Approved" in bot.card().content


class Recorder:
    def __init__(self):
        self.sent = []

    async def send(self, view):
        if view.notice.type == "card" and not view.notice.receipt:
            self.sent.append(view.question.question.ask.text)
        return Sent({"n": len(self.sent)})


@pytest.mark.both_databases
async def test_urgent_cards_go_first_then_typed_commands_then_each_run_in_turn(rig):
    await rig.up(
        workflow(foreach("@input.all", approval("{{each}}"), max_concurrency=3)),
    )
    await rig.start(all=["a"] * 3)
    await rig.start(all=["b"] * 2)
    typed = sayso.Caller(who=REQUESTER, route="command", channel=APPROVALS)
    await rig.engine.start("flow", {"all": ["typed"]}, typed)
    await rig.me.questions.ask(NewQuestion(question="urgent", urgency="high"))
    async with rig.engine.add_sender(recorder := Recorder()):
        await rig.engine.flush()
    assert recorder.sent == ["urgent", "typed", "a", "b", "a", "b", "a"]


async def test_a_card_whose_receipt_cannot_be_stored_is_not_posted_again(rig, monkeypatch):
    async def full(*_):
        raise Unavailable("The disk is full.")

    await rig.up(workflow(approval("Ship?")))
    await rig.start()
    async with rig.engine.add_sender(recorder := Recorder()):
        with monkeypatch.context() as patch:
            patch.setattr(Store, "commit", full)
            for _ in range(3):
                await rig.engine.flush()
        await rig.engine.flush()
    assert (recorder.sent, (await rig.engine.health()).delivery_backlog) == (["Ship?"], 0)


def test_a_429_closes_only_its_channel_and_bulk_posts_leave_room():
    rate_limits = RateLimits(speed=0.001)
    rate_limits.limited("post", 600, "C1")
    with pytest.raises(TooSoon):
        rate_limits.take("post", "C1", urgent=True)
    for _ in range(2):
        rate_limits.take("post", "C2", urgent=False)
    with pytest.raises(TooSoon):
        rate_limits.take("post", "C2", urgent=False)
    rate_limits.take("post", "C2", urgent=True)
