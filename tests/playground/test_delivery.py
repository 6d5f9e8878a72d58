import asyncio

import pytest

from tests.playground.kit import CHANNEL, USER, actions, button, error_of, section


async def post_card(pg, client):
    blocks = [section("Refund?"), actions(button("Approve", value="q1"))]
    await client.chat_postMessage(channel=CHANNEL, text="Refund?", blocks=blocks)
    return pg.messages()[-1]


async def test_the_ack_of_a_command_is_a_private_reply(pg, bot):
    @bot.command("/sayso")
    async def echo(ack, command):
        await ack(f"{command['user_id']} said {command['text']}")

    assert (await pg.command(USER, "C0RANDOM", "a &amp; b")).ok
    assert [m.content for m in pg.ephemerals(USER)] == ["U0APPROVER said a & b"]
    assert pg.messages() == []


async def test_an_in_channel_ack_shows_the_command_too(pg, bot):
    @bot.command("/sayso")
    async def status(ack):
        await ack(text="All quiet", response_type="in_channel")

    await pg.command(USER, CHANNEL, "status")
    assert [m.text for m in pg.messages(CHANNEL)] == ["/sayso status", "All quiet"]


async def test_an_ack_with_invalid_blocks_is_refused(pg, bot):
    @bot.command("/sayso")
    async def broken(ack):
        await ack(blocks=[section("")])

    ack = await pg.command(USER, CHANNEL, "")
    assert not ack.ok
    assert "invalid_blocks" in ack.error


async def test_an_outsider_can_click_but_not_command(pg, bot, client):
    @bot.action("approve")
    async def approve(ack):
        await ack()

    assert not (await pg.command("U0PARTNER", CHANNEL, "help")).ok
    assert (await pg.click("U0PARTNER", await post_card(pg, client), "Approve")).ok
    assert pg.last_payload["user"]["team_id"] == "T0PARTNER"
    assert pg.last_payload["team"]["id"] == "T0SAYSO"


async def test_a_stale_copy_can_still_be_clicked(pg, bot, client):
    @bot.action("approve")
    async def approve(ack):
        await ack()

    stale = await post_card(pg, client)
    await client.chat_update(channel=CHANNEL, ts=stale.ts, text="Settled")
    assert (await pg.click(USER, stale, "Approve")).ok
    assert pg.last_payload["actions"][0]["value"] == "q1"
    with pytest.raises(LookupError):
        await pg.click(USER, pg.messages()[0], "Approve")


async def test_a_redelivered_event_keeps_its_id_and_counts_the_attempt(pg, bot):
    heard = asyncio.Queue()

    @bot.event("message")
    async def hear(body, request):
        heard.put_nowait((body["event_id"], request.headers.get("x-slack-retry-num")))

    await pg.say(USER, CHANNEL, "not for the bot")
    await pg.say(USER, pg.dm(USER), "hello")
    await pg.redeliver()
    first, second = await heard.get(), await heard.get()
    assert second == (first[0], ["1"])
    assert heard.empty()


async def test_opening_home_lets_the_bot_publish_it(pg, bot):
    @bot.event("app_home_opened")
    async def publish(event, client):
        view = {"type": "home", "blocks": [actions(button("Refresh"))]}
        await client.views_publish(user_id=event["user"], view=view)

    @bot.action("refresh")
    async def refresh(ack):
        await ack()

    await pg.open_home(USER)
    assert (await pg.click(USER, await pg.until(lambda: pg.home(USER)), "Refresh")).ok
    assert not {"channel", "message", "response_url"} & pg.last_payload.keys()


async def test_a_late_ack_is_no_ack(pg, app, socket):
    late = asyncio.Event()

    @app.command("/sayso")
    async def dawdle(ack):
        await late.wait()
        await ack("too late")

    pg.ack_seconds = 0.05
    assert not (await pg.command(USER, CHANNEL, "")).ok
    late.set()


async def test_nothing_is_delivered_without_a_bot(pg):
    assert (await pg.command(USER, CHANNEL, "help")).error == "the bot is not connected"


async def test_a_request_signed_with_another_secret_fails(pg, endpoint):
    pg.send_over_http(endpoint, "another secret")
    assert "401" in (await pg.command(USER, CHANNEL, "help")).error


async def test_a_response_overwrites_the_clicked_message_unless_told_not_to(pg, client, http):
    await pg.click(USER, await post_card(pg, client), "Approve")
    url = pg.last_payload["response_url"]
    await http.post(url, json={"text": "Not you", "replace_original": False})
    assert (pg.messages()[0].edits, pg.ephemerals(USER)[0].text) == (0, "Not you")
    await http.post(url, json={"text": "Oops"})
    assert (pg.messages()[0].content, pg.messages()[0].buttons) == ("Oops", [])


async def test_a_response_url_takes_five_posts(pg, client, http):
    await pg.command(USER, CHANNEL, "")
    url = pg.last_payload["response_url"]
    statuses = [(await http.post(url, json={"text": "hi"})).status for _ in range(6)]
    assert statuses == [200] * 5 + [404]
    edit = client.chat_update(channel=CHANNEL, ts=pg.ephemerals(USER)[0].ts, text="no")
    assert await error_of(edit) == "message_not_found"
