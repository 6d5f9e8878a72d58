"""`/mcp` and `sayso mcp`, through the official client and the OpenAI Agents SDK."""

import asyncio
import sys
from contextlib import asynccontextmanager

import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

import sayso
from sayso_bot.api import gateway
from tests.actions.test_mcp import synced
from tests.kit import mcp_server

FIVE = {"amount": 5}


@pytest.fixture
async def paid(bot):
    """The payments made. `bot.token` is a key that may call `pay`, `do` and `slow`."""
    paid, bot.release = [], asyncio.Event()

    @sayso.action(approval=True)
    async def pay(amount: int):
        paid.append(amount)
        return {"paid": amount}

    async def slow():
        paid.append("slow")
        await bot.release.wait()
        return "at last"

    async def private(): ...

    await bot.up(actions=[pay, slow, private])
    bot.token = (await bot.api("run", actions=["pay", "do", "sl*"])).token
    return paid


@pytest.fixture
def briefly(monkeypatch):
    monkeypatch.setattr(gateway, "HOLD_SECONDS", 0.05)


@asynccontextmanager
async def connected(bot, token=None, mode="auto"):
    headers = {"Authorization": f"Bearer {token or bot.token}"}
    async with httpx2.AsyncClient(headers=headers, trust_env=False) as http:
        transport = streamable_http_client(f"{bot.url}/mcp", http_client=http)
        async with mcp.Client(transport, mode=mode) as client:
            yield client


def text(result):
    return "\n".join(each.text for each in result.content)


def pending_id(result):
    assert not result.is_error
    assert "pending" in text(result)
    assert "wait_for_call" in text(result)
    return result.structured_content["id"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_key_gets_its_own_actions_and_bad_calls_ask_nobody(bot, paid, mode):
    async with connected(bot, mode=mode) as client:
        assert (client.protocol_version < "2026") == (mode == "legacy")
        tools = {each.name: each for each in (await client.list_tools()).tools}
        assert list(tools) == ["do", "pay", "slow", "wait_for_call"]
        assert tools["pay"].input_schema["required"] == ["amount"]
        both = [client.call_tool("do", {"what": {"a": "é"}}) for _ in range(2)]
        for result in await asyncio.gather(*both):
            assert result.structured_content == {"a": "é"}
        assert len(bot.done) == 2
        for name, arguments, cause in [
            ("private", {}, "--action private"),
            ("slo", {}, "slow"),
            ("pay", {"amount": "much"}, "amount"),
            ("wait_for_call", {}, "`id`"),
            ("wait_for_call", {"id": "run-none"}, "no run"),
        ]:
            result = await client.call_tool(name, arguments)
            assert result.is_error
            assert cause in text(result)
    assert not await bot.questions()


async def test_it_needs_a_key_that_may_run(bot, paid):
    assert (await bot.http.post("/mcp", json={})).status == 401
    assert "scope run" in await (await bot.api("read", name="reader"))("POST /mcp", {}, 403)
    assert (await bot.http.get("/mcp")).status == 405


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.both_databases
async def test_the_same_call_joins_until_it_is_collected(bot, paid, briefly, mode):
    async with connected(bot, mode=mode) as client:
        at_once = await asyncio.gather(*(client.call_tool("pay", FIVE) for _ in range(5)))
        (first,) = set(map(pending_id, at_once))
    await bot.restart()
    async with connected(bot, mode=mode) as client:
        assert pending_id(await client.call_tool("pay", FIVE)) == first
        assert "second time" not in bot.card().content
        await bot.click("Approve")
        assert paid == [5]
        assert (await client.call_tool("pay", FIVE)).structured_content == {"paid": 5}

        # As if that reply had been lost: both the model and the approver hear of the first payment.
        again = await client.call_tool("pay", FIVE)
        assert pending_id(again) != first
        assert first in text(again)
        await bot.settle()
        assert f"already made ({first}" in bot.cards()[-1].content
        reread = await client.call_tool("wait_for_call", {"id": first})
        assert reread.structured_content == {"paid": 5}
        assert pending_id(await client.call_tool("pay", FIVE)) == pending_id(again)
    assert paid == [5]


async def test_a_call_that_holds_a_secret_is_collected_too(bot, paid, briefly):
    @sayso.action(approval=True)
    async def send(text: str): ...

    await bot.up(actions=[send])
    await bot.me.secrets.set("api:token", "sesame-sesame")
    token = (await bot.api("run", name="sender", actions=["send"])).token
    async with connected(bot, token) as client:
        first = pending_id(await client.call_tool("send", {"text": "sesame-sesame"}))
        await bot.answer()
        assert not (await client.call_tool("wait_for_call", {"id": first})).is_error
        assert pending_id(await client.call_tool("send", {"text": "sesame-sesame"})) != first


async def test_another_key_neither_joins_nor_reads_a_call(bot, paid, briefly):
    other = (await bot.api("run", "read", name="other", actions=["pay"])).token
    async with connected(bot) as mine, connected(bot, other) as theirs:
        id = pending_id(await mine.call_tool("pay", FIVE))
        assert pending_id(await theirs.call_tool("pay", FIVE)) != id
        assert (await theirs.call_tool("wait_for_call", {"id": id})).is_error


async def test_edits_denials_and_the_age_of_a_result_reach_the_model(bot, paid, briefly):
    async with connected(bot) as client:
        id = pending_id(await client.call_tool("pay", FIVE))
        await bot.answer("Deny", text="Wrong customer")
        denied = await client.call_tool("wait_for_call", {"id": id})
        assert denied.is_error
        assert "Wrong customer" in text(denied)

        assert "already made" not in text(await client.call_tool("pay", FIVE))
        await bot.answer(data={"amount": 3})
        await bot.later("2h")
        edited = await client.call_tool("pay", FIVE)
    assert paid == [3]
    assert edited.structured_content["result"] == {"paid": 3}
    for told in (text(edited), str(edited.structured_content)):
        assert "changed the arguments" in told
        assert "Nothing was done just now" in told


async def test_a_slow_ungated_call_is_joined_too(bot, paid, briefly):
    async with connected(bot) as client:
        id = pending_id(await client.call_tool("slow"))
        assert pending_id(await client.call_tool("slow")) == id
        bot.release.set()
        await bot.settle()
        assert (text(await client.call_tool("slow")), paid) == ("at last", ["slow"])


async def test_a_client_that_has_hung_up_collects_nothing(bot, paid, monkeypatch):
    left, leave = asyncio.Event(), sayso.interface.calls.Calls.leave

    async def noting(*given):
        await leave(*given)
        left.set()

    monkeypatch.setattr(sayso.interface.calls.Calls, "leave", noting)
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    call["params"] = {"name": "pay", "arguments": FIVE}
    headers = {"Authorization": f"Bearer {bot.token}"}
    sending = asyncio.ensure_future(bot.http.post("/mcp", json=call, headers=headers))
    await bot.slack.until(bot.cards)
    sending.cancel()
    await bot.click("Approve")
    await asyncio.wait_for(left.wait(), 10)
    async with connected(bot) as client:
        assert (await client.call_tool("pay", FIVE)).structured_content == {"paid": 5}
    assert paid == [5]


async def test_the_openai_agents_sdk_outlasts_a_wait_at_its_default_limit(bot, paid):
    from agents.mcp import MCPServerStreamableHttp  # It takes a second, in every worker.

    params = {"url": f"{bot.url}/mcp", "headers": {"Authorization": f"Bearer {bot.token}"}}
    async with MCPServerStreamableHttp(params) as server:
        assert server.client_session_timeout_seconds == 5
        assert "pay" in [each.name for each in await server.list_tools()]
        id = pending_id(await server.call_tool("pay", FIVE))
        waiting = asyncio.ensure_future(server.call_tool("wait_for_call", {"id": id}))
        await bot.click("Approve")
        assert (await waiting).structured_content == {"paid": 5}


async def test_sayso_mcp_relays_it_and_outlasts_an_outage(bot, paid, briefly, terminal):
    command, *arguments = terminal.command
    env = terminal.env | {"SAYSO_URL": bot.url, "SAYSO_API_KEY": bot.token}
    started = mcp.StdioServerParameters(command=command, args=[*arguments, "mcp"], env=env)
    async with mcp.Client(started) as client:
        names = [each.name for each in (await client.list_tools()).tools]
        assert names == ["ask_human", "wait_for_answer", "do", "pay", "slow", "wait_for_call"]
        pending_id(await client.call_tool("pay", FIVE))
        await bot.down()
        assert "Cannot reach sayso" in text(await client.call_tool("pay", FIVE))
        await bot.restart()
        await bot.click("Approve")
        assert (await client.call_tool("pay", FIVE)).structured_content == {"paid": 5}
        await bot.me.keys.revoke("robot")
        assert "SAYSO_API_KEY" in text(await client.call_tool("pay", FIVE))


async def test_files_come_as_content_beside_the_structured_result(bot, paid):
    files = [
        {"filename": "a b", "content_type": kind, "content_base64": "AAEC"}
        for kind in ("image/png", "audio/wav", "application/pdf")
    ]
    async with connected(bot) as client:
        result = await client.call_tool("do", {"what": {"result": {"n": 1}, "files": files}})
        alone = await client.call_tool("do", {"what": files[0]})
    _, image, audio, other = result.content
    assert result.structured_content == {"n": 1}
    assert (image.type, image.data, image.mime_type) == ("image", "AAEC", "image/png")
    assert (audio.type, other.resource.blob, alone.content) == ("audio", "AAEC", [image])


@pytest.mark.both_databases
async def test_two_machines_share_one_question_and_one_collection(bot, paid, briefly):
    async with sayso.Engine.open(bot.config, bot.database, work=False) as second:
        theirs = (await second.authenticate(bot.token)).calls
        ours = (await bot.engine.authenticate(bot.token)).calls
        first, same = await asyncio.gather(ours.join("pay", FIVE), theirs.join("pay", FIVE))
        assert first.run.id == same.run.id
        await bot.answer()
        first, same = await ours.wait(first, 10), await theirs.wait(same, 10)
        await ours.collect(first)
        following = await ours.join("pay", FIVE)
        await theirs.collect(same)
        assert (await theirs.join("pay", FIVE)).run.id == following.run.id != first.run.id
    assert paid == [5]


async def test_a_real_mcp_servers_results_pass_through(bot, tmp_path, briefly):
    command = [sys.executable, mcp_server.__file__, str(tmp_path)]
    await synced(bot, tmp_path, {"name": "s", "kind": "mcp", "command": command})
    token = (await bot.api("run", actions=["s"])).token

    async def approved(client, tool, arguments):
        pending_id(await client.call_tool(tool, arguments))
        await bot.answer()
        return await client.call_tool(tool, arguments)

    async with connected(bot, token) as client:
        assert (await approved(client, "s__pay", FIVE)).structured_content == FIVE
        words, image = (await approved(client, "s__draw", {})).content
    assert (words.text, image.data, image.mime_type) == ("Words.", "UE5H", "image/png")
