"""Who may answer a question, and how they are chased."""

import itertools
from functools import cached_property
from typing import Literal, Self

from pydantic import Field, GetJsonSchemaHandler, PositiveFloat, PositiveInt, model_validator

from sayso.base.principals import CHANNEL, REQUESTER, Channel, Principal, is_key, is_user
from sayso.base.specs import Duration, Mistake, Spec
from sayso.base.values import JsonObject
from sayso.policies.hours import WorkingHours

DEFAULT_POLICY = "default"


class Stage(Spec):
    after: Duration
    """Counted from when the question was asked."""
    to: list[Principal] | None = None
    """The operators, unless it is written."""


class Policy(Spec):
    inherits = True

    approvers: list[Principal] = Field(min_length=1)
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

    @classmethod
    def describe(cls, schema: JsonObject, handler: GetJsonSchemaHandler) -> None:
        super().describe(schema, handler)
        schema["required"] = []  # All but the default policy inherit their approvers.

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
