"""What calls took, and what those of a model cost."""

from typing import Literal, TypeAlias

from sayso.base.records import Record
from sayso.records.events import Event
from sayso.records.runs import Run

UsageBy: TypeAlias = Literal["workflow", "model", "requester", "day"]


class ModelCall(Record, kw_only=True):
    """One request that a provider may charge for."""

    id: str
    at: float
    """When it was sent."""
    model: str | None
    """As it was asked for, or else as the server named it."""
    answered_by: str | None = None
    provider: str | None = None
    replied: bool = False
    seconds: float = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    """Those of the input that the provider had in its cache."""
    output_tokens: int = 0
    cost: float | None = None
    """In US dollars. None if the price or the tokens are unknown."""


class ModelCalled(Event):
    run: Run
    call: ModelCall


class ActionCalled(Event):
    """One attempt came back."""

    run: Run
    action: str
    effect_id: str
    attempt: int
    seconds: float
    result: str
    """Its outcome's status, or its trouble."""
