"""A run's journal as the messages that a model is sent, shortened where they must be."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from sayso.base.values import JsonObject, as_text, loads, shorten
from sayso.records.effects import Decision
from sayso.records.runs import Entry
from sayso.records.transcript import Message, ToolCall, tell

ENTRY_TYPES = ("prompt", "turn", "observation")
_BEGINNING = 200
"""How much of an old text is kept, for as long as there is room."""


def known_room(entries: Sequence[Entry]) -> int | None:
    """The size to which the latest turn's history was held, if it has ever been too long."""
    return next((each.data.get("room") for each in reversed(entries) if each.type == "turn"), None)


def size(history: Iterable[Message]) -> int:
    """In characters, since only the server can count tokens."""
    return sum(
        len(each.text) + len(as_text(each.extra)) + sum(len(call.arguments) for call in each.calls)
        for each in history
    )


def messages(entries: Sequence[Entry], room: int | None = None) -> list[Message]:
    """Each turn is followed directly by one result for each of its calls, in their order.

    Nothing that a person said or decided is shortened, so the size may stay above `room`.
    """
    observed = {
        (entry.data["turn"], entry.data["index"]): entry.data
        for entry in entries
        if entry.type == "observation"
    }
    history: list[Message] = []
    turns: list[_Turn] = []
    ids: set[str] = set()
    after_empty_turn = False
    for entry in entries:
        data = entry.data
        if entry.type == "prompt":
            # Some chat templates refuse two messages in a row from the user.
            if after_empty_turn and history and history[-1].role == data["role"]:
                history[-1].text += f"\n\n{data['text']}"
            else:
                history.append(Message(role=data["role"], text=data["text"]))
            after_empty_turn = False
        elif entry.type == "turn":
            # Servers refuse a message with nothing in it.
            after_empty_turn = not (data["text"].strip() or data["calls"])
            if not after_empty_turn:
                turns.append(turn := _turn(entry, observed, ids))
                history += [turn.message, *(each.message for each in turn.results)]
    if room is not None:
        _fit(turns, size(history) - room)
    return history


@dataclass(frozen=True)
class _Result:
    message: Message
    data: JsonObject

    def shorten(self, length: int) -> None:
        if self.data["status"] in ("ok", "failed"):
            self.message.text = min(self.message.text, _result(self.data, length), key=len)


@dataclass(frozen=True)
class _Turn:
    message: Message
    results: list[_Result]

    def shorten(self, length: int) -> None:
        """A call that people decided on stays whole, since it is what their answer means."""
        message, length = self.message, max(length, _BEGINNING)
        if message.calls:  # Otherwise it may be a question, which a person then answered.
            message.text = shorten(message.text, length)
        message.extra = {
            key: shorten(value, length) if isinstance(value, str) else value
            for key, value in message.extra.items()
            if key not in ("reasoning", "phases")
        }
        for call, result in zip(message.calls, self.results, strict=True):
            if result.data["status"] in ("ok", "failed") and not result.data.get("decisions"):
                brief = {
                    key: shorten(text, length) if len(text := as_text(value)) > length else value
                    for key, value in loads(call.arguments).items()
                }
                call.arguments = min(call.arguments, as_text(brief), key=len)


def _fit(turns: list[_Turn], excess: int) -> None:
    for part, least in _least_needed_first(turns):
        if excess <= 0:
            return
        before = size([part.message])
        # With a margin for the note that says so.
        part.shorten(max(least, len(part.message.text) - excess - 2 * _BEGINNING))
        excess -= before - size([part.message])


def _least_needed_first(turns: list[_Turn]) -> Iterator[tuple[_Turn | _Result, int]]:
    old = [result for turn in turns[:-1] for result in turn.results]
    yield from ((result, _BEGINNING) for result in old)
    yield from ((turn, _BEGINNING) for turn in turns[:-1])
    yield from ((result, 0) for result in old)
    yield from ((result, _BEGINNING) for turn in turns[-1:] for result in turn.results)


def _turn(entry: Entry, observed: dict[tuple[int, int], JsonObject], ids: set[str]) -> _Turn:
    data, calls, results = entry.data, [], []
    for index, call in enumerate(data["calls"]):
        # Some servers number each turn's calls afresh, and yet refuse an id that comes twice.
        call_id = f"sayso_again_{entry.seq}_{index}" if call["id"] in ids else call["id"]
        ids.add(call_id)
        # Malformed arguments are replayed as {}, because some servers answer them with a 500.
        arguments = as_text(call["arguments"] or {})
        calls.append(ToolCall(id=call_id, name=call["name"], arguments=arguments))
        seen = observed[entry.seq, index]
        results.append(_Result(Message(role="tool", text=_result(seen), call_id=call_id), seen))
    said = Message(role="assistant", text=data["text"], calls=calls, extra=data.get("extra", {}))
    return _Turn(said, results)


def _result(data: JsonObject, length: int | None = None) -> str:
    value = data.get("value")
    if data["status"] != "ok":
        value = {"status": data["status"], "error": data.get("error")}
    text = as_text(value)
    if length is not None:
        text = f"{text[:length]}\n[Shortened to fit your context. Status: {data['status']}.]"
        # The part that was cut may have held them, as the result of a child does.
        for each in data.get("decisions", []):
            decision = Decision.from_json(each)
            told = {"question": decision.question, **tell(decision), "data": decision.data}
            text += f"\nPeople decided: {as_text(told)}"
    if "edited" in data:
        edit = f"An approver changed the arguments to {as_text(data['edited'])}."
        return f"{edit} The result is for those:\n{text}"
    return text
