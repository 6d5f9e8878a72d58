"""A line of a run's trace, and the lines for journal entries that several kinds write."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from sayso.base.masking import for_display
from sayso.base.values import Json, JsonObject, as_text
from sayso.records.runs import Entry

LineType: TypeAlias = Literal[
    "started", "thought", "call", "result", "failure", "asked", "answer", "note", "ended"
]


@dataclass(frozen=True)
class Line:
    at: float
    type: LineType
    label: str
    text: str = ""
    depth: int = 0
    seq: int | None = None
    """Of the entry that it tells, if that holds a value."""


Told: TypeAlias = Callable[[Json], bool]
"""Whether a value is a child's answer, which that child's own lines tell."""


def shown(value: Json) -> str:
    return as_text(for_display(value))


def note(entry: Entry, label: str, text: Json = "") -> Line:
    label = label[:1].upper() + label[1:]
    return Line(entry.at, "note", label, shown(text).rstrip("\n"), seq=entry.seq)


def step_line(entry: Entry, told: Told) -> Line:
    return _outcome_line(entry, f"{entry.data['label'].capitalize()}: {entry.data['type']}", told)


def call_line(entry: Entry, call: JsonObject) -> Line:
    return Line(entry.at, "call", f"Call {call['name']}", shown(call["arguments"] or {}))


def observation_lines(
    entries: Sequence[Entry], told: Told, quiet: Sequence[str] = ()
) -> Iterator[tuple[int, Line]]:
    """How each of a model's calls ended, by `seq`. Of the `quiet` tools, only the failures."""
    turns = {entry.seq: entry.data for entry in entries if entry.type == "turn"}
    for entry in entries:
        data = entry.data
        if entry.type.endswith("observation") and data["turn"] in turns and "cut" not in data:
            name = turns[data["turn"]]["calls"][data["index"]]["name"]
            if data["status"] != "ok" or name not in quiet:
                yield entry.seq, _outcome_line(entry, name, told)


def _outcome_line(entry: Entry, label: str, told: Told) -> Line:
    status, value = entry.data["status"], entry.data.get("value")
    if status != "ok":
        error = entry.data.get("error", "")
        return Line(entry.at, "failure", f"{label} {status}", error, seq=entry.seq)
    text = "done" if value is None or told(value) else shown(value)
    return Line(entry.at, "result", label, text, seq=entry.seq)


def arguments_of(entry: Entry, by_seq: Mapping[int, Entry]) -> Json:
    """Those that were used, if the entry tells how a call ended."""
    data = entry.data
    if "edited" in data:
        return data["edited"]
    if entry.type.endswith("observation"):
        return by_seq[data["turn"]].data["calls"][data["index"]]["arguments"]
    return data.get("work", {}).get("arguments")
