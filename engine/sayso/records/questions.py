"""A question and its answers, as they are stored."""

from typing import Literal

from sayso.base.masking import for_display
from sayso.base.records import Record
from sayso.base.values import JsonObject
from sayso.records.comments import Comment
from sayso.records.effects import Ask, Decision, Person
from sayso.records.runs import Caller
from sayso.records.terms import Terms

OPERATORS = "operators"
"""Stands for whoever they are when someone answers."""

RESTORED = "sayso was restored from a backup, so this may have been answered and acted on."

_VERDICTS = {"approve": True, "yes": True, "deny": False, "reject": False, "no": False}


def verdict(option: str | None) -> bool | None:
    return _VERDICTS.get((option or "").strip().casefold())


class Answer(Record):
    question_id: str
    caller: Caller
    revision: int | None = None
    """The revision that the person was looking at. It is required after an edit."""
    option: str | None = None
    approved: bool | None = None
    """For callers that know yes from no, but not the question's own words for them."""
    text: str | None = None
    data: JsonObject | None = None
    confirmed: bool = False
    """The person was asked whether they are sure, which a policy can demand."""
    allow: JsonObject | None = None
    """With an approval: the further calls that need none."""
    key: str | None = None
    """Makes a retried answer harmless."""


class Vote(Record):
    by: Person
    seat: str
    """Whose voice it is: the voter's own id, or that of the person they cover for."""
    option: str | None
    approved: bool | None
    text: str | None
    at: float
    allow: Terms | None = None


class Edit(Record):
    by: Person
    changes: JsonObject
    before: JsonObject
    """What the changed fields were."""
    at: float


class Summons(Record):
    """People who are still to be told about a question. Finding them can fail, and is retried."""

    why: Literal["asked", "escalated", "reminder"]
    names: list[str]
    round: int


class Passed(Record):
    """A level that has approved, with what it takes to check that its votes still count."""

    level: str
    votes: list[Vote]
    stage: int
    looked_up: list[str] | None
    lookups_key: str | None


class Question(Record, kw_only=True):
    id: str
    org: str
    run_id: str
    root_id: str
    effect_id: str
    version: str
    chain: list[str]
    requesters: list[str]
    channel: str | None
    """Where its card is."""
    run_channel: str | None
    """Where its run is, if that is somewhere else."""
    policy: str
    ask: Ask
    status: Literal["open", "settled", "expired", "cancelled"] = "open"
    revision: int = 0
    edited_in: int = 0
    """An answer to an earlier revision was given to other arguments, and does not count."""
    edits: list[Edit] = []
    votes: list[Vote] = []
    """At its present level."""
    level: str | None = None
    """None under a policy without `levels`."""
    passed: list[Passed] = []
    ahead: list[str] = []
    """The required levels that are still to come."""
    level_at: float | None = None
    """When it last came to another level."""
    level_round: int = 0
    """Tells this level's cards from those that the same people were sent earlier."""
    looked_up: list[str] | None = None
    """Whom the level's lookups found. With a `lookup_fault`, `OPERATORS` is among them."""
    lookups_key: str | None = None
    lookup_fault: str | None = None
    comments: list[Comment] = []
    decision: Decision | None = None
    grant: str | None = None
    """The grant that was given with its approval, or that answered it."""
    note: str | None = None
    """Why it was withdrawn, or how the approved work ended."""
    work_failed: bool = False
    stage: int = 0
    """How many escalation stages have passed. From the first, the question is stale."""
    chased_at: float
    summons: list[Summons] = []
    unreachable: bool = False
    """Too few people may answer for it to be approved."""
    due: float | None = None
    asked_at: float
    moved_at: float | None = None
    """When an edit last moved it to another policy."""
    closed_at: float | None = None
    restored_at: float | None = None
    """When its run was restored from a backup."""

    def doubt(self, restored_at: float) -> None:
        """Only an answer counts that is given to the question with its warning."""
        self.restored_at, self.votes, self.passed = restored_at, [], []
        # Cards from after the backup are still in Slack, at revisions that nobody here knows.
        self.revision = self.edited_in = max(self.revision + 1, int(restored_at // 60))

    @property
    def under_policy_since(self) -> float:
        return self.moved_at or self.asked_at

    def move_to(self, policy: str, now: float) -> None:
        """The new policy's time starts now, and the old one's escalations give nobody a voice."""
        self.policy, self.moved_at, self.chased_at = policy, now, now
        self.stage, self.summons = 0, []
        self.level, self.level_at, self.ahead = None, None, []

    @property
    def at_level_since(self) -> float:
        return self.level_at or self.under_policy_since

    def enter(self, level: str | None, now: float) -> None:
        """A level starts with no votes, and with clocks of its own."""
        self.level, self.level_at, self.chased_at = level, now, now
        self.votes, self.stage, self.summons, self.unreachable = [], 0, [], False
        self.level_round = self.revision + 1
        self.forget_lookups()

    def forget_lookups(self) -> None:
        self.looked_up = self.lookups_key = self.lookup_fault = None

    @property
    def earlier_votes(self) -> list[Vote]:
        """Those of the levels that have approved."""
        return [vote for each in self.passed for vote in each.votes]

    def counted_at(self, who: str) -> str | None:
        """The earlier level at which someone voted, in person or through cover."""
        for each in self.passed:
            if any(who in (vote.by.id, vote.seat) for vote in each.votes):
                return each.level
        return None

    @property
    def stale(self) -> bool:
        return self.status == "open" and self.stage > 0

    @property
    def changes(self) -> JsonObject | None:
        """All edits together. The run applies them to its own, unmasked, arguments."""
        return {key: value for edit in self.edits for key, value in edit.changes.items()} or None

    @property
    def shown(self) -> Ask:
        """What people see: the same, less anything that looks like a secret."""
        ask = self.ask.masked(for_display)
        return ask.replace(text=f"{RESTORED} {ask.text}") if self.restored_at else ask
