from tests.kit.definitions import APPROVALS, COLLEAGUE, LEAD, approval, step, workflow

ASKING = workflow(approval("Ship it?"), step("do", what="ship"))


async def test_a_stale_question_reaches_the_escalation_once_and_they_may_then_answer(bot):
    await bot.up(ASKING, default={"escalate": [{"after": "1h", "to": [COLLEAGUE]}]})
    await bot.type("run flow")
    await bot.later("59m")
    await bot.click("Approve", COLLEAGUE)
    assert (bot.done, bot.direct(COLLEAGUE)) == ([], [])

    await bot.later("1m")
    await bot.restart()
    await bot.later("9h")
    (copy,) = bot.direct(COLLEAGUE)
    assert copy.text == "Escalated: Ship it?"
    assert "Stale" in bot.card().content
    assert "*Stale*" in bot.slack.messages(APPROVALS)[0].content

    await bot.click("Approve", COLLEAGUE, copy)
    assert bot.done == ["ship"]
    assert not bot.card().buttons
    assert not bot.direct(COLLEAGUE)[0].buttons


async def test_the_scheduler_alone_escalates_to_the_operators_after_a_day(bot):
    await bot.up(ASKING)
    await bot.type("run flow")
    bot.clock.advance("24h")
    await bot.slack.until(lambda: bot.direct(LEAD))
    assert (await bot.question()).stale


async def test_with_no_operators_the_channel_is_told_again(bot):
    await bot.up(ASKING, operators=[])
    await bot.type("run flow")
    await bot.later("24h")
    assert [card.text for card in bot.cards()] == ["Ship it?", "Escalated: Ship it?"]


async def test_a_group_that_cannot_be_looked_up_delays_its_message_but_not_the_flag(bot):
    await bot.up(ASKING, default={"escalate": [{"after": "1h", "to": ["@approvers"]}]})
    await bot.type("run flow")
    bot.slack.fail("usergroups.list", "internal_error", times=None)
    await bot.later("1h")
    assert (await bot.question()).stale

    bot.slack.heal()
    await bot.later("15s")
    assert len(bot.direct("U0FINANCE")) == 1
