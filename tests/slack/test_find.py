"""`/sayso find` and `GET /runs?search=`."""

import pytest

from tests.kit.definitions import (
    APPROVER,
    COLLEAGUE,
    GENERAL,
    LEAD,
    RANDOM,
    REQUESTER,
    approval,
    step,
    workflow,
)
from tests.kit.dialogs import NAME, dialog, says, submit


async def test_slack_and_the_api_find_the_same_run_under_the_same_status(bot):
    await bot.up(workflow(approval()))
    await bot.type("run flow order=ORD-12345 to=ann@example.com")
    (run,), api = await bot.runs(), await bot.api("read")
    address = "<mailto:ann@example.com|ann@example.com>"
    reply = await bot.type(f"find “ORD-12345” {address} Status=waiting requester=me since=1d")
    assert reply.only_for == REQUESTER
    assert run.id in reply.content
    assert " waiting" in reply.content
    (listed,) = (await api("GET /runs?search=ORD-12345&status=waiting&workflow=FLOW"))["runs"]
    assert listed["phase"] == "waiting"

    await bot.click("Approve")
    assert run.id in (await bot.type(f"find approver=<@{APPROVER}|approver>")).content
    assert len((await api("GET /runs?approver=approver@example.com"))["runs"]) == 1
    assert "No run matches" in (await bot.type("find ORD-12345 status=waiting")).content
    assert "Say what to find" in (await bot.type("find")).content
    assert "not a time" in (await bot.type("find since=soon")).content
    assert "failed" in await api("GET /runs?status=faild", expect=400)


async def test_a_long_list_says_that_there_are_more(bot):
    await bot.up(workflow(step("do")))
    for _ in range(11):
        await bot.start(note="<!channel> same")
    assert "There are more" in (await bot.type("find same")).content
    api = await bot.api("read")
    first = await api("GET /runs?search=same&limit=6")
    rest = await api(f"GET /runs?search=same&limit=6&cursor={first['next_cursor']}")
    assert len({each["id"] for each in first["runs"] + rest["runs"]}) == 11


@pytest.mark.both_databases
async def test_a_channel_finds_its_own_runs_but_no_private_words(bot, model):
    await bot.up(dialog(NAME, name="chat"), workflow(step("chat"), step("do", what="over")))
    model.will(says(), submit(name="divorce"), says(), says())
    await bot.type("run flow order=ORD-1", channel=GENERAL)
    await bot.slack.say(REQUESTER, bot.slack.dm(REQUESTER), "A divorce.")
    await bot.settle()
    await bot.later("25h")
    (run,) = await bot.runs()
    await bot.type("run chat", channel=GENERAL)
    (chat, _) = await bot.runs()
    for words, user, channel, wanted, shown in [
        ("ORD-1", COLLEAGUE, GENERAL, run, True),
        ("ORD-1", COLLEAGUE, RANDOM, run, False),
        ("divorce", COLLEAGUE, GENERAL, run, False),
        ("divorce", REQUESTER, RANDOM, run, True),
        ("divorce", LEAD, RANDOM, run, True),
        ("workflow=chat", COLLEAGUE, GENERAL, chat, False),
        ("workflow=chat", REQUESTER, GENERAL, chat, True),
    ]:
        reply = await bot.type(f"find {words}", user, channel)
        assert (wanted.id in reply.content) is shown, (words, user, channel)
