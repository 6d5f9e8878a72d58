"""Runs the manual's examples, as `tests/kit/pages.py` describes. The approvers say yes to all."""

import ast
import asyncio
import json
import re
import shutil
import signal
import sys
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

import mcp
import pytest

import sayso
from sayso.testing import REAL, sandbox
from sayso_bot import starter
from sayso_bot.demo.model import reply
from sayso_bot.playground import APP_TOKEN, BOT_TOKEN
from tests.kit.definitions import APPROVALS, APPROVER, FINANCE, REQUESTER, step, workflow
from tests.kit.pages import PAGES, ROOT, Block, Page
from tests.kit.processes import Terminal
from tests.kit.rigs import SECRET_KEY

TUTORIAL = Page("docs/tutorial.md")


def examples(page):
    return [x for x in page.blocks if not x.note and x.language != "mermaid"]


def is_run(block, page):
    if test := re.fullmatch(r"run by (tests/\S+)", block.note):
        return f'"{page.name}"' in (ROOT / test[1]).read_text(encoding="utf-8")
    if block.note:
        return block.language == "console" and block.note.startswith("not run: ")
    if block.file and block.file.startswith("config/test_"):
        return "pytest config" in page.code("sh")
    if block.file:
        loaded = block.file.startswith(("config/actions/", "config/workflows/"))
        return loaded or block.file in page.code("sh")
    return block.is_settings or block.language in ("sh", "slack", "mermaid")


def test_every_example_is_run_or_says_why_not():
    idle = [(x.name, y.code[:60]) for x in PAGES for y in x.blocks if not is_run(y, x)]
    assert idle == [], "tests/kit/pages.py says how to write an example that is run."


@pytest.fixture
def shell(terminal):
    terminal.command = ["bash", "-euo", "pipefail", "-c"]
    terminal.env["no_proxy"] = "127.0.0.1"
    return terminal


@asynccontextmanager
async def approving(slack):
    def unanswered():
        labels = ("Approve", "yes", "Fill in…")
        found = ((x, y) for x in slack.messages() for y in x.buttons if y in labels)
        return next((each for each in found if each[0].ts not in seen), None)

    async def approve():
        while True:
            card, label = await slack.until(unanswered, 600)
            seen.add(card.ts)
            await slack.click(APPROVER, card, label)
            if label == "Fill in…":
                await slack.until(lambda: slack.modal(APPROVER))
                await slack.submit(APPROVER, {"environment": "staging"})
            else:
                await slack.click(FINANCE, card, label)

    seen = set()
    async with asyncio.timeout(90), asyncio.TaskGroup() as tasks:
        approver = tasks.create_task(approve())
        yield
        approver.cancel()


async def type_in_slack(bot, typed, own):
    if typed.startswith("@sayso"):
        # The starter listens too, so one of the page's own definitions is picked.
        await bot.slack.say(REQUESTER, APPROVALS, typed.replace("@sayso", "<@U0SAYSO>"))
        (picker,) = await bot.slack.until(lambda: bot.slack.ephemerals(REQUESTER))
        (name,) = set(picker.buttons) & own
        await bot.slack.click(REQUESTER, picker, name)
    else:
        _, verb, *words = typed.split()
        answer = await bot.type(" ".join([verb, *words]))
        assert not answer or not re.search(r"There is no|/sayso help", answer.content), answer
        if verb != "run":
            return
        name = words[0]
    if bot.config.catalog.definition(name).converses:
        await bot.slack.until(lambda: bot.direct(REQUESTER))
    else:
        done = f"{name} completed"
        await bot.slack.until(lambda: any(done in x.content for x in bot.slack.messages()), 30)


@pytest.fixture(scope="module")
def starters_names():
    catalog = sayso.Config.load(starter.folder()).catalog
    return {*catalog.actions, *catalog.definitions}


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [x for x in PAGES if examples(x) and x != TUTORIAL], ids=lambda x: x.name
)
async def test_a_pages_examples_work(page, bot, shell, model, remote, starters_names):
    shutil.copytree(starter.folder(), shell.folder / "config")
    Block("", "yaml", f"# In config/sayso.yaml\nallow_hosts: ['{remote.host}']").save(shell.folder)
    for block in examples(page):
        code = re.sub(r"https://\w+\.example\.com", remote.url, block.code)
        replace(block, code=code).save(shell.folder)
    model.otherwise = lambda got: reply(got.json)
    bot.config, bot.clock = sayso.Config.load(shell.folder / "config"), sayso.base.clock.Clock()
    await bot.restart()
    shell.use(bot.slack, model)
    shell.env |= {"SAYSO_URL": bot.url, "SAYSO_DATABASE_URL": bot.database}
    shell.env |= {"SAYSO_SECRET_KEY": SECRET_KEY}
    catalog = bot.config.catalog
    own = {*catalog.actions, *catalog.definitions} - starters_names

    async with approving(bot.slack):
        for typed in page.code("slack").splitlines():
            await type_in_slack(bot, typed, own)
        done = await shell.run(page.code("sh"))
    assert done.code == 0, done
    assert [x for block in examples(page) for x in block.prints if x not in done.out] == [], done
    for name in own & catalog.definitions.keys():
        if catalog.definition(name).timetables():
            await bot.start(name)

    runs = await bot.runs()
    failed = [await bot.me.runs.details(run) for run in runs if run.status == "failed"]
    assert [run.error for run in failed if not run.retried_as] == []
    reached = [catalog.pin(run.name) for run in runs]
    assert [x for x in own if not any(each.has(x) for each in reached)] == [], "Nothing ran these."


@pytest.mark.slow
async def test_the_tutorial_in_order_with_a_real_service(shell, slack):
    """The reader clicks when the page says so, which is after a card's command."""

    async def approve(who, then=""):
        (card,) = await slack.until(lambda: [x for x in slack.messages() if "Approve" in x.buttons])
        await slack.click(who, card, "Approve")
        await slack.until(lambda: not any(x.buttons for x in slack.messages() if x.ts == card.ts))
        await slack.until(lambda: any(then in x.content for x in slack.messages()))

    async def serve():
        service = await first.spawn("serve")
        await slack.connected(60)
        return service

    async def logged(words):
        await asyncio.wait_for(service.stderr.readuntil(words.encode()), 60)

    shell.env["SLACK_API_URL"] = slack.api_url
    first = Terminal(shell.folder, shell.forking)
    first.env, first.started = shell.env, shell.started
    credits = shell.folder / "credits.txt"
    for block in examples(TUTORIAL):
        block.save(shell.folder)
        if block.code == "sayso serve\n":
            service = await serve()
        elif block.language == "sh":
            done = await shell.run(block.code)
            assert [x for x in block.prints if x not in done.out] == [], done
            # The tutorial does without a model, and says to ignore that finding.
            assert done.code == 0 or re.findall(r"✗ (\w+)", done.out) == ["Model"], done
        elif block.language == "slack":
            await slack.command(REQUESTER, APPROVALS, block.code.removeprefix("/sayso ").strip())

        if "sayso init" in block.code:
            env = (shell.folder / ".env").read_text()
            env = env.replace("BOT_TOKEN=", f"BOT_TOKEN={BOT_TOKEN}")
            shell.write(".env", env.replace("APP_TOKEN=", f"APP_TOKEN={APP_TOKEN}"))
        elif "run hello" in block.code:
            await approve(REQUESTER, "Hello, Requester!")
        elif "sayso check" in block.code:
            await logged("Reloaded config")
        elif "customer=C-17" in block.code:
            await slack.until(lambda: any("C-17" in x.content for x in slack.messages()))
            await first.kill(service, signal.SIGINT)
            service = await serve()
            assert not credits.exists()
            await approve(APPROVER)
            await logged("credit completed")
    await approve(APPROVER, "C-18 has a credit of $25.")
    assert credits.read_text() == "C-17 40\nC-18 25\n"


def test_the_readmes_gate_waits_for_both_people(tmp_path):
    shutil.copytree(starter.folder(), tmp_path / "config")
    for block in Page("README.md").blocks:
        block.save(tmp_path)
    pays = workflow(step("pay_invoice", invoice="7", amount=40))
    (tmp_path / "config/workflows/flow.json").write_text(json.dumps(pays))
    people = {f"{x}@example.com": [] for x in ("requester", "approver", "finance")}
    with sandbox(tmp_path / "config", people=people, stubs={"pay_invoice": REAL}) as box:
        run = box.start("flow", {}, by="requester@example.com")
        assert box.answer(run, "Approve", by="approver@example.com").status == "paused"
        assert box.answer(run, "Approve", by="finance@example.com").result == "Paid 40 for 7."


async def test_the_architectures_session_starts_a_run(rig):
    await rig.up(workflow(step("do", what="@input.amount"), name="refund"))
    code = Page("docs/architecture.md").code("python")
    example = compile(code, "architecture.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    await eval(example, {"engine": rig.engine, "caller": rig.requester})
    await rig.settle()
    assert rig.done == [150]


async def test_the_mcp_example_starts_the_server(bot):
    await bot.up()
    settings = Page("docs/how-to/gate-your-own-agent.md").code("json")
    server = json.loads(settings)["mcpServers"]["sayso"]
    server["command"] = str(Path(sys.executable).with_name(server["command"]))
    # Its key is a placeholder, so the service lists no actions.
    server["env"]["SAYSO_URL"] = bot.url
    async with mcp.Client(mcp.StdioServerParameters(**server)) as client:
        names = [tool.name for tool in (await client.list_tools()).tools]
    assert names == ["ask_human", "wait_for_answer"]
