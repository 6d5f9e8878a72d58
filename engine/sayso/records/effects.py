"""What a run can need from outside, and how each need ends."""

from collections.abc import Callable
from functools import reduce
from operator import getitem
from typing import Literal, Self, TypeAlias

from sayso.base.records import Record
from sayso.base.sizes import size_of
from sayso.base.values import Json, JsonObject, fingerprint, with_changes
from sayso.records.spending import Budget

_MOST_ARGUMENTS, _MOST_ARGUMENT_BYTES = 50, 1_000


class Person(Record):
    id: str
    name: str
    email: str | None = None


Purpose: TypeAlias = Literal["approval", "form", "pause", "gate", "unknown_outcome", "cost"]


class Decision(Record, kw_only=True):
    """How a question was settled."""

    question_id: str
    run_id: str
    question: str
    approved: bool | None
    """True for Approve or Yes, false for Deny, Reject or No, and null for anything else."""
    purpose: Purpose
    declined: bool
    """Denied, or answered in words where those decline."""
    option: str | None = None
    text: str | None = None
    data: JsonObject | None = None
    by: list[Person]
    at: float

    @property
    def names(self) -> str:
        return " and ".join(person.name for person in self.by)

    def with_reason(self, sentence: str) -> str:
        return f"{sentence} Their reason: {self.text}" if self.text else sentence


class Tool(Record, omit_defaults=True):
    """Something that a step or a model can call by name."""

    name: str
    description: str
    parameters: JsonObject
    read_only: bool = False
    """It is known to change nothing."""

    def offer(self) -> JsonObject:
        """What a model is told of it."""
        return {"name": self.name, "description": self.description, "parameters": self.parameters}


class SecretSlot(Record):
    """Where a secret belongs in a call's arguments: text and secret keys, alternating."""

    at: list[str | int]
    parts: list[str]

    def text(self, arguments: Json) -> Json:
        """What stands in its place, if an edit has left that place."""
        try:
            return reduce(getitem, self.at, arguments)
        except (LookupError, TypeError):
            return None


class Remains(Record, kw_only=True, omit_defaults=True):
    """What a retry has to know of a call or a child that ended badly."""

    child: str | None = None
    call: str | None = None
    """A fingerprint of the action and its final arguments."""
    proposed: str | None = None
    """If approvers edited it, the fingerprint that it had before."""
    edited: JsonObject | None = None
    doubt: str | None = None
    """Its error, if it may have taken effect all the same."""
    key: str | None = None
    """The idempotency key of a call in doubt."""
    policy: str | None = None
    """Whose people to ask about a call that is in doubt, or was edited."""
    slot: str | None = None
    approved_under: list[str] = []
    approvals: list[Decision] = []
    holds_until: float = 0
    """Set by the retry, which has kept only the approvals that still count."""


class CallAction(Record, tag="action", kw_only=True, omit_defaults=True):
    action: str
    arguments: JsonObject
    secrets: list[SecretSlot] = []
    approval: str | None = None
    """A policy that the caller demands, on top of the action's own gate."""
    thought: str = ""
    """Why a model wants the call."""
    warning: str = ""
    """What sayso itself has to tell approvers, before the question."""
    editable: bool = True
    expire_after: float | None = None
    """Seconds after which its caller no longer waits for an approval."""
    by_model: bool = False
    step: int | None = None
    earlier: Remains | None = None
    """Of the same step's call, in the run that this one retries."""

    @property
    def fingerprint(self) -> str:
        return fingerprint([self.action, self.arguments], as_written=True)

    @property
    def earlier_key(self) -> str | None:
        """A server that has seen a call in doubt must be able to tell that this is the same."""
        earlier = self.earlier
        return earlier.key if earlier and earlier.call == self.fingerprint else None

    def edited(self, changes: JsonObject) -> JsonObject:
        return with_changes(self.arguments, changes)


class CallModel(Record, tag="model", kw_only=True, omit_defaults=True):
    """The messages are the run's transcript, read from its journal when the call is made."""

    model: str | None
    tools: list[str | Tool]
    """By name, where the run's catalog or the built-ins have it. Otherwise whole."""
    seconds: float | None = None
    system: str | None = None
    """Instructions for this turn only."""
    must_call: bool = False
    prompt: str | None = None
    """Sent alone, in place of the transcript."""
    temperature: float | None = None
    max_tokens: int | None = None
    budget: Budget | None = None
    """If the run is past it, the model is not called, and the value has the run's `spending`."""


class Callback(Record):
    url: str
    key: str
    """The API key that asked, whose hash signs the call."""


class Ask(Record, tag="ask", kw_only=True, omit_defaults=True):
    purpose: Purpose
    text: str
    summary: str = ""
    by_model: bool = False
    """A model wrote the summary and, for a pause, the question."""
    fields: JsonObject = {}
    options: list[str] = []
    words: bool = True
    """Whether a reply in words will do, without an option."""
    form: JsonObject | None = None
    """JSON Schema of the data that an answer carries."""
    free_data: bool = False
    """An answer may carry data although there is no form."""
    callback: Callback | None = None
    policy: str | None = None
    urgency: Literal["low", "medium", "high"] | None = None
    expire_after: float | None = None
    remind_after: list[float] = []
    action: str | None = None
    step: int | None = None

    @property
    def editable(self) -> bool:
        """With options, a form is for changing the fields before choosing one."""
        return self.form is not None and bool(self.options)

    @property
    def words_decline(self) -> bool:
        """What waits on an approval cannot wait for another answer, as an agent can."""
        return self.purpose in ("approval", "gate")

    def masked(self, mask: Callable[[Json], Json]) -> Self:
        return self.replace(
            text=mask(self.text),
            summary=self.summary and mask(self.summary),
            fields=mask(self.fields),
            options=mask(self.options),
        )


class Resumption(Record, kw_only=True, omit_defaults=True):
    """Where a run begins that retries another."""

    input: JsonObject
    state: JsonObject
    entries: list[tuple[str, JsonObject]]
    """The type and data of each journal entry after the first."""
    decided: list[int] = []
    asks: list[Ask] = []
    """Earlier approvals that no longer hold. Nothing runs until each is given again."""


class StartChild(Record, tag="child", kw_only=True, omit_defaults=True):
    definition: str
    input: JsonObject
    wait: bool = True
    resumes: Resumption | None = None


class Wait(Record, tag="wait", kw_only=True, omit_defaults=True):
    until: float
    since: float | None = None
    """Set where a definition asks for the wait, so that a timeline can draw it."""


class Listen(Record, tag="listen", kw_only=True, omit_defaults=True):
    """A wait during which the run is paused for its partner. Their message does not end it."""

    until: float
    offer: int | None = None
    """The journal entry of the message whose buttons are live."""


class Place(Record):
    """Where a question's comments are shown."""

    address: str
    under_card: bool
    """False where the question has no card of its own, so that a comment has to name it."""


class Explain(Record, tag="explain", kw_only=True, omit_defaults=True):
    """An agent's answer to a comment on its open question. The engine asks for it, and no kind."""

    question_id: str
    model: str | None
    tools: list[str]
    """Of these, it is offered those that are ungated and safe to repeat."""
    comment: int = 0
    """Which of the question's comments it answers."""
    places: list[Place] = []


Request: TypeAlias = CallAction | CallModel | Ask | StartChild | Wait | Listen | Explain
OutcomeStatus: TypeAlias = Literal["ok", "failed", "denied", "expired", "cancelled"]


class Verdicts(Record, kw_only=True, omit_defaults=True):
    """What people said on the way."""

    decisions: list[Decision] = []
    withheld: bool = False
    """Something was asked for, and neither approved nor plainly declined."""


class Work(Record, kw_only=True, omit_defaults=True):
    """What a timeline shows of a call or a wait. No run reads it."""

    seconds: float = 0
    waited: float = 0
    arguments: JsonObject = {}

    @staticmethod
    def brief(arguments: JsonObject) -> JsonObject:
        """A large value is in the journal already, as the result or the input that it came from."""
        if len(arguments) > _MOST_ARGUMENTS:
            return {"…": f"[{len(arguments):,} arguments, not kept]"}
        sizes = {name: size_of(value) for name, value in arguments.items()}
        return {
            name: arguments[name] if size <= _MOST_ARGUMENT_BYTES else f"[{size:,} bytes, not kept]"
            for name, size in sizes.items()
        }


class Outcome(Verdicts, kw_only=True):
    """How an effect ended."""

    status: OutcomeStatus
    value: Json = None
    error: str | None = None
    attempted: bool = True
    """False for a call that was never made."""
    fell_short: bool = False
    """It is a child that reached its end, but went on without some of its work."""
    edited: JsonObject | None = None
    """The arguments that were used, if an approver changed them."""
    seconds: float = 0
    """Time spent working. Waiting for people, or for a retry, is left out."""
    work: Work | None = None
    remains: Remains | None = None
    kept: bool = False
    """It ended so in an earlier run, which this one retries."""
