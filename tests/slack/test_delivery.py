import itertools
import re

import pytest

from sayso_bot.slack.rate_limits import RateLimits, TooSoon
from tests.kit.definitions import (
    APPROVALS,
    APPROVER,
    FINANCE,
    LEAD,
    RANDOM,
    REQUESTER,
    approval,
    step,
    workflow,
)

ASKING = workflow(approval("Ship {{input.n}}?"), step("do", what="@input.n"))


async def test_fifty_questions_get_through_a_429_a_dropped_reply_and_a_refusing_channel(bot):
    elsewhere = workflow(approval("Elsewhere?"), name="elsewhere", channel=RANDOM)
    bot.slack.workspace.channels[RANDOM].members.append("U0SAYSO")
    await bot.up(ASKING, elsewhere)
    bot.slack.workspace.channels[RANDOM].members.remove("U0SAYSO")
    bot.slack.fail("chat.postMessage", "ratelimited", retry_after=1)
    bot.slack.fail("chat.postMessage", "drop")
    for n in range(49):
        await bot.start(n=n)
    await bot.start("elsewhere")

    posts = [call for call in bot.slack.calls if call.method == "chat.postMessage"]
    limited, following = next(pair for pair in itertools.pairwise(posts) if pair[0].error)
    assert limited.error == "ratelimited"
    assert following.time - limited.time >= 1
    assert [card.text for card in bot.cards()] == [f"Ship {n}?" for n in [0, *range(49)]]
    for who in (REQUESTER, LEAD):
        (report,) = bot.direct(who)
        assert re.search(
            r"could not post a question of run-\w+ to #random \(not_in_channel", report.content
        )

    stray, known = bot.cards()[:2]
    await bot.click("Approve", card=known)
    await bot.click("Deny", FINANCE, stray)
    assert "Approver already chose “Approve”" in bot.whispered(FINANCE)
    assert bot.done == [0]
    assert all("Approved" in card.content and not card.buttons for card in bot.cards()[:2])

    bot.slack.workspace.channels[RANDOM].members.append("U0SAYSO")
    await bot.later("60s")
    assert "Elsewhere?" in bot.card(RANDOM).content
    assert len(bot.direct(LEAD)) == 1


async def test_what_slack_was_not_told_is_delivered_after_a_restart(bot):
    await bot.up(ASKING)
    bot.slack.fail("chat.postMessage", "http_503", times=None)
    await bot.slack.command(REQUESTER, APPROVALS, "run flow n=1")
    await bot.engine.settle()
    await bot.down()
    bot.slack.heal()
    await bot.restart()
    assert "Ship 1?" in bot.card().content


async def test_changes_made_while_slack_is_away_become_one_update(bot):
    await bot.up(ASKING)
    await bot.start(n=1)
    bot.slack.fail("chat.update", "service_unavailable", times=None)
    bot.slack.fail("response_url", "http_503", times=None)
    bot.clock.advance("25h")
    await bot.engine.settle()
    await bot.slack.click(APPROVER, bot.card(), "Approve")
    await bot.down()  # Or a retry drawn before the click could arrive just after Slack is back.
    bot.slack.heal()
    await bot.restart()
    assert (bot.card().edits, bool(bot.card().buttons)) == (1, False)


async def test_a_deleted_card_holds_nothing_up(bot):
    await bot.up(ASKING)
    await bot.start(n=1)
    bot.slack.fail("chat.update", "message_not_found", times=None)
    await bot.answer()
    await bot.start(n=2)
    assert (bot.done, len(bot.cards())) == ([1], 2)


async def test_operators_hear_of_a_failure_once_even_through_a_group(bot):
    await bot.up(workflow(step("do", what="@input.absent")), operators=["@approvers", APPROVER])
    await bot.start()
    for who in (APPROVER, FINANCE):
        (alert,) = bot.direct(who)
        assert "flow failed: Step 1 (do): @input.absent has no value" in alert.content


def test_posts_are_paced_for_each_channel_and_decisions_keep_a_reserve():
    rate_limits = RateLimits(speed=0.001)
    for _ in range(4):
        rate_limits.take("post", "C1", urgent=True)
    with pytest.raises(TooSoon):
        rate_limits.take("post", "C1", urgent=True)
    rate_limits.take("post", "C2", urgent=True)

    for _ in range(5):
        rate_limits.take("update", "C1", urgent=False)
    with pytest.raises(TooSoon):
        rate_limits.take("update", "C2", urgent=False)
    rate_limits.take("update", "C2", urgent=True)


async def test_an_open_card_that_was_deleted_is_posted_again(bot):
    await bot.up(ASKING, default={"quorum": 2})
    await bot.start(n=1)
    bot.slack.fail("chat.update", "message_not_found")
    await bot.answer()
    assert "1 of 2" in bot.cards()[1].content


async def test_a_card_that_cannot_be_updated_is_posted_again(bot):
    await bot.up(workflow(approval()), default={"quorum": 2})
    await bot.start()
    bot.slack.fail("chat.update", "edit_window_closed")
    await bot.answer()
    assert ["1 of 2" in each.content for each in bot.cards()] == [False, True]


async def test_a_reply_that_its_thread_refuses_goes_into_the_channel(bot):
    await bot.up(workflow(approval(), step("slack_post", text="The door is open.")))
    await bot.type("run flow")
    bot.slack.fail("chat.postMessage", "restricted_action_non_threadable_channel")
    await bot.click("Approve")
    (said,) = [each for each in bot.slack.messages() if each.text == "The door is open."]
    assert said.thread_ts is None
