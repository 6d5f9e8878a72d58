"""A mention, a direct message or a shortcut starts one run, which stays in that thread."""

import asyncio
from types import SimpleNamespace

import pytest

from sayso_bot.playground import User
from sayso_bot.playground.workspace import SHORTCUT, SHORTCUT_ID
from sayso_bot.slack import checks
from sayso_bot.starter import manifest
from tests.kit.definitions import (
    APPROVALS,
    APPROVER,
    COLLEAGUE,
    FINANCE,
    GENERAL,
    GUEST,
    LEAD,
    PARTNER,
    PRIVATE,
    RANDOM,
    REQUESTER,
    approval,
    react,
    step,
    workflow,
)
from tests.kit.dialogs import NAME, dialog, says
from tests.kit.servers import complete

BOT = "<@U0SAYSO>"
LISTENS = {"triggers": [{"slack": ["mention", "dm", "shortcut"]}]}
TEXT = {"inputs": {"properties": {"text": {"type": "string"}}, "required": ["text"]}}
DO = step("do", what="@input.text")
GATED = workflow(approval(), DO, **LISTENS)


async def write(bot, text, thread=None, who=REQUESTER, channel=GENERAL):
    assert (await bot.slack.say(who, channel, text, thread and thread.ts)).ok
    await bot.settle()
    return [each for each in bot.slack.messages(channel) if each.user == who][-1]


def under(bot, root):
    return [each for each in bot.slack.messages(thread_ts=root.ts) if each.user == "U0SAYSO"]


async def again(bot, payload):
    assert (await bot.slack.deliver("events_api", payload)).ok
    await bot.settle()


@pytest.mark.parametrize("over_http", [False, True])
async def test_a_mention_runs_once_and_stays_in_its_thread(bot, over_http):
    bot.over_http = over_http
    await bot.up(GATED)
    root = await write(bot, f"{BOT}: refund A &amp; B &lt;now&gt;")
    event, (card,) = bot.slack.last_payload, under(bot, root)
    assert (APPROVER in card.pings, card.broadcast) == (True, False)
    await again(bot, event)
    assert (await bot.question()).comments == []
    await bot.click("Approve", REQUESTER, card)
    assert bot.slack.ephemerals(REQUESTER)[-1].thread_ts == root.ts
    await bot.restart()
    await bot.click("Approve", card=card)
    await again(bot, event)
    (run,) = await bot.runs()
    assert (run.requester, bot.done) == (REQUESTER, ["refund A & B <now>"])
    assert "completed" in under(bot, root)[-1].content
    assert [each for each in bot.slack.messages() if not each.thread_ts] == [root]


async def test_bots_edits_guests_and_those_not_listed_start_nothing(bot):
    await bot.up(workflow(DO, **LISTENS, started_by=[REQUESTER, GUEST, PARTNER, "U0ROBOT"]))
    bot.slack.workspace.users["U0ROBOT"] = User("U0ROBOT", "Robot", is_bot=True)
    bot.slack.workspace.channels[GENERAL].members.append("U0ROBOT")
    for who in (GUEST, PARTNER, COLLEAGUE, "U0ROBOT"):
        await write(bot, f"{BOT} go", who=who)
    await bot.slack.shortcut(GUEST, plain := await write(bot, "nothing"))
    await bot.slack.edit(plain, f"{BOT} go")
    await bot.slack.edit(await write(bot, BOT, channel=bot.slack.dm(REQUESTER)), "go")
    assert await bot.runs() == []
    assert "not a full member" in bot.whispered(GUEST)
    assert "Nothing that you may start listens" in bot.whispered(COLLEAGUE)
    assert bot.slack.ephemerals("U0ROBOT") == []


async def test_when_nothing_listens_people_are_told_what_they_can_run(bot):
    await bot.up(workflow(DO))
    await write(bot, f"{BOT} hello")
    await write(bot, "hello", channel=bot.slack.dm(REQUESTER))
    for reply in (bot.whispered(REQUESTER), bot.direct(REQUESTER)[-1].content):
        assert "/sayso run flow" in reply


@pytest.mark.parametrize("text", ["short", "long " * 1_000 + "end"], ids=["short", "long"])
async def test_among_several_the_person_picks_once(bot, text):
    hidden = workflow(DO, name="hidden", **LISTENS, started_by=[LEAD])
    await bot.up(workflow(DO, name="a", **LISTENS), workflow(DO, name="b", **LISTENS), hidden)
    root = await write(bot, f"{BOT} {text}")
    (picker,) = bot.slack.ephemerals(REQUESTER)
    assert (picker.buttons, await bot.runs()) == (["a", "b"], [])
    await asyncio.gather(*(bot.click("b", REQUESTER, picker) for _ in range(2)))
    await bot.click("a", REQUESTER, picker)
    await write(bot, f"{BOT} more", root)
    assert ([run.name for run in await bot.runs()], bot.done) == (["b", "b"], [text, "more"])


async def test_a_further_mention_carries_on_in_that_thread_only(bot, model):
    model.will(complete("It costs 40."), complete("Twice is 80."), complete("What?"))
    await bot.up(workflow(react(objective="{{input.text}}"), **LISTENS, **TEXT))
    root = await write(bot, f"{BOT} price of the lamp?")
    await write(bot, f"{BOT} and of two?", root, who=COLLEAGUE)
    await write(bot, f"{BOT} and of three?")
    _, second, elsewhere = (each.json["messages"][-1]["content"] for each in model.received)
    assert all(each in second for each in ("and of two?", "price of the lamp?", "It costs 40."))
    assert "lamp" not in elsewhere
    assert "Twice is 80." in under(bot, root)[-1].content


async def test_a_mention_in_a_cards_thread_is_ask(bot):
    await bot.up(GATED)
    await bot.type("run flow text=typed")
    card = bot.card()
    await write(bot, f"{BOT} why?", card, APPROVER, APPROVALS)
    await write(bot, f"{BOT} and me?", card, COLLEAGUE, APPROVALS)
    assert [each.text for each in (await bot.question()).comments] == ["why?"]
    assert "Only those who may answer" in bot.whispered(COLLEAGUE)
    await bot.click("Deny", card=card)
    await write(bot, f"{BOT} why not?", card, REQUESTER, APPROVALS)
    assert "no longer open" in bot.whispered(REQUESTER)

    root = await write(bot, f"{BOT} go")
    await write(bot, f"{BOT} how much?", root, APPROVER)
    event = bot.slack.last_payload
    assert "how much?" in under(bot, root)[-1].content
    await bot.answer()
    await again(bot, event)
    assert len(await bot.runs()) == 2


async def test_a_run_that_asks_elsewhere_keeps_its_thread_until_it_ends(bot):
    await bot.up(GATED, default={"channel": PRIVATE})
    root = await write(bot, f"{BOT} first")
    assert (bot.card(PRIVATE).thread_ts, under(bot, root)[0].buttons) == (None, [])
    await write(bot, f"{BOT} second", root)
    event = bot.slack.last_payload
    assert "has not finished here" in bot.whispered(REQUESTER)
    await bot.answer(who=FINANCE)
    await again(bot, event)
    assert (len(await bot.runs()), bot.done) == (1, ["first"])
    assert "completed" in under(bot, root)[-1].content


async def test_two_mentions_at_once_in_a_thread_start_one_run(bot):
    await bot.up(GATED, default={"channel": PRIVATE})
    root = await write(bot, "A customer has called.")
    said = (bot.slack.say(who, GENERAL, f"{BOT} go", root.ts) for who in (REQUESTER, COLLEAGUE))
    await asyncio.gather(*said)
    assert len(await bot.runs()) == 1


async def test_a_card_that_mentions_nobody_is_also_sent_to_the_channel(bot):
    await bot.up(GATED, default={"approvers": ["channel"]})
    root = await write(bot, f"{BOT} go", channel=APPROVALS)
    assert under(bot, root)[0].broadcast


async def test_a_direct_message_starts_one_run_unless_a_dialog_is_open(bot, model):
    model.will(says("Name?"), says("Thanks."))
    await bot.up(workflow(DO, name="helper", **LISTENS), dialog(NAME))
    dm = bot.slack.dm(REQUESTER)
    root = await write(bot, f"{BOT} one", channel=dm)
    event = bot.slack.last_payload
    await again(bot, event | {"event": event["event"] | {"type": "app_mention"}})
    assert "completed" in under(bot, root)[-1].content
    await bot.type("run flow")
    await write(bot, "Sam", channel=dm)
    await write(bot, "two", root, channel=dm)
    assert (bot.done, len(model.received)) == (["one", "two"], 2)


async def test_a_mention_starts_a_dialog_in_private(bot, model):
    model.will(says("Name?"))
    await bot.up(dialog(NAME) | LISTENS)
    root = await write(bot, f"{BOT} help me")
    assert "in your messages with sayso" in bot.whispered(REQUESTER)
    assert (under(bot, root), bot.direct(REQUESTER)[-1].text) == ([], "Name?")


async def test_neither_the_author_nor_the_sender_of_a_shortcut_approves(bot):
    await bot.up(GATED, default={"approvers": [APPROVER, FINANCE, LEAD]})
    root = await write(bot, "Refund me", who=FINANCE)
    await bot.slack.shortcut(APPROVER, root)
    await bot.slack.redeliver()
    (run,), (card,) = await bot.runs(), under(bot, root)
    assert "started by @Finance through @Approver" in card.content
    for who in (FINANCE, APPROVER):
        await bot.click("Approve", who, card)
    assert bot.done == []
    await bot.click("Approve", LEAD, card)
    assert (run.requester, bot.done) == (FINANCE, ["Refund me"])


async def test_a_shortcut_where_the_bot_is_not_goes_on_in_private(bot):
    await bot.up(workflow(DO, **LISTENS))
    await bot.slack.shortcut(REQUESTER, await write(bot, "Help", who=GUEST, channel=RANDOM))
    (run,) = await bot.runs()
    assert (run.requester, bot.done) == (REQUESTER, ["Help"])
    assert "completed" in bot.direct(REQUESTER)[-1].content


async def test_a_mention_is_not_acknowledged_until_it_is_committed(bot):
    bot.over_http = True
    await bot.up(workflow(DO, **LISTENS))
    bot.slack.fail("users.info", "http_503", times=None)
    assert not (await bot.slack.say(COLLEAGUE, GENERAL, f"{BOT} go")).ok
    bot.slack.heal()
    await bot.later("1m")
    assert (await bot.slack.redeliver()).ok
    assert len(await bot.runs()) == 1


def test_an_app_from_the_old_manifest_runs_and_is_told_what_it_lacks():
    every = frozenset(manifest()["oauth_config"]["scopes"]["bot"])
    old = SimpleNamespace(scopes=every - {"app_mentions:read"})
    assert checks.missing_scopes(old) == []
    assert "app_mentions:read" in checks.granted_scopes(old)
    (shortcut,) = manifest()["features"]["shortcuts"]
    assert (shortcut["name"], shortcut["callback_id"]) == (SHORTCUT, SHORTCUT_ID)


async def test_a_thread_knows_its_run_under_a_policy_that_allows_grants(bot):
    gated = step("do", what="@input.text", extra={"approval": True})
    await bot.up(workflow(gated, **LISTENS), default={"grants": {"for": "1h", "uses": 5}})
    for _ in range(2):  # The first start of a version takes another way than later ones.
        root = await write(bot, f"{BOT} refund A")
        await bot.answer()
        await write(bot, f"{BOT} and B", root)
        assert [each.text for each in (await bot.answer()).origin.earlier] == ["refund A"]
