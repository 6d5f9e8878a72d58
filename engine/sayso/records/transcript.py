"""A conversation with a model, in no provider's format. It is a view of a run's journal."""

from collections.abc import Iterable
from typing import Literal

from sayso.base.errors import Invalid
from sayso.base.records import Record
from sayso.base.values import JsonObject, as_text
from sayso.records.effects import Decision
from sayso.records.runs import Entry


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

    def whole_text(self) -> str:
        if self.finish == "refused":
            raise Invalid(f"The model refused: {self.text or 'it gave no reason.'}")
        if self.finish == "cut_off":
            raise Invalid("The model's reply was cut off. Raise max_tokens.")
        return self.text


class Message(Record):
    role: Literal["system", "user", "assistant", "tool"]
    text: str
    calls: list[ToolCall] = []
    call_id: str | None = None
    extra: JsonObject = {}


def messages(entries: Iterable[Entry]) -> list[Message]:
    """Each turn is followed directly by one result for each of its calls, in their order."""
    entries = list(entries)
    observed = {
        (entry.data["turn"], entry.data["index"]): entry.data
        for entry in entries
        if entry.type == "observation"
    }
    transcript = []
    for entry in entries:
        if entry.type == "prompt":
            transcript.append(Message(role=entry.data["role"], text=entry.data["text"]))
        elif entry.type == "turn":
            transcript.append(turn := _turn(entry.data))
            for index, call in enumerate(turn.calls):
                text = _observation(observed[entry.seq, index])
                transcript.append(Message(role="tool", text=text, call_id=call.id))
    return transcript


def _turn(data: JsonObject) -> Message:
    # Malformed arguments are replayed as {}, because some servers answer them with a 500.
    calls = [
        ToolCall(id=call["id"], name=call["name"], arguments=as_text(call["arguments"] or {}))
        for call in data["calls"]
    ]
    return Message(role="assistant", text=data["text"], calls=calls, extra=data.get("extra", {}))


def _observation(data: JsonObject) -> str:
    value = data.get("value")
    if data["status"] != "ok":
        value = {"status": data["status"], "error": data.get("error")}
    text = as_text(value)
    if "edited" in data:
        edit = f"An approver changed the arguments to {as_text(data['edited'])}."
        return f"{edit} The result is for those:\n{text}"
    return text


def tell(decision: Decision) -> JsonObject:
    """A person's answer, as a model reads it."""
    return {
        "human_input": decision.text or decision.option,
        "option": decision.option,
        "approved": decision.approved,
        "answered_by": [person.name for person in decision.by],
    }
