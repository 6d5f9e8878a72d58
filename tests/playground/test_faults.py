import asyncio

import aiohttp
import pytest

from sayso_bot.playground import APP_TOKEN
from tests.playground.kit import CHANNEL, USER, error_of, refusal


def post(client, channel=CHANNEL):
    return client.chat_postMessage(channel=channel, text="hello")


async def test_a_fault_keeps_to_its_channel_until_healed(pg, client):
    pg.fail("chat.postMessage", "is_archived", times=None, channel=CHANNEL)
    assert [await error_of(post(client)) for _ in range(2)] == ["is_archived"] * 2
    await post(client, "C0GENERAL")
    pg.heal()
    await post(client)


async def test_http_faults_happen_in_the_order_planned(pg, client):
    pg.fail("chat.postMessage", "ratelimited", retry_after=7)
    pg.fail("chat.postMessage", "http_503")
    limited = await refusal(post(client))
    assert (limited.status_code, limited.headers["Retry-After"]) == (429, "7")
    assert (await refusal(post(client))).status_code == 503
    await post(client)
    assert len(pg.messages()) == 1


async def test_a_dropped_call_has_taken_effect(pg, client):
    pg.fail("chat.postMessage", "drop")
    with pytest.raises(aiohttp.ClientError):
        await post(client)
    assert len(pg.messages()) == 1


async def test_a_hanging_call_has_not(pg, client):
    pg.fail("chat.postMessage", "hang")
    call = asyncio.create_task(post(client))
    await pg.until(lambda: pg.calls)
    assert not call.done()
    pg.heal()
    with pytest.raises(aiohttp.ClientError):
        await call
    assert pg.messages() == []


async def test_each_channel_allows_only_a_burst(pg, client):
    pg.enforce_rates = True
    results = await asyncio.gather(*(post(client) for _ in range(12)), return_exceptions=True)
    assert {r.response.status_code for r in results if isinstance(r, Exception)} == {429}
    assert len(pg.messages()) >= 5
    await post(client, "C0GENERAL")


async def test_a_muted_socket_stays_open_but_silent(pg, client, http):
    async def connect():
        url = (await client.apps_connections_open(app_token=APP_TOKEN))["url"]
        ws = await http.ws_connect(url, autoping=False)
        assert (await ws.receive_json())["type"] == "hello"
        return ws

    muted = await connect()
    pg.mute_socket()
    assert not (await pg.command(USER, CHANNEL, "")).ok
    await muted.ping()

    fresh = await connect()
    await fresh.ping()
    assert (await fresh.receive()).type is aiohttp.WSMsgType.PONG
    with pytest.raises(TimeoutError):
        await muted.receive(timeout=0.01)
    assert pg.connections == 2
    await asyncio.gather(muted.close(), fresh.close())
