"""A run and the rows that belong to it."""

from typing import ClassVar, Literal, TypeAlias, get_args

from msgspec import field

from sayso.base.records import Record
from sayso.base.values import Json, JsonObject
from sayso.records.effects import Decision, Explain, Outcome, Person, Request

RETRIED_AS, RETRY_OF = "retried as", "retry of"
"""The scopes of the marks that link a failed run and its retry. Each run's id is a key."""
DEFAULT_ORG = "default"
CHECKPOINT_FORMAT = 1

EndStatus: TypeAlias = Literal[
    "completed", "failed", "condition_not_met", "denied", "expired", "cancelled"
]
RunStatus: TypeAlias = Literal["running", "paused"] | EndStatus
UNFINISHED = ("running", "paused")
STATUSES = (*UNFINISHED, *get_args(EndStatus))


class Caller(Record, omit_defaults=True):
    """Who is acting, and how they reached the engine."""

    who: str
    """A user's id, or `key:NAME`."""
    route: str
    org: str = DEFAULT_ORG
    channel: str | None = None
    thread: str | None = None
    """Where in that channel they wrote, as the sender names it. What they start is shown there."""
    key: str | None = None
    operator: bool = False
    """The route has found that the caller administers sayso: an admin key, or the terminal."""

    @property
    def key_or_user(self) -> str:
        """Whose runs and idempotency keys these are, even where a key acts as a user."""
        return self.key or self.who


class Exchange(Record):
    """What somebody asked for in a thread, and what came of it."""

    by: str
    text: str
    outcome: str
    reply: str


class Origin(Record, omit_defaults=True):
    """Where a run came from. Child runs share their root's."""

    caller: Caller
    requester: Person
    """The person named as `requested_by`, or else the caller."""
    earlier: list[Exchange] = []
    """What it carries on from."""
    restored_at: float | None = None
    """When it was restored from a backup, which does not know how it went on."""

    @property
    def requesters(self) -> list[str]:
        return list(dict.fromkeys([self.requester.id, self.caller.who]))


class Usage(Record, kw_only=True):
    """What a run has used. A root's figures include its children's."""

    effect_count: int = 0
    open_questions: int = 0
    stored_bytes: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def add(self, more: "Usage") -> None:
        self.effect_count += more.effect_count
        self.open_questions += more.open_questions
        self.stored_bytes += more.stored_bytes
        self.input_tokens += more.input_tokens
        self.output_tokens += more.output_tokens


class Run(Usage, kw_only=True):
    inherited: ClassVar[tuple[str, ...]] = (
        "org",
        "version",
        "origin",
        "requester",
        "started_by",
        "channel",
        "root_id",
    )
    """What a child takes from its parent."""

    id: str
    org: str
    kind: str
    name: str
    version: str
    origin: Origin
    requester: str
    started_by: str
    """The caller again, or its key, for listing by."""
    channel: str | None
    root_id: str
    parent_id: str | None = None
    parent_effect: str | None = None
    chain: list[str]
    """The names of the definitions from the root down to this run."""
    cleanup: bool = False
    """Started by a `finally` step, so that cancelling an ancestor leaves it alone."""
    partner: str | None = None
    """Whom it talks with, if it is a dialog."""
    status: RunStatus = "running"
    revision: int = 0
    checkpoint: JsonObject | None = None
    journal_length: int = 0
    parked: str | None = None
    result: Json = None
    error: str | None = None
    created_at: float
    ended_at: float | None = None

    @property
    def private(self) -> bool:
        """It holds what someone wrote in their direct messages, which no channel may read."""
        return self.partner is not None

    def in_public(self, error: str | None) -> str | None:
        """One of its errors as a channel may read it, since an error can repeat what was said."""
        where = f"Its requester and the operators can read why, in the trace of {self.id}."
        return where if error and self.private else error

    @property
    def requesters(self) -> list[str]:
        """Those who may not answer its questions. A dialog acts on what its partner says."""
        return list(dict.fromkeys(filter(None, [*self.origin.requesters, self.partner])))

    @property
    def finished(self) -> bool:
        return self.status not in UNFINISHED


class Entry(Record):
    """One line of a run's journal. It never changes, so a checkpoint can refer to it by `seq`."""

    run_id: str
    seq: int
    at: float
    type: str
    data: JsonObject


QUEUED = -1.0
"""The `due` of a call that is ready, and waits for its turn."""


class Claim(Record):
    """An effect's latest attempt."""

    id: str
    run_id: str
    attempt: int = 0
    process: str | None = None
    """Which one claimed it, and makes it."""

    @property
    def attempt_key(self) -> str:
        return f"{self.id}:{self.attempt}"


class Effect(Claim, kw_only=True):
    """An effect that has not ended. Only its run's transitions write it."""

    request: Request
    status: Literal["awaiting", "ready", "started", "delegated"] = "ready"
    """Awaiting a person; ready once it is due; started in a worker; or delegated to a child."""
    cleanup: bool = False
    withdrawn: bool = False
    due: float | None = None
    failures: int = 0
    odd_failures: int = 0
    """Those of a sort that is not worth as many retries."""
    tried: bool = False
    """Its action has had its trial, which is attempt 0."""
    in_doubt: bool = False
    """An earlier attempt may have taken effect."""
    went_through: bool = False
    """It took effect, but its result cannot be kept."""
    broke_off: bool = False
    """It failed for good, but perhaps after its work was done. So a retry of its run asks first."""
    asked: int = 0
    waits_on: str | None = None
    """The id of its open question, or of its child run."""
    gated: bool = False
    """Its action has a gate, even if that lets this call pass."""
    approved_under: list[str] = []
    proposed: str | None = None
    """If approvers have edited its call, the fingerprint that it had before."""
    granted_in: str | None = None
    """The question whose grant stood in for an approval."""
    slot: str | None = None
    """Its place among the calls that its action's `max_calls` allows."""
    outcome: Outcome = field(default_factory=lambda: Outcome(status="ok"))
    """What is known so far: decisions, time spent, the last error."""

    @property
    def hold_up(self) -> str | None:
        """What is being tried again, and why."""
        retried = self.failures and self.status in ("ready", "started")
        what = getattr(self.request, "action", "the model")
        return f"{what}: {self.outcome.error}" if retried else None


class Started(Record, tag="started"):
    pass


class Returned(Record, tag="returned", kw_only=True, omit_defaults=True):
    """One attempt at a call came back, or a child ended."""

    effect_id: str
    attempt: int
    outcome: Outcome
    trouble: Literal["not_done", "unknown", "interrupted"] | None = None
    """Why a failure may not be final: nothing was done yet, or nobody knows."""
    unsent: bool = False
    """It was interrupted before anything had left."""
    went_through: bool = False
    """It failed only because its result cannot be kept."""
    broke_off: bool = False
    """It failed at an error that its function did not plan for."""
    retry_after: float | None = None
    most_retries: int | None = None
    input_tokens: int = 0
    output_tokens: int = 0


class Closed(Record, tag="closed", kw_only=True, omit_defaults=True):
    """A question was settled, or expired if there is no decision."""

    effect_id: str
    question_id: str
    purpose: str
    policy: str
    decision: Decision | None
    changes: JsonObject | None = None
    """What approvers changed in the fields. Null stands for a field that was removed."""


class Ended(Record, tag="ended", kw_only=True, omit_defaults=True):
    """An effect ended in the very transition that requested or withdrew it."""

    effect_id: str
    outcome: Outcome


class Cancelled(Record, tag="cancelled", kw_only=True, omit_defaults=True):
    by: str


class Heard(Record, tag="heard", kw_only=True, omit_defaults=True):
    """The run's partner said something."""

    text: str
    by: str
    route: str
    clicked: bool = False


class Commented(Record, tag="commented", kw_only=True):
    """Someone has asked the run's agent about one of its open questions."""

    explain: Explain


InboxBody: TypeAlias = Started | Returned | Closed | Ended | Cancelled | Heard | Commented


class InboxEvent(Record):
    """An event waiting in a run's inbox."""

    key: str
    event: InboxBody
