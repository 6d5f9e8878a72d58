"""One card shows where a question stands, and each level's people hear when it is their turn."""

import sayso
from sayso_bot import starter
from sayso_bot.demo.casting import recast
from sayso_bot.slack import checks
from tests.approvals.test_levels import BOOKS, MANAGER, up
from tests.kit.definitions import APPROVER, COLLEAGUE, FINANCE, GUEST, LEAD


async def start_expense(bot, **who):
    bot.config = recast(sayso.Config.load(starter.folder()), "127.0.0.1")
    await bot.restart()
    await bot.type("run expense what=Laptops amount=7200", **who)


async def test_the_starters_expense_goes_to_the_manager_and_then_to_finance(bot):
    await start_expense(bot)
    assert "*Now: Manager* · then Finance" in bot.card().content
    assert "Waiting for @Approver" in bot.card().content
    assert bot.direct(FINANCE) == []
    await bot.click("Approve", APPROVER)
    assert "✓ Manager: @Approver · *Now: Finance*" in bot.card().content
    assert len(bot.direct(APPROVER)) == 1
    view = await (await bot.api())(f"GET /questions/{(await bot.question()).id}")
    told = [(each["name"], len(each["approved_by"])) for each in view["levels"]]
    assert (view["level"], told) == ("Finance", [("Manager", 1), ("Finance", 0)])
    await bot.click("Approve", FINANCE, bot.direct(FINANCE)[0])
    assert "✓ Finance: @Finance" in bot.card().content
    assert [each.data["level"] for each in await bot.audit("voted")] == ["Manager", "Finance"]
    (run,) = await bot.runs(status="completed")
    labels = [line.label for line in await bot.me.runs.trace(run)]
    assert "The question came to the level Finance" in labels


async def test_the_card_says_why_the_operators_are_asked(bot):
    await start_expense(bot, user=LEAD)
    assert "Sent to the operators" in bot.card().content
    assert "manager_of found nobody" in bot.card().content


async def test_direct_levels_send_each_person_one_card_when_it_is_their_turn(bot):
    await up(bot, direct=True)
    await bot.start(sum=9000)
    await bot.answer(who=COLLEAGUE)
    assert bot.cards() == []
    assert [len(bot.direct(who)) for who in (COLLEAGUE, FINANCE)] == [1, 1]


async def test_doctor_goes_through_every_level(bot):
    await up(bot, MANAGER, BOOKS | {"approvers": [GUEST]})
    (problem,) = await checks.people_problems(bot.config, bot.service.directory)
    assert "spend (level Finance)" in str(problem)
