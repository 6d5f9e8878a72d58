"""Levels and lookups hold however a question arises."""

from types import SimpleNamespace

from sayso_bot.api import gateway
from tests.api.test_gateway import connected, pending_id, text
from tests.approvals.test_comments import ask, thread
from tests.approvals.test_levels import BOOKS, pay
from tests.kit.definitions import (
    APPROVALS,
    APPROVER,
    COLLEAGUE,
    FINANCE,
    agent,
    foreach,
    step,
    workflow,
)
from tests.kit.dialogs import says
from tests.kit.servers import call, complete, pause, turn

OWNER = {"name": "Owner", "approvers": [{"lookup": "owner_of", "with": {"n": "@input.amount"}}]}


async def owner_of(n: int):
    return COLLEAGUE if n % 2 else APPROVER


async def up(bot, *definitions):
    await bot.up(
        *definitions, actions=[pay, owner_of], policies={"spend": {"levels": [OWNER, BOOKS]}}
    )


async def test_a_gateway_call_a_hook_and_a_pause_pass_each_level(bot, model):
    await up(bot, agent(policy="spend"))
    api, large = await bot.api("run", actions=["pay"], policies=["spend"]), {"amount": 9001}
    model.will(turn(pause()), complete())
    ways = [
        lambda: api("POST /actions/pay/call", {"arguments": large}),
        lambda: api("POST /host-calls", {"tool": "Pay", "arguments": large}),
        lambda: bot.start(**large),
    ]
    for begin in ways:
        await begin()
        await bot.answer(who=COLLEAGUE)
        assert (await bot.question()).level == "Finance"
        await bot.answer(who=FINANCE)
    assert len(await bot.questions("settled")) == len(ways)


async def test_a_fold_names_and_lists_for_each_person_what_is_theirs(bot):
    await up(bot, workflow(foreach("@input.sums", step("pay", amount="@each"), max_concurrency=20)))
    await bot.start(sums=list(range(9000, 9014)))
    for question in await bot.questions():
        if question.looked_up == [COLLEAGUE]:
            await bot.answer(question=question, who=COLLEAGUE)
    (fold,) = [
        each for each in bot.slack.messages(APPROVALS) if "questions waiting" in each.content
    ]
    assert {APPROVER, FINANCE} <= fold.mentions
    await bot.click("Review…", FINANCE, fold)
    listed = bot.slack.modal(FINANCE).content
    assert "✓ Owner: @Colleague" in listed
    assert "Now: Owner" not in listed


async def test_a_call_through_mcp_is_made_once_after_its_last_level(bot, monkeypatch):
    monkeypatch.setattr(gateway, "HOLD_SECONDS", 0.05)
    await up(bot)
    async with connected(bot, (await bot.api("run", actions=["pay"])).token) as client:
        ids = set()
        for who in (COLLEAGUE, FINANCE):
            ids.add(pending_id(await client.call_tool("pay", {"amount": 9001})))
            await bot.settle()
            assert await bot.audit("performed") == []
            await bot.click("Approve", who)
        assert text(await client.call_tool("pay", {"amount": 9001})) == "9001"
    assert len(ids) == len(await bot.audit("performed")) == 1


async def test_each_level_asks_in_its_turn_and_hears_if_there_is_no_model(bot, model, monkeypatch):
    model.will(turn(call("pay", amount=9001)), says("It is due."))
    await up(bot, agent("pay"))
    await bot.type("run flow")
    await bot.click("Ask…", FINANCE)
    assert "Only those who may answer" in bot.whispered(FINANCE)
    await ask(bot, "Why?", COLLEAGUE)
    assert "It is due." in thread(bot, bot.card())[-1].content
    await bot.click("Approve", COLLEAGUE)

    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    bot.model = SimpleNamespace(url=None)
    await bot.restart()
    await ask(bot, "Are you sure?", FINANCE)
    told = thread(bot, bot.card())[-1]
    assert "No model is set up" in told.content and FINANCE in told.pings
    assert "✓ Owner: @Colleague · *Now: Finance*" in bot.card().content
    await bot.click("Approve", FINANCE)
    assert len(await bot.audit("performed")) == 1
