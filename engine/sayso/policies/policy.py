"""Who may answer a question, and how they are chased."""

import itertools
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    GetJsonSchemaHandler,
    PlainValidator,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    model_validator,
)

from sayso.base.principals import CHANNEL, REQUESTER, Channel, Principal, is_key, is_user
from sayso.base.specs import BLANK, Duration, Mistake, Name, Spec
from sayso.base.values import Json, JsonObject, fingerprint
from sayso.language.conditions import Condition
from sayso.language.templates import Template
from sayso.policies.hours import WorkingHours

DEFAULT_POLICY = "default"


class Stage(Spec):
    after: Duration
    """Counted from when the question was asked, or came to its level."""
    to: list[Principal] | None = None
    """The operators, unless it is written."""


class Lookup(Spec):
    """An ungated action that says who approves."""

    lookup: Name
    arguments: Template = Field(default_factory=lambda: Template({}), alias="with")

    @model_validator(mode="after")
    def _arguments_must_have_names(self) -> Self:
        if not isinstance(self.arguments.source, dict):
            raise Mistake("should be a mapping of the action's parameters to values.", "with")
        return self


_PRINCIPAL = TypeAdapter[str](Principal)


def _read_approver(written: Json) -> str | Lookup:
    """A plain union would report each mistake once for each of its members."""
    if isinstance(written, dict):
        return Lookup.model_validate(written)
    return _PRINCIPAL.validate_python(written)


Approver = Annotated[
    str | Lookup, PlainValidator(_read_approver, json_schema_input_type=str | Lookup)
]


def last_resort(operators: list[str]) -> list[str]:
    """Who answers when a policy cannot say."""
    return operators or ["key:cli"]


def inherit(default: JsonObject, own: JsonObject) -> JsonObject:
    """`approvers` and `levels` both say who decides, so either takes the place of both."""
    replaced = {"approvers", "levels"} if own.keys() & {"approvers", "levels"} else set()
    return {key: value for key, value in default.items() if key not in replaced} | own


class Ceilings(Spec):
    """The most that approvers may allow ahead."""

    seconds: Duration = Field(alias="for")
    uses: PositiveInt


class Policy(Spec):
    inherits = True

    listed: list[Approver] = Field([], alias="approvers", min_length=1)
    levels: list["Level"] = Field([], min_length=1, max_length=10)
    """In order, in place of `approvers`. Each takes the keys that it leaves out from here."""
    exclude: list[Principal] = []
    self_approval: bool = False
    quorum: PositiveInt = 1
    confirm: bool = False
    reason: Literal["optional", "on_deny", "always"] = "optional"
    channel: Channel | None = None
    direct: bool = False
    """Send each approver the card in a direct message, and post it in no channel."""
    remind_every: Duration | None = Field(None, ge=60)
    escalate: list[Stage] = Field(default_factory=lambda: [Stage.model_validate({"after": "24h"})])
    expire_after: Duration | None = None
    grants: Ceilings | None = None
    working_hours: WorkingHours | None = None
    urgency: dict[Literal["low", "medium", "high"], PositiveFloat] = {}
    """How many times faster reminders and escalation come, at each urgency."""

    @model_validator(mode="after")
    def _stages_must_be_in_order(self) -> Self:
        for index, (earlier, later) in enumerate(itertools.pairwise(self.escalate), 1):
            if later.after <= earlier.after:
                message = "must be longer than the stage before: each counts from the question."
                raise Mistake(message, "escalate", index, "after")
        return self

    @model_validator(mode="after")
    def _must_say_who_decides(self) -> Self:
        if not (self.listed or self.levels):
            raise Mistake("'approvers' is required.")
        if self.listed and self.levels:
            raise Mistake("cannot stand beside `levels`. Move them into a level.", "approvers")
        if self.levels and self.levels[0].when:
            fix = "so that no question passes with nobody asked. Put it in the action's gate."
            raise Mistake(f"The first level must have no `when`, {fix}", "levels", 0, "when")
        names = [each.name for each in self.levels]
        for index, name in enumerate(names):
            if name in names[:index]:
                raise Mistake("is an earlier level's too. Choose another.", "levels", index, "name")
        return self

    @classmethod
    def describe(cls, schema: JsonObject, handler: GetJsonSchemaHandler) -> None:
        super().describe(schema, handler)
        schema["required"] = []  # All but the default policy inherit their approvers.

    @cached_property
    def every_level(self) -> list["Level"]:
        """With what each takes from the policy. Without `levels`, one that has no name."""
        shared = {key: getattr(self, key) for key in Policy.model_fields if key != "levels"}
        made = []
        for written in self.levels or [Level.model_construct(name=None)]:
            own = {key: getattr(written, key) for key in written.model_fields_set}
            own["exclude"] = [*self.exclude, *written.exclude]
            if any(each.lookups for each in (self, *self.levels)):
                own["grants"] = None  # A grant could outlive what a lookup found.
            made.append(level := Level.model_construct(**shared | own))
            level._policy_expires_after = self.expire_after
        return made

    @cached_property
    def approvers(self) -> list[str]:
        """Those that are written out, and not looked up."""
        return [each for each in self.listed if isinstance(each, str)]

    @cached_property
    def lookups(self) -> list[Lookup]:
        return [each for each in self.listed if isinstance(each, Lookup)]

    @cached_property
    def lookups_key(self) -> str | None:
        """People whom other lookups found have no voice."""
        written = [[each.lookup, each.arguments.source] for each in self.lookups]
        return fingerprint(written)[:16] if written else None

    @property
    def lets_requester_answer(self) -> bool:
        return self.self_approval or REQUESTER in self.approvers

    @cached_property
    def named_outright(self) -> frozenset[str]:
        """The approvers that need no looking up."""
        return frozenset(name for name in self.approvers if is_user(name) or is_key(name))

    @cached_property
    def lets_channel_answer(self) -> bool:
        return CHANNEL in (*self.approvers, *self.escalated_to(slice(None), []))

    def escalated_to(self, stages: slice, operators: list[str]) -> list[str]:
        lists = (operators if each.to is None else each.to for each in self.escalate[stages])
        return list(dict.fromkeys(itertools.chain.from_iterable(lists)))


class Level(Policy):
    """The rules that a question is under at one time."""

    name: Annotated[str, Field(min_length=1, max_length=60)] | None
    when: Condition | None = None
    _policy_expires_after: float | None = None

    @model_validator(mode="after")
    def _must_be_one_named_level(self) -> Self:
        if self.levels:
            raise Mistake("A level has no levels of its own. List them all in one row.", "levels")
        for key in ("name", "when"):
            if key in self.model_fields_set and getattr(self, key) is None:
                raise Mistake(BLANK, key)
        return self

    @cached_property
    def policy_expires_after(self) -> float | None:
        """How long all the levels have together."""
        return self._policy_expires_after
