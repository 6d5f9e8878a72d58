import asyncio
import re

import sayso
from tests.kit.definitions import (
    APPROVER,
    COLLEAGUE,
    FINANCE,
    GUEST,
    LEAD,
    REQUESTER,
    approval,
    step,
    workflow,
)

FLOW = workflow(approval("Ship {{input.what}}?"), step("do", what="@input.what"))
BROKEN = workflow(step("do", what="@input.absent"), name="broken")


async def home(bot, user):
    before = len(bot.slack.calls)
    await bot.slack.open_home(user)
    await bot.slack.until(
        lambda: any(x.method == "views.publish" for x in bot.slack.calls[before:])
    )
    return bot.slack.home(user)


async def test_what_waits_on_me_is_answered_in_place(bot):
    await bot.up(FLOW)
    for what in "ab":
        await bot.start(what=what)
        await bot.later("1s")
    await bot.click("Approve", card=await home(bot, APPROVER))
    assert (bot.done, "1 question" in bot.slack.home(APPROVER).content) == (["a"], True)
    await bot.click("Deny with reason…", card=bot.slack.home(APPROVER))
    await bot.submit({"Reason": "Later."})
    assert "Nothing is waiting on you" in bot.slack.home(APPROVER).content


async def test_an_answered_card_stays_in_place_so_that_a_double_click_hits_no_other(bot):
    await bot.up(FLOW)
    for what in "abc":
        await bot.start(what=what)
        await bot.later("1s")
    await home(bot, APPROVER)
    for _ in range(2):
        await bot.click("Approve", card=bot.slack.home(APPROVER))
    listed = re.findall(
        r"(\S) Ship (\w)", bot.slack.home(APPROVER).content.partition("Your runs")[0]
    )
    assert listed == [("✅", "a"), ("✅", "b"), ("🟠", "c")]


async def test_a_long_list_shows_the_next_ones_when_asked(bot):
    await bot.up(FLOW)
    for what in range(8):
        await bot.start(what=what)
        await bot.later("1s")
    await bot.click("Approve", card=await bot.type("pending", APPROVER))
    assert "Ship 0?" in bot.whispered(APPROVER)
    await bot.click("Show the next ones", card=bot.slack.ephemerals(APPROVER)[-1])
    assert ("Ship 0?" in bot.whispered(APPROVER), "7 questions" in bot.whispered(APPROVER)) == (
        False,
        True,
    )


async def test_ones_runs_under_way_come_before_those_that_ended(bot):
    await bot.up(FLOW, BROKEN)
    waiting = await bot.start(what="it")
    for _ in range(8):
        await bot.later("4h")
        await bot.start("broken")
    own = (await home(bot, REQUESTER)).content.partition("Your runs")[2].splitlines()[1]
    assert (waiting.id in own, "is stale" in own) == (True, True)


async def test_only_operators_see_the_stale_and_failed_runs_of_others(bot):
    await bot.up(FLOW, BROKEN)
    await bot.start(what="it")
    failed = await bot.start("broken")
    await bot.later("25h")
    assert failed.id in (await home(bot, REQUESTER)).content
    assert failed.id not in (await home(bot, APPROVER)).content
    assert "Ship" not in (await home(bot, GUEST)).content
    troubled = (await home(bot, LEAD)).content.partition("Your runs")[2]
    assert troubled.index("Ship it?") < troubled.index("Failed") < troubled.index(failed.id)


async def test_status_and_home_stay_readable_with_a_thousand_runs(bot):
    await bot.up(FLOW)
    await bot.down()
    async with sayso.Engine.open(bot.config, bot.database, clock=bot.clock) as engine:
        caller = sayso.Caller(who="key:bulk", route="test")
        await asyncio.gather(*(engine.start("flow", {"what": n}, caller) for n in range(1_000)))
        await engine.settle()
    bot.slack.fail("chat.postMessage", "hang", times=None)
    await bot.open()
    await bot.slack.command(REQUESTER, "C0APPROVALS", "status")
    status = bot.slack.messages()[-1].content
    assert ("1,000+ waiting" in status, status.count("Ship ")) == (True, 10)
    assert 5 < (await home(bot, APPROVER)).content.count("Ship ") < 20
    bot.slack.heal()


def listed(view):
    return re.findall(r"(\S) Ship (\w)", view.content.partition("Your runs")[0])


async def test_an_open_home_follows_its_questions_and_moves_no_card(bot):
    await bot.up(FLOW)
    assert "Nothing is waiting on you" in (await home(bot, APPROVER)).content
    await bot.start(what="a")
    first = await bot.question()
    await bot.slack.until(lambda: listed(bot.slack.home(APPROVER)) == [("🟠", "a")])
    await bot.answer(question=first, who=FINANCE)
    await bot.start(what="b")
    await bot.slack.until(lambda: listed(bot.slack.home(APPROVER)) == [("✅", "a"), ("🟠", "b")])
    assert bot.slack.home(FINANCE) is None


async def test_a_home_that_would_look_the_same_is_not_sent_again(bot):
    await bot.up(FLOW)
    for user in (COLLEAGUE, APPROVER):  # They are redrawn in this order.
        await home(bot, user)
    await bot.start(what="a")
    await bot.slack.until(lambda: listed(bot.slack.home(APPROVER)))
    sent = [each.args["user_id"] for each in bot.slack.calls if each.method == "views.publish"]
    assert sent.count(COLLEAGUE) == 1


async def test_answering_in_a_form_keeps_the_order(bot):
    await bot.up(FLOW)
    for what in "ab":
        await bot.start(what=what)
        await bot.later("1s")
    await bot.click("Deny with reason…", card=await home(bot, APPROVER))
    await bot.submit({"Reason": "No."})
    assert [what for _, what in listed(bot.slack.home(APPROVER))] == ["a", "b"]
