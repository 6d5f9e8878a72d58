"""The client, `sayso ask` and `sayso mcp`, against the running service."""

import asyncio
import signal
import subprocess
import sys
from decimal import Decimal

import anyio
import mcp
import pytest

from sayso.client import AsyncClient, Client, Denied, NotApproved, ServiceError
from sayso.interface.questions import Questions
from tests.kit.definitions import APPROVER


@pytest.fixture
async def key(bot, terminal):
    await bot.up()
    token = (await bot.api("run")).token
    terminal.env |= {"SAYSO_URL": bot.url, "SAYSO_API_KEY": token}
    return token


async def open_card(bot):
    return (await bot.slack.until(lambda: [x for x in bot.cards() if "Approve" in x.buttons], 30))[
        0
    ]


async def test_a_gated_function_runs_with_the_edits_and_rides_out_a_restart(bot, key):
    @Client(bot.url, key).gate()
    def refund(order: str, amount: Decimal, database, note=None):
        return order, amount, database

    database = object()
    calling = asyncio.create_task(
        anyio.to_thread.run_sync(refund, "A-1", Decimal(40), database, abandon_on_cancel=True)
    )
    assert (await open_card(bot)).text.splitlines()[0] == "Run refund?"
    await bot.restart()
    await bot.click("Edit…")
    await bot.submit({"Amount": "12.5"})
    await bot.click("Approve")
    assert await calling == ("A-1", Decimal("12.5"), database)
    await bot.slack.until(lambda: bot.card().content.endswith("Done"))


async def test_an_async_function_is_not_called_after_a_denial_or_an_expiry(bot, key):
    @AsyncClient(bot.url, key).gate("Wipe it?", expire_after="1h")
    async def wipe():
        bot.done.append("wiped")

    calling = asyncio.create_task(wipe())
    await bot.click("Deny", card=await open_card(bot))
    with pytest.raises(Denied, match="Approver chose Deny"):
        await calling
    calling = asyncio.create_task(wipe())
    await open_card(bot)
    await bot.later("1h")
    with pytest.raises(NotApproved, match="Expired"):
        await calling
    assert bot.done == []


async def test_giving_up_withdraws_the_question_and_a_wrong_key_is_named(bot, key, monkeypatch):
    polling, wait = asyncio.Event(), Questions.wait

    def noticed(*arguments):
        polling.set()
        return wait(*arguments)

    monkeypatch.setattr(Questions, "wait", noticed)
    asking = asyncio.create_task(AsyncClient(bot.url, key).ask("Go?"))
    await open_card(bot)
    await polling.wait()
    asking.cancel()
    await bot.slack.until(lambda: "Withdrawn" in bot.card().content)
    with pytest.raises(ServiceError, match="SAYSO_API_KEY"):
        await AsyncClient(bot.url, "wrong").ask("Go?")


def test_importing_the_client_loads_no_server():
    heavy = "{'sqlalchemy', 'aiohttp', 'slack_sdk', 'openai', 'jsonschema'} & sys.modules.keys()"
    code = f"import sys, sayso.client; print({heavy})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("end", "status"), [("Approve", 0), ("Deny", 3), ("expiry", 4), ("signal", 143)]
)
async def test_ask_exits_with_zero_only_on_approval(bot, key, terminal, end, status):
    terminal.write("plan.sql", "\ufeffDROP TABLE old;\r\nCOMMIT;")
    words = ["ask", "Migrate?", "--file", "plan.sql", "--wait", "--expire-after", "1h"]
    process = await terminal.spawn(*words)
    assert "DROP TABLE old;\nCOMMIT;" in (await open_card(bot)).content
    if end == "signal":
        process.send_signal(signal.SIGTERM)
    else:
        await (bot.later("1h") if end == "expiry" else bot.click(end))
    assert await process.wait() == status
    await bot.settle()
    assert bot.card().buttons == []


async def test_ask_without_an_answer_or_with_an_error_is_no_approval(key, terminal):
    assert (await terminal.run("ask", "Go?")).code == 6
    failed = await terminal.run("ask", "Go?", "--policy", "defualt", "--wait")
    assert (failed.code, "Did you mean 'default'" in failed.err) == (1, True)


async def test_ask_says_when_its_key_has_been_used_up(bot, key, terminal):
    words = ["ask", "Go?", "--key", "job", "--expire-after", "1h"]
    await terminal.run(*words)
    await bot.later("1h")
    again = await terminal.run(*words, "--wait")
    assert (again.code, "use another" in again.err) == (4, True)


async def test_ask_says_when_nobody_may_approve(bot, key, terminal):
    await bot.up(default={"approvers": [APPROVER]})
    asked = await terminal.run("ask", "Go?", "--requested-by", APPROVER)
    assert "Too few people may approve this. Add approvers to the policy default" in asked.err


@pytest.mark.parametrize("wrong", [["--field", "size"], ["--expire-after", "2"]])
async def test_a_wrong_command_line_has_a_status_of_its_own(terminal, wrong):
    assert (await terminal.run("ask", "Go?", *wrong)).code == 2


async def test_the_official_mcp_client_gets_the_answer_of_a_click(bot, key, terminal):
    command, *arguments = terminal.command
    started = mcp.StdioServerParameters(command=command, args=[*arguments, "mcp"], env=terminal.env)
    async with mcp.Client(started) as client:
        given = {"question": "Which?", "options": ["Red", "Blue"], "wait_seconds": 0}
        asked = (await client.call_tool("ask_human", given)).structured_content
        await bot.settle()
        assert (asked["status"], "asked by an AI agent" in bot.card().content) == ("open", True)
        await bot.click("Blue")
        got = (await client.call_tool("wait_for_answer", {"id": asked["id"]})).structured_content
    assert (got["option"], got["decided_by"][0]["id"]) == ("Blue", APPROVER)
