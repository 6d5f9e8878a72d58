"""Runs the manual's examples on the starter configuration. The approvers say yes to all."""

import asyncio
import json
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import mcp
import pytest

import sayso
from sayso_bot import starter
from sayso_bot.demo.model import reply
from tests.kit.definitions import APPROVALS, APPROVER, FINANCE, REQUESTER
from tests.kit.pages import PAGES, Page
from tests.kit.rigs import SECRET_KEY


async def approve_everything(slack):
    def unanswered():
        found = ((x, y) for x in slack.messages() for y in x.buttons if y in ("Approve", "yes"))
        return next((each for each in found if each[0].ts not in seen), None)

    seen = set()
    while True:
        card, label = await slack.until(unanswered, 600)
        seen.add(card.ts)
        for who in (APPROVER, FINANCE):
            await slack.click(who, card, label)


async def mention(bot, typed, names):
    """The starter listens too, so one of the page's own definitions is picked."""
    await bot.slack.say(REQUESTER, APPROVALS, typed.replace("@sayso", "<@U0SAYSO>"))
    (picker,) = await bot.slack.until(lambda: bot.slack.ephemerals(REQUESTER))
    (name,) = set(picker.buttons) & set(names)
    await bot.slack.click(REQUESTER, picker, name)
    await bot.slack.until(
        lambda: any(f"{name} completed" in x.content for x in bot.slack.messages())
    )


@pytest.mark.parametrize(
    "page", [x for x in PAGES if x.files or x.code("sh")], ids=lambda x: x.name
)
async def test_a_pages_examples_work(page, bot, terminal, model):
    shutil.copytree(starter.folder(), terminal.folder / "config")
    for name, code in page.files.items():
        terminal.write(name, code)
    model.otherwise = lambda got: reply(got.json)
    bot.config, bot.clock = sayso.Config.load(terminal.folder / "config"), sayso.base.clock.Clock()
    await bot.restart()
    terminal.use(bot.slack, model)
    terminal.env |= {"SAYSO_URL": bot.url, "SAYSO_DATABASE_URL": bot.database}
    terminal.env |= {"SAYSO_SECRET_KEY": SECRET_KEY, "no_proxy": "127.0.0.1"}

    approving = asyncio.create_task(approve_everything(bot.slack))
    for typed in page.code("slack").splitlines():
        if typed.startswith("@sayso"):
            await mention(bot, typed, [Path(name).stem for name in page.files])
            continue
        ack = await bot.slack.command(REQUESTER, APPROVALS, typed.removeprefix("/sayso "))
        assert not ack.body or "Started" in ack.body["text"], ack.body
    terminal.command = ["bash", "-euo", "pipefail", "-c"]
    done = await terminal.run(page.code("sh"))
    approving.cancel()
    with suppress(asyncio.CancelledError):
        await approving
    assert done.code == 0, done
    for expected in re.findall(r"^# => (.*)", page.code("sh"), re.MULTILINE):
        assert expected in done.out
    assert [run.error for run in await bot.runs(status="failed")] == []


async def test_the_mcp_example_starts_the_server(bot):
    await bot.up()
    server = json.loads(Page("docs/how-to/gate-your-own-agent.md").code("json"))["mcpServers"][
        "sayso"
    ]
    server["command"] = str(Path(sys.executable).with_name(server["command"]))
    # Its key is a placeholder, so the service lists no actions.
    server["env"]["SAYSO_URL"] = bot.url
    async with mcp.Client(mcp.StdioServerParameters(**server)) as client:
        names = [tool.name for tool in (await client.list_tools()).tools]
    assert names == ["ask_human", "wait_for_answer"]
