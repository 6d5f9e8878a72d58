"""Levels and lookups hold however a question arises."""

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
from tests.kit.servers import complete, pause, turn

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
