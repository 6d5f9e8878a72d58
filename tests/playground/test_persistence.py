from slack_sdk.web.async_client import AsyncWebClient

from sayso_bot.playground import BOT_TOKEN, About, Playground
from tests.playground.kit import CHANNEL, USER, StoppedClock, actions, button, section


async def test_all_that_was_confirmed_is_there_without_a_shutdown(tmp_path):
    pg = Playground(tmp_path / "slack.jsonl")
    async with pg.serving():
        client = AsyncWebClient(BOT_TOKEN, base_url=pg.api_url)
        card = await client.chat_postMessage(channel=USER, text="<@U0LEAD>")
        gone = await client.chat_postMessage(channel=CHANNEL, text="gone")
        await client.chat_postMessage(channel=CHANNEL, text="later")
        await client.chat_postEphemeral(channel=CHANNEL, user=USER, text="fleeting")
        blocks = [actions(button("Go"))]
        await client.chat_update(channel=pg.dm(USER), ts=card["ts"], text="x", blocks=blocks)
        await client.chat_delete(channel=CHANNEL, ts=gone["ts"])
        await client.views_publish(user_id=USER, view={"type": "home", "blocks": [section("Hi")]})

        again = Playground(tmp_path / "slack.jsonl")

    assert [message.text for message in again.messages()] == ["x", "later"]
    assert again.messages() == pg.messages()
    assert again.home(USER) == pg.home(USER)
    assert again.ephemerals(USER) == []


async def test_a_write_cut_short_loses_nothing_else(tmp_path):
    path = tmp_path / "slack.jsonl"
    await Playground(path).say(USER, CHANNEL, "before")
    path.write_text(path.read_text() + '["Message/1.0", {"te')
    await Playground(path).say(USER, CHANNEL, "after")
    assert [message.text for message in Playground(path).messages()] == ["before", "after"]


async def test_ids_rise_though_the_clock_was_set_back(tmp_path):
    for time in (2_000_000_000, 1_000_000_000):
        pg = Playground(tmp_path / "slack.jsonl", about=About(clock=StoppedClock(time)))
        await pg.say(USER, CHANNEL, "tick")
    assert [message.ts for message in pg.messages()] == ["2000000000.000000", "2000000000.000001"]
