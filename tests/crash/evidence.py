"""What the checks are given: what was seen from outside, and what sayso says of itself."""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from sayso.interface import SERVICE, QuestionFilter, RunFilter

NEVER = float("inf")


class Call(NamedTuple):
    """As its server received it."""

    action: str
    tag: str
    amount: int = 0


@dataclass
class Answer:
    question: str
    person: str
    option: str
    acknowledged_at: float = NEVER


class Offer(NamedTuple):
    """The terms of a grant, as its giver typed them."""

    uses: int
    each: int
    total: int


class Reply(NamedTuple):
    """To a webhook's sender, or to an agent at the gateway."""

    tag: str
    outcome: str
    run: str | None = None


class Run(NamedTuple):
    id: str
    name: str
    tag: str
    status: str = "completed"
    error: str = ""
    route: str = "command"
    retry_of: str | None = None
    warned: bool = False
    """Its card says that the same call was made before."""
    created_at: float = 0
    ended_at: float = NEVER


class Question(NamedTuple):
    id: str
    run: str
    tag: str | None
    option: str | None
    purpose: str = "gate"
    policy: str = "default"
    amount: int = 0
    closed_at: float = 0


@dataclass
class Evidence:
    counts: Counter = field(default_factory=Counter)

    # Seen from outside.
    started: set[str] = field(default_factory=set)
    """The tags of the Slack commands that were acknowledged."""
    deliveries: list[Reply] = field(default_factory=list)
    gateway: list[Reply] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    told_to_repeat: int = 0
    """How often a person was told that their answer may not have been recorded."""
    offers: dict[str, list[Offer]] = field(default_factory=dict)
    """By question."""
    revoked: dict[str, float] = field(default_factory=dict)
    """When the revocation of each grant was acknowledged."""
    calls: list[Call] = field(default_factory=list)
    heads: list[str] = field(default_factory=list)
    messages: list = field(default_factory=list)

    # Read from the database.
    runs: list[Run] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    export: list[str] = field(default_factory=list)
    """The lines of `sayso audit export`."""

    def audit(self, type):
        lines = (json.loads(line) for line in self.export if f'"{type}"' in line)
        return [x["entry"] | {"id": x["id"]} for x in lines if x["entry"]["type"] == type]

    async def read(self, engine):
        me = engine.session(SERVICE)
        for run in reversed(await me.runs.newest(RunFilter(), 1_000_000)):
            input = (await engine.context(run))["input"]
            self.runs.append(
                Run(
                    run.id,
                    run.name,
                    input.get("arguments", input).get("tag", run.id),
                    run.status,
                    run.error or "",
                    run.origin.caller.route,
                    (await me.runs.details(run)).retry_of,
                    "A second time?" in input.get("warning", ""),
                    run.created_at,
                    run.ended_at or NEVER,
                )
            )
        for each in await me.questions.newest(QuestionFilter(status=None), 1_000_000):
            fields, option = each.ask.fields, each.decision and each.decision.option
            closed_at = each.closed_at or NEVER
            asked = each.ask.purpose, each.policy, fields.get("amount", 0), closed_at
            self.questions.append(Question(each.id, each.run_id, fields.get("tag"), option, *asked))
