"""Mentions and message shortcuts reach an app only when Slack would send them."""

import pytest

from sayso_bot.playground import Playground

ME, BOT = "U0REQUESTER", "<@U0SAYSO>"


@pytest.fixture
def heard(bot):
    events = []

    async def keep(event, next):
        events.append(event)
        await next()

    async def ignore():
        pass

    for name in ("app_mention", "message"):
        bot.event(name, middleware=[keep])(ignore)
    return events


async def test_a_mention_is_heard_only_in_the_channels_of_the_bot(pg, heard):
    await pg.say(ME, "C0GENERAL", "no mention")
    await pg.say(ME, "C0RANDOM", f"{BOT} not invited")
    await pg.say(ME, "C0GENERAL", "<@U0SAYSO|sayso> hello")
    await pg.say(ME, pg.dm(ME), f"{BOT} in private")
    await pg.edit(pg.messages("C0GENERAL")[0], f"{BOT} after all")
    assert [(each["type"], each["text"], "edited" in each) for each in heard] == [
        ("app_mention", f"{BOT} hello", False),
        ("message", f"{BOT} in private", False),
        ("app_mention", f"{BOT} after all", True),
    ]


async def test_without_its_scope_no_mention_is_sent():
    pg = Playground(scopes={"chat:write"})
    assert (await pg.say(ME, "C0GENERAL", f"{BOT} hello")).ok
    with pytest.raises(LookupError):
        _ = pg.last_payload


async def test_a_shortcut_brings_the_message_even_from_where_the_bot_is_not(pg, bot):
    @bot.message_shortcut("start_from_message")
    async def echo(ack, shortcut, respond):
        await respond(f"{shortcut['message']['user']} said {shortcut['message']['text']}")
        await ack()

    await pg.say("U0LEAD", "C0RANDOM", "hello")
    (message,) = pg.messages()
    assert (await pg.shortcut(ME, message)).ok
    (reply,) = pg.ephemerals(ME)
    assert reply.text == "U0LEAD said hello"
    assert not (await pg.shortcut("U0PARTNER", message)).ok
    with pytest.raises(LookupError):
        await pg.shortcut(ME, reply)
