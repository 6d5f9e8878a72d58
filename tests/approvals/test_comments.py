"""Asking before deciding."""

import asyncio
import json

import pytest

import sayso
from sayso.base.errors import Invalid, LimitPassed, Refused, TooLate
from sayso.client import AsyncClient
from sayso_bot.demo import model as demo_model
from tests.kit.definitions import (
    APPROVALS,
    APPROVER,
    COLLEAGUE,
    FINANCE,
    REQUESTER,
    agent,
    approval,
    foreach,
    react,
    workflow,
)
from tests.kit.dialogs import dialog, says
from tests.kit.servers import call, complete, hang, pause, status, turn

EARLIER = "did you check for an earlier refund?"


@pytest.fixture
def made():
    return []


@pytest.fixture
def actions(made):
    @sayso.action(idempotent=True)
    async def lookup_order(order_id: str):
        made.append("lookup_order")
        return {"earlier_refunds": []}

    @sayso.action(approval=True, idempotent=True)
    async def pay(amount: int):
        made.append(amount)

    @sayso.action(idempotent=True)
    async def reserve():
        made.append("reserve")

    return [lookup_order, pay, reserve]


REFUNDER = agent(
    "lookup_order", "pay", "do", {"name": "reserve", "approval": True}, max_iterations=2
)


def session(rig, who=APPROVER):
    return rig.engine.session(sayso.Caller(who=who, route="test"))


async def ask(bot, text=EARLIER, user=APPROVER, card=None):
    await bot.click("Ask…", user, card)
    await bot.submit({"Your question": text}, user)


def thread(bot, card):
    return [each for each in bot.slack.messages(card.channel) if each.thread_ts == card.ts]


def offered(model):
    return [each["function"]["name"] for each in model.received[-1].json["tools"]]


async def test_the_agent_answers_with_safe_tools_and_its_call_stays(bot, model, actions, made):
    model.will(turn(call("pay", amount=5), text="It was charged twice."))
    await bot.up(REFUNDER, actions=actions)
    await bot.type("run flow")
    card = bot.card()
    in_view = [x for block in card.blocks if block["type"] == "actions" for x in block["elements"]]
    assert [each["type"] for each in in_view] == ["button", "button", "button", "overflow"]
    await bot.click("Edit…", FINANCE)

    unsafe = [call("pay", amount=500), call("do"), call("reserve"), pause()]
    model.will(turn(call("lookup_order", order_id="A"), *unsafe), says("None. <!here>"))
    await ask(bot)
    assert offered(model) == ["lookup_order", "__complete__"]
    assert ["only look things up" in each for each in model.told()] == [False, *[True] * 4]
    assert "charged twice" in json.dumps(model.received[-1].json)
    assert (made, bot.done) == (["lookup_order"], [])
    asked, answered = thread(bot, card)
    assert (EARLIER in asked.content, asked.pings) == (True, frozenset())
    assert "An AI agent says" in answered.content
    assert ("None. <!here>" in answered.content, answered.pings) == (True, {APPROVER})
    assert bot.card().content == card.content
    (run,) = await bot.runs()
    assert (run.status, run.input_tokens) == ("paused", 30)

    await bot.submit({"amount": "6"}, FINANCE)  # The form that was open all along.
    model.will(complete("It is 6 now."))
    await ask(bot, "And now?")
    assert '{"amount": 6}' in model.received[-1].json["messages"][-1]["content"]
    model.will(complete())
    await bot.click("Approve")
    assert (made[1:], (await bot.refreshed(run)).result["iterations"]) == ([6], 2)
    assert EARLIER not in json.dumps(model.received[-1].json)
    said = [(x.who, x.data.get("by_model")) for x in await bot.audit("commented")]
    assert said == [(APPROVER, None), ("sayso", True)] * 2
    trace = (await bot.type(f"trace {run.id}")).content
    assert "an AI agent, commented (checked with lookup_order)" in trace


async def test_an_answer_survives_a_restart_and_a_decision_does_not_wait_for_one(rig, model):
    model.will(turn(pause()), hang)
    await rig.up(workflow(react()), limits={"shutdown_seconds": 0.01})
    run, question = await rig.start(), await rig.question()
    await session(rig).questions.comment(question.id, "Why?")
    await model.until(2)
    model.will(says("Because."))
    await rig.restart()
    assert [each.text for each in (await rig.question()).comments] == ["Why?", "Because."]

    release = asyncio.Event()

    async def late(_):
        await release.wait()
        return says("Too late.")

    model.will(late, complete())
    await session(rig).questions.comment(question.id, "Sure?")
    await model.until(4)
    await session(rig).questions.answer(question.id, option="Approve", revision=question.revision)
    assert (await rig.engine.wait(run.id, timeout=20)).status == "completed"
    release.set()
    (settled,) = await rig.questions("settled")
    assert settled.comments[-1].text == "Sure?"
    with pytest.raises(TooLate):
        await session(rig).questions.comment(question.id, "Hello?")


async def test_whoever_asked_is_told_when_the_model_gives_no_answer(bot, model, actions):
    model.will(turn(call("pay", amount=5)))
    await bot.up(REFUNDER, actions=actions, limits={"comment_turns": 2, "comment_chars": 50})
    await bot.type("run flow")
    looping = [turn(call("lookup_order", order_id="A"))] * 2
    for script, why in [
        ([status(503)], "503"),
        (looping, "comment_turns"),
        ([says(" ")], "no answer"),
    ]:
        model.will(*script)
        await ask(bot)
        told = thread(bot, bot.card())[-1]
        assert ("could not answer" in told.content, why in told.content) == (True, True)
        assert told.pings == {APPROVER, REQUESTER}
    model.will(says("x" * 500))
    await ask(bot)
    assert len((await bot.question()).comments[-1].text) <= 50


async def test_without_an_agent_the_requester_is_mentioned_and_others_cannot_ask(bot):
    await bot.up(workflow(approval()), limits={"comments_per_person": 1})
    await bot.type("run flow")
    await bot.click("Ask…", COLLEAGUE)
    assert "Only those who may answer" in bot.whispered(COLLEAGUE)
    await ask(bot, "Which <@U0LEAD>?")
    await ask(bot, "The second.", REQUESTER)
    assert [each.pings for each in thread(bot, bot.card())] == [{REQUESTER}, {APPROVER}]
    id = (await bot.question()).id
    for who, text, error in [
        (COLLEAGUE, "Me too", Refused),
        (FINANCE, " \n", Invalid),
        (FINANCE, "x" * 2_001, LimitPassed),
        (APPROVER, "Again", LimitPassed),
    ]:
        with pytest.raises(error):
            await session(bot, who).questions.comment(id, text)
    assert len((await bot.question()).comments) == 2


async def test_a_direct_cards_words_stay_in_its_threads(bot):
    await bot.up(workflow(approval()), default={"direct": True})
    await bot.type("run flow")
    await ask(bot, "Is this the layoff?", card=bot.direct(APPROVER)[0])
    for who in (APPROVER, FINANCE):
        assert "layoff" in thread(bot, bot.direct(who)[0])[0].content
    elsewhere = [*bot.slack.messages(APPROVALS), *bot.direct(REQUESTER)]
    assert not any("layoff" in each.content for each in elsewhere)
    assert "has asked about" in bot.direct(REQUESTER)[-1].content


async def test_a_folded_question_is_asked_about_from_its_list(bot):
    await bot.up(workflow(foreach("@input.items", approval("Pay {{each}}?"), max_concurrency=8)))
    await bot.start(items=[*range(8)])
    (fold,) = [each for each in bot.slack.messages(APPROVALS) if each.buttons == ["Review…"]]
    await bot.click("Review…", card=fold)
    await ask(bot, "Why this one?", card=bot.slack.modal(APPROVER))
    (asked,) = [each for each in await bot.questions() if each.comments]
    (said,) = thread(bot, fold)
    assert ("Why this one?" in said.content, asked.ask.text in said.content) == (True, True)


async def test_a_cancelled_run_drops_the_answer_under_way(rig, model):
    model.will(turn(pause()), hang)
    await rig.up(agent(), limits={"shutdown_seconds": 0.01})
    run = await rig.start()
    await session(rig).questions.comment((await rig.question()).id, "Why?")
    await model.until(2)
    assert await rig.engine.cancel(run.id, rig.requester) == []
    assert (await rig.engine.wait(run.id, timeout=20)).status == "cancelled"
    await rig.restart()
    assert (len((await rig.questions("cancelled"))[0].comments), len(model.received)) == (1, 2)


async def test_a_dialogs_transcript_answers_nobody(bot, model, actions):
    model.will(turn(call("pay", amount=5)))
    await bot.up(dialog({"id": "A", "tools": {"allow": ["pay"]}}), actions=actions)
    await bot.type("run flow")
    await ask(bot)
    assert (len(model.received), thread(bot, bot.card())[0].pings) == (1, {REQUESTER})


async def test_outside_askers_read_comments_and_reply(bot, actions):
    await bot.up(actions=actions)
    api, other = await bot.api("run", actions=["pay"]), await bot.api("run", name="other")
    client = AsyncClient(bot.url, api.token)
    asked = await client.post("Pay?", by_model=True)
    await api("POST /host-calls", {"tool": "Bash", "arguments": {"command": "ls"}})
    await (await bot.engine.authenticate(api.token)).calls.join("pay", {"amount": 1})
    await bot.settle()
    for card in bot.cards():
        await ask(bot, "Why?", card=card)
        assert "may not reply" in thread(bot, card)[0].content
    listed = (await api("GET /questions"))["questions"]
    assert [[each["text"] for each in x["comments"]] for x in listed] == [["Why?"]] * 3
    assert (await client.get(asked.id)).comments[0]["by"]["id"] == APPROVER

    reply = (await client.comment(asked.id, "It is due.")).comments[-1]
    assert (reply["by"]["id"], reply["by_model"]) == ("key:robot", True)
    route = f"POST /questions/{asked.id}/comments"
    for _ in range(2):
        assert len((await api(route, {"text": "Today."}, Idempotency_Key="k"))["comments"]) == 3
    assert thread(bot, bot.cards()[0])[-1].pings == {APPROVER}
    await other(route, {"text": "Me too"}, 404)
    await (await bot.api("answer", name="unlisted"))(route, {"text": "Me too"}, 403)


async def test_the_demos_model_knows_about_earlier_refunds(rig, model, actions):
    model.otherwise = lambda request: demo_model.reply(request.json)
    await rig.up(agent("lookup_order", "pay", objective="Refund $5 on ORD-1."), actions=actions)
    await rig.start()
    await session(rig).questions.comment((await rig.question()).id, EARLIER)
    assert "ORD-1, and its record lists no earlier" in (await rig.question()).comments[-1].text
