"""What has happened. The audit, webhooks, metrics and the log all derive from events.

Those of grants, tables and usage stand beside their records.
"""

from typing import ClassVar

from msgspec import field

from sayso.base.masking import for_display
from sayso.base.records import Record
from sayso.base.values import JsonObject, encode
from sayso.records.comments import Comment
from sayso.records.notices import AuditEntry, Notice
from sayso.records.questions import Question, Vote
from sayso.records.runs import Caller, Run

SAYSO = Caller(who="sayso", route="engine")
"""The actor in the audit, for what no person did."""

LEFT_OUT = "[left out]"
"""Stands in the audit for an argument that is private or long."""
_MOST_KEPT_BYTES = 1_000


class Event(Record):
    at: float

    def audit(self) -> AuditEntry | None:
        return None


class RunStarted(Event):
    run: Run


class RunEnded(Event):
    run: Run


class DeliveryFailed(Event):
    notice: Notice


class AuditedEvent(Event, kw_only=True):
    """Its audit entry has its `name` as the type, and by default its own fields as the data."""

    name: ClassVar[str]
    by: Caller = field(default_factory=lambda: SAYSO)

    def audit(self) -> AuditEntry:
        by = self.by
        return AuditEntry(
            at=self.at, org=by.org, type=self.name, who=by.who, route=by.route, data=self.details()
        )

    def details(self) -> JsonObject:
        own = (name for name in self.__struct_fields__ if name not in _NOT_DETAILS)
        return {name: getattr(self, name) for name in own}


_NOT_DETAILS = {"at", "by", "run", "question", "question_id", "policy"}


class RunEvent(AuditedEvent):
    run: Run

    def audit(self) -> AuditEntry:
        entry = super().audit()
        entry.org, entry.root_id, entry.run_id = self.run.org, self.run.root_id, self.run.id
        return entry


class RunCancelled(RunEvent):
    name = "cancelled"


class RunRetried(RunEvent):
    name = "retried"
    retry: str


class RetryStarted(RunEvent):
    name = "retry_started"
    retry_of: str


class CallPerformed(RunEvent):
    """One attempt at a call that people approved."""

    name = "performed"
    question_id: str
    policy: str
    action: str
    attempt: int
    result: str

    def audit(self) -> AuditEntry:
        return super().audit().replace(question_id=self.question_id, policy=self.policy)


class CallPassed(RunEvent):
    """A call that its gate let pass unasked. A back-test counts the cards that it would need."""

    name = "passed"
    action: str
    arguments: JsonObject

    def details(self) -> JsonObject:
        # Nobody was shown these, and the audit is never pruned.
        kept = {
            name: LEFT_OUT if self.run.private or len(encode(value)) > _MOST_KEPT_BYTES else value
            for name, value in self.arguments.items()
        }
        called = {"action": self.action, "fields": for_display(kept)}
        return called | {"chain": self.run.chain, "requesters": self.run.requesters}


class QuestionEvent(AuditedEvent):
    question: Question

    def audit(self) -> AuditEntry:
        entry, question = super().audit(), self.question
        entry.org, entry.root_id, entry.run_id = question.org, question.root_id, question.run_id
        entry.question_id, entry.policy = question.id, question.policy
        if self.by.key:
            entry.data["key"] = self.by.key
        return entry


class QuestionAsked(QuestionEvent):
    name = "asked"
    approvers: list[str]
    kind: str
    """Of the run that asks."""

    def details(self) -> JsonObject:
        """Exactly what people see."""
        question, ask = self.question, self.question.shown
        optional = ("summary", "fields", "options", "urgency", "action")
        return {
            "purpose": ask.purpose,
            "text": ask.text,
            **{key: value for key in optional if (value := getattr(ask, key))},
            "chain": question.chain,
            "requesters": question.requesters,
            "approvers": self.approvers,
        }


class VoteCast(QuestionEvent):
    name = "voted"
    vote: Vote

    def details(self) -> JsonObject:
        vote = self.vote
        seat = None if vote.seat == vote.by.id else vote.seat
        said = {"option": vote.option, "approved": vote.approved, "text": for_display(vote.text)}
        told = {"name": vote.by.name, **said, "on_behalf_of": seat, "level": self.question.level}
        allows = {"allow": vote.allow.to_json()} if vote.allow else {}
        return {key: value for key, value in told.items() if value is not None} | allows


class CommentAdded(QuestionEvent):
    name = "commented"
    comment: Comment

    def details(self) -> JsonObject:
        said = self.comment
        marks = {
            key: value for key in ("by_model", "used", "failed") if (value := getattr(said, key))
        }
        return {"name": said.by.name, "text": said.text, **marks}


class AnswerRefused(QuestionEvent):
    name = "refused"
    why: str


class QuestionEdited(QuestionEvent):
    name = "edited"
    before: JsonObject

    def details(self) -> JsonObject:
        after, editor = self.question.shown, self.question.edits[-1].by.name
        return {"name": editor, "before": self.before, "after": after.fields, "text": after.text}


class QuestionSettled(QuestionEvent):
    name = "settled"

    def details(self) -> JsonObject:
        decision = self.question.decision
        assert decision
        text = for_display(decision.text)
        told = {"approved": decision.approved, "option": decision.option, "text": text}
        data = {"data": for_display(decision.data)} if decision.data else {}
        return {**told, "by": [person.to_json() for person in decision.by], **data}


class QuestionExpired(QuestionEvent):
    name = "expired"


class QuestionWithdrawn(QuestionEvent):
    name = "withdrawn"
    why: str


class QuestionEscalated(QuestionEvent):
    name = "escalated"
    stage: int
    to: list[str]


class LevelReached(QuestionEvent):
    name = "level"
    approvers: list[str]

    def details(self) -> JsonObject:
        passed = [each.level for each in self.question.passed]
        return {"level": self.question.level, "approvers": self.approvers, "passed": passed}


class ApproversLookedUp(QuestionEvent):
    name = "looked_up"
    found: list[str]

    def details(self) -> JsonObject:
        question = self.question
        return {"level": question.level, "found": self.found, "fault": question.lookup_fault}


class QuestionUnreachable(QuestionEvent):
    name = "unreachable"
    may_answer: int
    quorum: int


class PeopleReminded(QuestionEvent):
    name = "reminded"
    to: list[str]


class VotesRecounted(QuestionEvent):
    name = "recounted"
    quorum: int


class WorkReported(QuestionEvent):
    name = "reported"
    ok: bool
    text: str


class WentAway(AuditedEvent):
    name = "away"
    cover: str
    until: str


class CameBack(AuditedEvent):
    name = "back"


class Registered(AuditedEvent):
    name = "registered"
    what: JsonObject
    """The name of the action or definition under its type, and its version."""

    def details(self) -> JsonObject:
        return self.what


class Unregistered(Registered):
    name = "unregistered"


class Restored(AuditedEvent):
    """The database went back to a backup. This counts what was unfinished, and so is in doubt."""

    name = "restored"
    runs: int
    questions: int
    grants: int
