"""Prints a database with a paused run of every kind: `python -m tests.stored.make > NEW.sql`."""

import asyncio
import sqlite3
import tempfile
from contextlib import closing

import sayso
from sayso.interface import NewQuestion
from sayso.testing import MovableClock, ScriptedModel, call
from tests.kit.definitions import agent, approval, foreach, settings, step, workflow
from tests.kit.rigs import SECRET_KEY, Rig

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
]


async def do(what=None):
    return what


async def main(path):
    config = sayso.Config.of(
        settings(policies={"pair": {"quorum": 2}}), actions=[do], definitions=DEFINITIONS
    )
    model = ScriptedModel(call("do", what="denied"), call("do", what="unedited"), "Name?", "Well?")
    clock = MovableClock(1_800_000_000)
    async with sayso.Engine.open(
        config, path, model=model, clock=clock, secret_key=SECRET_KEY
    ) as engine:
        rig = Rig(path, model)
        rig.engine = engine
        await rig.me.secrets.set("api:kept", "a stored secret")
        await rig.start("parent")
        await rig.answer("Deny")
        await rig.answer(data={"what": "agent"})  # An edit, and one vote of two.
        await rig.start("workflow", all=["item"])
        await rig.start("script")
        await engine.session(Rig.requester).dialogs.say((await rig.start("dialog")).id, "Hm.")
        await engine.settle()
        await engine.session(Rig.requester).questions.ask(NewQuestion(question="Outside?"))
    with closing(sqlite3.connect(path)) as db:
        print(*db.iterdump(), sep="\n")


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(f"{folder}/sayso.db"))
