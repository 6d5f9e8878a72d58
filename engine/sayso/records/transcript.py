"""A conversation with a model, in no provider's format."""

from typing import Literal

from sayso.base.errors import Invalid
from sayso.base.records import Record
from sayso.base.values import JsonObject
from sayso.records.effects import Decision


class ToolCall(Record):
    id: str
    name: str
    arguments: str
    """As the model wrote them, which need not be JSON."""


class Reply(Record):
    text: str = ""
    calls: list[ToolCall] = []
    finish: Literal["whole", "cut_off", "refused"] = "whole"
    extra: JsonObject = {}
    """What the provider wants sent back with this reply, such as encrypted reasoning."""
    room: int | None = None
    """The size to which the history was held, once it had been too long for the model."""

    @property
    def refusal(self) -> str | None:
        if self.finish != "refused":
            return None
        return f"The model refused: {self.text or 'it gave no reason.'}"

    def whole_text(self) -> str:
        if self.refusal:
            raise Invalid(self.refusal)
        if self.finish == "cut_off":
            raise Invalid("The model's reply was cut off. Raise max_tokens.")
        if not self.text.strip():
            raise Invalid("The model's reply held no answer.")
        return self.text


class Message(Record):
    role: Literal["system", "user", "assistant", "tool"]
    text: str
    calls: list[ToolCall] = []
    call_id: str | None = None
    extra: JsonObject = {}


def tell(decision: Decision) -> JsonObject:
    """A person's answer, as a model reads it."""
    return {
        "human_input": decision.text or decision.option,
        "option": decision.option,
        "approved": decision.approved,
        "answered_by": [person.name for person in decision.by],
    }
