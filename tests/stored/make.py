"""Prints a database with a paused run of every kind: `python -m tests.stored.make > NEW.sql`."""

import asyncio
import re
import sqlite3
import tempfile
from contextlib import closing

import sayso
from sayso.interface import NewQuestion
from sayso_bot.playground import Playground
from tests.kit.definitions import (
    APPROVER,
    FINANCE,
    REQUESTER,
    agent,
    approval,
    foreach,
    step,
    workflow,
)
from tests.kit.rigs import SlackRig
from tests.kit.searching import found
from tests.kit.servers import ModelServer, call, turn

SCRIPT = """from actions import do
def ask(n): return str(n) + ask_human("Script? (yes/no)")
agent a: for n in [1]: do(what: ask(n))
start(a)"""
SUBMIT = [{"action": "call", "name": "do", "arguments": {"what": "{{inputs.name}}"}}]
STEP = {"id": "A", "goal": "Name it", "inputs": [{"name": "name"}], "on": {"submit": SUBMIT}}
EACH = foreach("@input.all", approval("Workflow?"), step("do", what="@each"))
SKIPPED = approval(when={"hasKey": "input.absent"})
DEFINITIONS = [
    workflow(
        SKIPPED,
        EACH,
        step("wait", **{"for": "1h"}),
        name="workflow",
        cleanup=[step("do", what="tidy")],
    ),
    agent({"name": "do", "approval": "pair"}, name="agent"),
    workflow(step("agent"), name="parent"),
    {"name": "script", "script": SCRIPT},
    {"context": {"task": {"id": "dialog", "steps": [STEP]}}},
    workflow(approval("Levels?"), step("do", what="levels"), name="levels", policy="spend"),
    workflow(
        foreach("@input.all", approval("Row?"), step("do", what="@each"), max_concurrency=6),
        name="folded",
    ),
    workflow(
        step("do", "first", what="once"),
        step("flaky"),
        approval("Retried?"),
        step("do", what="after {{first}}"),
        name="retried",
    ),
    workflow(
        approval("Hooked?"),
        step("do", what="@input.event"),
        name="hooked",
        triggers=[{"webhook": "bearer", "secret": "orgconfig:api:kept"}],
    ),
]
LEVELS = [{"name": "Manager", "approvers": [APPROVER]}, {"name": "Finance", "approvers": [FINANCE]}]
POLICIES = {
    "pair": {"quorum": 2},
    "spend": {"levels": LEVELS},
    "routine": {"grants": {"for": "8h", "uses": 20}},
}
MODEL = {"name": "own", "prices": {"own": {"input": 10_000, "output": 10_000}}}
# Not a function, since a grant ends when the file that holds its function changes.
PAY = {"action_name": "pay", "kind": "matcher", "left": [], "right": [], "matchOn": []}
PAY |= {"approval": "routine", "parameters": {"properties": {"amount": {"type": "integer"}}}}


async def pause_every_kind(rig, model):
    model.will(turn(call("do", what="denied")), turn(call("do", what="unedited")))
    await rig.start("parent")
    await rig.answer("Deny")
    await rig.answer(data={"what": "agent"})  # An edit, and one vote of two.
    await rig.start("workflow", all=["item"])
    await rig.start("script")
    model.will(turn(text="Name?"), turn(text="Well?"))
    me = rig.engine.session(rig.requester)
    await me.dialogs.say((await rig.start("dialog")).id, "Hm.")
    await rig.settle()
    await me.questions.ask(NewQuestion(question="Outside?"))


async def pause_the_rest(rig):
    async def asked_by(run):
        (question,) = [each for each in await rig.questions() if each.root_id == run.id]
        return question

    await rig.answer(question=await asked_by(await rig.start("levels")))
    await rig.start("folded", all=[f"row{number}" for number in range(6)])

    me = rig.engine.session(sayso.Caller(who=REQUESTER, route="test", operator=True))
    granted = await asked_by(await me.calls.start("pay", {"amount": 40}))
    await rig.answer(question=granted, allow={"uses": 2})
    await rig.refreshed(await me.calls.start("pay", {"amount": 40}))  # One use of the two.
    question = await asked_by(await me.calls.start("pay", {"amount": 900}))
    approver = rig.engine.session(sayso.Caller(who=APPROVER, route="test"))
    await approver.questions.comment(question.id, "Why so much?")
    await me.questions.comment(question.id, "It is for a year.")

    await me.runs.retry((await rig.start("retried")).id)
    headers = {"Authorization": "Bearer a stored secret", "Idempotency-Key": "event-1"}
    async with rig.http.post("/triggers/hooked", json={"event": "push"}, headers=headers) as reply:
        reply.raise_for_status()
    await rig.settle()
    await found(rig.me, search="item")  # It fills the index.


async def main(path):
    failures = [sayso.ActionFailed("Not yet.")]

    async def flaky():
        if failures:
            raise failures.pop()

    slack = Playground()
    async with ModelServer() as model, slack.serving():
        rig = SlackRig(f"sqlite:///{path}", model, slack)
        await rig.up(*DEFINITIONS, actions=[PAY, flaky], policies=POLICIES, model=MODEL)
        await rig.me.secrets.set("api:kept", "a stored secret")
        await pause_every_kind(rig, model)
        await pause_the_rest(rig)
        await rig.down()


def dump(db):
    """Python cannot dump a virtual table so that it loads, so that one is made and filled anew."""
    its_own = re.compile(r"(CREATE TABLE|INSERT INTO) .?(search_fts|sqlite_master)|PRAGMA|COMMIT")
    yield from (line for line in db.iterdump() if not its_own.match(line))
    yield db.execute("SELECT sql || ';' FROM sqlite_master WHERE name = 'search_fts'").fetchone()[0]
    yield "INSERT INTO search_fts (search_fts) VALUES ('rebuild');"
    yield "COMMIT;"


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(f"{folder}/sayso.db"))
    with closing(sqlite3.connect(f"{folder}/sayso.db")) as db:
        print(*dump(db), sep="\n")
