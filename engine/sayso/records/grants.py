"""A grant: people's say-so for further calls like the one that they approved."""

from sayso.base.records import Record
from sayso.base.values import JsonObject
from sayso.records.events import AuditedEvent
from sayso.records.notices import AuditEntry
from sayso.records.questions import Question
from sayso.records.runs import Run
from sayso.records.terms import Terms


class Grant(Record, kw_only=True):
    id: str
    org: str
    scope: str
    """A hash of all that a later call must share with the first, apart from its arguments."""
    fixed: str
    """A hash of the arguments that its terms do not free."""
    action: str
    action_version: str
    """A hash of what the configuration said of the action."""
    holder: str
    """Whose calls it covers, in words."""
    terms: Terms
    question: Question
    """As it was settled. A copy, since its run may be pruned first."""
    until: float
    revision: int = 0
    used: int = 0
    spent: dict[str, str] = {}
    """For each argument with a total, the sum so far, as a decimal."""
    latest_runs: list[str] = []
    ended: str | None = None
    """Why."""

    @property
    def givers(self) -> list[str]:
        decision = self.question.decision
        return [person.id for person in decision.by] if decision else []

    def is_live(self, now: float) -> bool:
        return self.ended is None and now < self.until


class GrantEvent(AuditedEvent):
    grant: Grant

    def audit(self) -> AuditEntry:
        entry, question = super().audit(), self.grant.question
        entry.org, entry.root_id, entry.run_id = question.org, question.root_id, question.run_id
        entry.question_id, entry.policy = question.id, question.policy
        return entry

    def details(self) -> JsonObject:
        return super().details() | {"grant": self.grant.id, "action": self.grant.action}


class GrantGiven(GrantEvent):
    name = "granted"
    allows: str

    def details(self) -> JsonObject:
        return super().details() | {"terms": self.grant.terms.to_json(), "by": self.grant.givers}


class GrantUsed(GrantEvent):
    """Its entry belongs to the run that used it, and names the question that gave it."""

    name = "grant_used"
    run: Run
    fields: JsonObject

    def audit(self) -> AuditEntry:
        return super().audit().replace(root_id=self.run.root_id, run_id=self.run.id)

    def details(self) -> JsonObject:
        return super().details() | {"use": self.grant.used, "by": self.grant.givers}


class GrantEnded(GrantEvent):
    name = "grant_ended"
    why: str
