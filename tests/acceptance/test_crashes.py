"""Runs of every kind, while services are killed or frozen and Slack and the model fail at random.

SAYSO_TEST_KILLS makes it longer, and `-s` prints its counts.
"""

import asyncio
import os
import random
import re
import signal
import time
from collections import Counter

import pytest

import sayso
from sayso.interface import SERVICE, QuestionFilter, RunFilter
from tests.kit.definitions import (
    APPROVALS,
    APPROVER,
    REQUESTER,
    agent,
    foreach,
    settings,
    step,
    workflow,
)
from tests.kit.servers import call, complete, status, turn

KILLS = int(os.environ.get("SAYSO_TEST_KILLS", "3"))
PAYING = {"action": "call", "name": "pay", "arguments": {"tag": "{{tag}}"}}
DEFINITIONS = [
    workflow(
        foreach("@input.parts", step("pay", tag="{{input.tag}}.{{each}}"), max_concurrency=2),
        step("close", closes="{{input.tag}}"),
        name="workflow",
        inputs={"properties": {"tag": {}, "parts": {"default": [1, 2]}}},
    ),
    agent("pay", name="agent", objective="{{tag}}"),
    {
        "name": "script",
        "script": "from actions import pay\n"
        'if ask_human("On? (Approve/Deny)") == "Approve": pay(tag: input.tag)',
    },
    {
        "idle_timeout": "1s",
        "context": {
            "task": {
                "id": "dialog",
                "steps": [
                    {"id": "A", "goal": "Pay", "tools": {"call": True}, "on": {"submit": [PAYING]}}
                ],
            }
        },
    },
]
CHANNELS = [APPROVALS, "C0GENERAL"]


class Storm:
    def __init__(self, terminal, slack, count):
        self.terminal, self.slack, self.dice = terminal, slack, random.Random(1)
        self.services, self.count, self.counts = [], count, Counter()
        self.started, self.clicks, self.closing = set(), {}, set()

    def think(self, request):
        if self.dice.random() < 0.15:
            self.counts["model failures"] += 1
            return status(503)(request)
        messages = request.json["messages"]
        if "tools" not in request.json:
            return turn(text="Done.", finish="stop")
        return complete() if messages[2:] else turn(call("pay", tag=messages[1]["content"]))

    async def pay(self, request):
        # Each workflow fails at its last step, so that a retry has payments that it could repeat.
        if (tag := request.json.get("closes")) and tag not in self.closing:
            self.closing.add(tag)
            return status(400)(request)
        await asyncio.sleep(self.dice.random() * 0.2)
        return {"paid": True}

    async def start_one(self):
        kind, tag = (
            self.dice.choice(["workflow", "agent", "script", "dialog"]),
            f"t{self.counts['typed']}",
        )
        self.counts["typed"] += 1
        ack = await self.slack.command(
            REQUESTER, self.dice.choice(CHANNELS), f"run {kind} tag={tag}"
        )
        if ack.ok and "Started" in ack.body.get("text", "Started"):
            self.started.add(tag)

    async def click_all(self):
        cards = [each for each in self.slack.messages() if each.buttons]
        folds = [each for each in cards if "🗂️" in each.content]
        single = [self.click(each) for each in cards if "🗂️" not in each.content]
        await asyncio.gather(*single, *map(self.review, folds[:1]))  # A person has one modal open.

    def choose(self, shown):
        approval = ["Approve", "Approve", "Deny"]
        return self.dice.choice(
            approval if "Approve" in shown else ["Retry", "Treat as done", "Fail"]
        )

    async def review(self, fold):
        """Answers a page of a fold's list. What a strike interrupts is left for the next time."""
        before = self.slack.modal(APPROVER)
        await self.slack.click(APPROVER, fold, "Review…")
        for _ in range(30):
            if (view := self.slack.modal(APPROVER)) and (not before or view.id != before.id):
                break
            await asyncio.sleep(0.1)
        else:
            return
        rows = [each for each in view.blocks if each["block_id"].startswith("q-")]
        marks = {each["block_id"]: self.choose(str(each)) for each in rows}
        if marks and (await self.slack.submit(APPROVER, marks)).ok:
            if "submit" not in self.slack.modal(APPROVER).definition:
                return
            for row, option in marks.items():
                # A list may be acknowledged before its answers are taken, so that promises nothing.
                self.clicks.setdefault(row.partition(":")[0], []).append((option, 0, False))
            self.counts["lists"] += 1
            await self.slack.submit(APPROVER)

    async def click(self, card):
        if "retry_run" in str(card.blocks):
            await self.slack.click(REQUESTER, card, "Retry")
            return
        option, id = self.choose(card.buttons), re.search(r"'(q-\w+):", str(card.blocks))[1]
        ack = await self.slack.click(APPROVER, card, option)
        self.clicks.setdefault(id, []).append((option, time.time(), ack.ok))

    async def serve(self):
        self.services.append(await self.terminal.serve())

    async def strike(self):
        victim = self.services.pop(self.dice.randrange(len(self.services)))
        if self.count > 1 and self.dice.random() < 0.4:
            self.counts["freezes"] += 1
            victim.send_signal(signal.SIGSTOP)
            await asyncio.sleep(3)
            victim.send_signal(signal.SIGCONT)
            self.services.append(victim)
        else:
            self.counts["kills"] += 1
            await self.terminal.kill(victim)
            await self.serve()

    async def round(self):
        await self.slack.connected(30)
        if self.dice.random() < 0.3:
            self.counts["Slack failures"] += 1
            method = self.dice.choice(["chat.postMessage", "chat.update"])
            self.slack.fail(method, self.dice.choice(["http_503", "ratelimited", "drop"]))
        busy = asyncio.gather(self.start_one(), self.start_one(), self.click_all())
        await asyncio.sleep(self.dice.choice([0.02, 0.1, 0.3, 0.8]) * (1 + self.dice.random()))
        await self.strike()
        await busy


@pytest.mark.both_databases
@pytest.mark.timeout(120 + KILLS * 15)
async def test_nothing_is_lost_unapproved_or_sent_twice(terminal, slack, model, remote, database):
    storm = Storm(terminal, slack, 3 if database.startswith("postgres") else 1)
    model.otherwise, remote.otherwise = storm.think, storm.pay
    pay = {"name": "pay", "kind": "http", "method": "POST", "url": remote.url, "approval": True}
    written = settings(allow_hosts=[remote.host], limits={"takeover_seconds": 1.5})
    close = {"name": "close", "kind": "http", "method": "POST", "url": remote.url}
    terminal.configure(written, [pay, close], DEFINITIONS)
    terminal.use(slack, model)
    terminal.env["SAYSO_DATABASE_URL"] = database
    await asyncio.gather(*(storm.serve() for _ in range(storm.count)))
    while storm.counts["kills"] + storm.counts["freezes"] < KILLS:
        await storm.round()

    config = sayso.Config.load(terminal.folder / "config")
    async with sayso.Engine.open(config, database, work=False) as engine:
        me = engine.session(SERVICE)
        while (
            await me.runs.count(RunFilter(ended=False))
            or (await engine.health()).delivery_backlog
            or any(each.buttons for each in slack.messages())
        ):
            await storm.click_all()
            await asyncio.sleep(0.5)
        runs = await me.runs.newest(RunFilter(), 100_000)
        retried = [x for run in runs if (x := (await me.runs.details(run)).retry_of)]
        tags = {(await engine.context(run))["input"]["tag"]: run for run in runs}  # The oldest.
        questions = await me.questions.newest(QuestionFilter(status=None), 100_000)

    assert (storm.started <= tags.keys(), len(tags)) == (True, len(runs) - len(retried))
    failed = [run.id for run in runs if (run.name, run.status) == ("workflow", "failed")]
    assert sorted(retried) == sorted(failed), "A failed run has no retry, or two."
    allowed, doubted, late = Counter(), set(), 0
    for question in questions:
        option, tag = question.decision and question.decision.option, question.ask.fields.get("tag")
        clicks = storm.clicks.get(question.id, [])
        assert option is None or option in [chosen for chosen, *_ in clicks], question
        # Had an acknowledged click been lost, a later one would have closed the question.
        # That is right only where the person was told to try again.
        if acknowledged := [at for _, at, ok in clicks if ok]:
            storm.counts["acknowledged answers"] += 1
            late += question.closed_at > min(acknowledged)
        if tag and option in ("Approve", "Retry"):
            allowed[tag] += 1
        if question.ask.purpose == "unknown_outcome":
            doubted.add(tag)
    assert late <= sum("Nothing was recorded" in x.content for x in slack.ephemerals(APPROVER))
    sent = Counter(each.json["tag"] for each in remote.received if "tag" in each.json)
    assert not sent - allowed, "A call was sent unapproved, or twice unasked."
    for tag in allowed.keys() - doubted - sent.keys():
        assert tags[tag.partition(".")[0]].status == "failed", (
            f"{tag} was approved, and never sent."
        )
    for run in runs:
        assert run.status in ("completed", "denied") or re.search("chose to fail|400", run.error), (
            run
        )
        assert any(run.id in x.content and " is " not in x.text for x in slack.messages()), run
    for card in (each for each in slack.messages() if "` · " in each.content):
        assert re.search(r"\*(Approved|Denied|Answered|Withdrawn)\*", card.content), card.content
    cards = sum("` · " in each.content for each in slack.messages())
    figures = {
        "runs": len(runs),
        "retries": len(retried),
        "questions": len(questions),
        "cards": cards,
        "calls": sent.total(),
    }
    print(dict(storm.counts) | figures | {"unknown outcomes": len(doubted)})
