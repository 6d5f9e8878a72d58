"""Opt-in: an earlier release's service pauses runs, and today's finishes them from the old cards.

`SAYSO_TEST_OLD_PYTHON` is the interpreter that has that release. See CONTRIBUTING.md.
"""

import json
import os
import signal

import pytest
from ruamel.yaml import YAML

from sayso_bot.playground import Playground
from tests.kit.definitions import (
    APPROVALS,
    APPROVER,
    FINANCE,
    REQUESTER,
    agent,
    approval,
    foreach,
    settings,
    step,
    workflow,
)
from tests.kit.processes import SAYSO
from tests.kit.rigs import SECRET_KEY
from tests.kit.servers import call, complete, hang, status, turn

OLD_PYTHON = os.environ.get("SAYSO_TEST_OLD_PYTHON")

SCRIPT = """from actions import do
agent a:
    do(what: "script-before")
    do(what: "script-" + ask_human("Script? (yes/no)"))
start(a)"""
SUBMIT = [{"action": "call", "name": "do", "arguments": {"what": "dialog-{{inputs.size}}"}}]
SIZE = {"name": "size", "enum": ["Small", "Large"]}
STEP = {"id": "A", "goal": "Learn the size", "inputs": [SIZE], "on": {"submit": SUBMIT}}
EACH = [approval("Item {{each}}?"), step("do", what="item-{{each}}")]
FORM = step("PbotForm", comment="Which colour?", expected_keys=["colour"])
DEFINITIONS = [
    workflow(
        step("do", what="plain-before"),
        approval("Plain?"),
        step("do", what="plain"),
        name="plain",
        policy="pair",
    ),
    workflow(
        foreach("@input.all", *EACH, max_concurrency=3),
        name="each",
        inputs={"properties": {"all": {"type": "array", "items": {"type": "string"}}}},
    ),
    agent("do", "pay", name="helper"),
    workflow(step("helper"), step("do", what="parent"), name="parent"),
    {"name": "script", "script": SCRIPT},
    {"context": {"task": {"id": "dialog", "steps": [STEP]}}},
    workflow(FORM, step("do", what="form-{{colour}}"), name="filled"),
    workflow(
        approval("Wait?"),
        step("do", what="wait-before"),
        step("wait", **{"for": "20s"}),
        name="waiting",
        cleanup=[step("do", what="wait-after")],
    ),
    workflow(approval("Refuse?"), step("do", what="never"), name="refused"),
    workflow(step("do", what="unclear"), name="unclear"),
    workflow(step("do", what="killed"), name="killed"),
]
BEFORE = [
    *("plain-before", "item-a", "agent-before", "script-before", "wait-before"),
    *("unclear", "killed"),
]
AFTER = [
    *("plain", "item-b", "item-c", "edited", "parent", "script-yes", "dialog-Large"),
    *("form-green", "wait-after", "unclear"),
]
COMPLETED = ["plain", "each", "parent", "script", "filled", "waiting", "unclear", "killed", "hello"]


class Team:
    """People in a Slack that outlives both services."""

    def __init__(self, slack):
        self.slack = slack

    async def sees(self, text, button=None):
        def found():
            shown = (each for each in self.slack.messages() if text in each.content)
            return next((each for each in shown if button in (None, *each.buttons)), None)

        return await self.slack.until(found, 60)

    async def starts(self, words, text=None, button="Approve"):
        assert (await self.slack.command(REQUESTER, APPROVALS, f"run {words}")).ok
        return text and await self.sees(text, button)

    async def clicks(self, card, label="Approve", who=APPROVER):
        assert (await self.slack.click(who, card, label)).ok

    async def opens(self, card, label, who=APPROVER):
        await self.clicks(card, label, who)
        await self.slack.until(lambda: self.slack.modal(who), 60)


@pytest.mark.skipif(not OLD_PYTHON, reason="set SAYSO_TEST_OLD_PYTHON")
@pytest.mark.both_databases
@pytest.mark.empty_database
@pytest.mark.timeout(1_800)
async def test_runs_of_every_kind_are_finished_from_their_old_cards(
    terminal, database, model, remote
):
    terminal.command = [OLD_PYTHON, "-m", "sayso_bot"]
    assert (await terminal.run("init")).code == 0
    configure(terminal, remote)
    terminal.env |= {"SAYSO_DATABASE_URL": database, "SAYSO_SECRET_KEY": SECRET_KEY}
    assert (await terminal.run("secret", "set", "api:far", input="an old secret")).code == 0
    made = await terminal.run("key", "create", "ci", "--scope", "run")
    terminal.env["SAYSO_API_KEY"] = made.out.strip()

    manifest = YAML().load(terminal.folder / "config/slack-manifest.yaml")
    slack = Playground(scopes=set(manifest["oauth_config"]["scopes"]["bot"]))
    slack.ack_seconds = slack.trigger_seconds = 30
    async with slack.serving():
        terminal.use(slack, model)
        service, team = await terminal.serve(), Team(slack)
        await slack.connected(60)
        # It goes on waiting through the upgrade, so it is an old client of the new service too.
        asking = await terminal.spawn("ask", "Outside?", "--wait", SAYSO_URL=service.url)
        cards = await pause_runs(team, model, remote)
        await terminal.kill(service)
        assert sorted(made_calls(remote)) == sorted(BEFORE)

        terminal.command, sockets = SAYSO, slack.connections
        service = await terminal.serve(SAYSO_PORT=service.url.rpartition(":")[2])
        await slack.until(lambda: slack.connections > sockets and slack.is_connected, 60)
        await finish_runs(team, model, cards)
        assert await asking.wait() == 0
        await slack.until(lambda: not any("Approve" in x.buttons for x in slack.messages()), 60)
        for name in COMPLETED:
            await team.sees(f"{name} completed")
        await terminal.kill(service, signal.SIGTERM)

    assert sorted(made_calls(remote)) == sorted(BEFORE + AFTER)
    first, again = (each for each in remote.received if each.json["what"] == "unclear")
    assert first.headers["Idempotency-Key"] == again.headers["Idempotency-Key"]
    assert {each.headers["Authorization"] for each in remote.received} == {"an old secret"}
    assert [each for each in slack.calls if each.error] == []
    assert "Traceback" not in (terminal.folder / "service.log").read_text()
    await check_the_records(terminal)


def configure(terminal, remote):
    """Beside the old starter files, which have to go on loading."""
    headers = {"Authorization": "orgconfig:api:far"}
    parameters = {"properties": {"what": {"type": "string"}}, "required": ["what"]}
    do = {"action_name": "do", "kind": "http", "http_method": "POST", "url": remote.url}
    do |= {"headers": headers, "parameters": parameters}
    pay = do | {"action_name": "pay", "approval": "pair", "title": "Pay {{what}}?"}
    policies = {"pair": {"quorum": 2}, "large": {"quorum": 2}, "solo": {"approvers": ["requester"]}}
    written = settings(
        policies=policies, model="local", allow_hosts=[remote.host], limits={"takeover_seconds": 5}
    )
    terminal.configure(written, [do, pay], DEFINITIONS)


def made_calls(remote):
    return [each.json["what"] for each in remote.received]


async def pause_runs(team, model, remote):
    """Returns the cards as the old release left them."""
    cards = {"outside": await team.sees("Outside?", "Approve")}

    await team.clicks(await team.starts("plain", "Plain?"))
    cards["plain"] = await team.sees("Plain?", "Approve")

    await team.clicks(await team.starts("each all=a,b,c", "Item a?"))
    cards |= {item: await team.sees(f"Item {item}?", "Approve") for item in "bc"}

    model.will(turn(call("do", what="agent-before")), turn(call("pay", what="proposed")))
    await team.opens(await team.starts("parent", "Pay proposed?"), "Edit…")
    assert (await team.slack.submit(APPROVER, {"what": "edited"})).ok
    await team.clicks(await team.sees("Pay edited?", "Approve"))
    cards["edited"] = await team.sees("Pay edited?", "Approve")

    cards["script"] = await team.starts("script", "Script?", "yes")
    model.will(turn(text="Which size?"))
    cards["dialog"] = await team.starts("dialog", "Which size?", "Large")
    cards["refused"] = await team.starts("refused", "Refuse?")
    cards["starter"] = await team.starts("hello", "Shall I say hello?")

    # This modal stays open through the upgrade.
    await team.opens(await team.starts("filled", "Which colour?", "Fill in…"), "Fill in…", FINANCE)

    await team.clicks(await team.starts("waiting", "Wait?"))
    await remote.until(len(BEFORE) - 2)
    remote.will(status(502))
    cards["unclear"] = await team.starts("unclear", "`unclear`", "Retry")
    remote.will(hang)
    await team.starts("killed")
    await remote.until(len(BEFORE))
    return cards


async def finish_runs(team, model, cards):
    assert (await team.slack.submit(FINANCE, {"colour": "green"})).ok
    for name in ("outside", "b", "c"):
        await team.clicks(cards[name])
    await team.clicks(cards["starter"], who=REQUESTER)
    await team.clicks(cards["refused"], "Deny")
    await team.clicks(cards["script"], "yes")
    await team.clicks(cards["unclear"], "Retry")
    await team.clicks(await team.sees("`killed`", "Treat as done"), "Treat as done")

    # One more vote settles each of these, since the old one counts.
    await team.clicks(cards["plain"], who=FINANCE)
    model.will(complete("Paid it."))
    await team.clicks(cards["edited"], who=FINANCE)
    await team.sees("parent completed")

    model.will(turn(call("submit_dialog", size="Large")), turn(text="Large it is."))
    await team.clicks(cards["dialog"], "Large", REQUESTER)
    await team.sees("Large it is.")


async def check_the_records(terminal):
    async def runs(*words):
        listed = await terminal.run("runs", "--json", *words)
        return {each["name"]: each["status"] for each in json.loads(listed.out)}

    # A dialog that has its result stays open for chat.
    others = {"question": "completed", "refused": "denied", "dialog": "paused"}
    assert await runs() == dict.fromkeys(COMPLETED, "completed") | others
    assert list(await runs("--search", "Plain?")) == ["plain"]
    assert list(await runs("--search", "green")) == ["filled"]
    assert set(await runs("--approver", FINANCE)) == {"plain", "parent", "filled"}
    verified = await terminal.run("audit", "verify")
    assert verified.code == 0, verified
