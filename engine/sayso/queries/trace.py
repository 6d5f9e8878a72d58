"""A run's trace: what was thought, called and answered, in order, children included."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from sayso.base.masking import for_display
from sayso.base.values import Json, JsonObject, as_text
from sayso.kinds.agent.builtins import COMPLETE, LOG_PROGRESS, PAUSE
from sayso.kinds.results import agent_answer, is_verdict
from sayso.queries.outcomes import phase_with_result
from sayso.records.notices import AuditEntry
from sayso.records.runs import Entry, Run
from sayso.store.store import Store

LineType: TypeAlias = Literal[
    "started", "thought", "call", "result", "failure", "asked", "answer", "note", "ended"
]
_PLAIN_ENTRIES: dict[str, tuple[LineType, str, str]] = {
    "heard": ("answer", "{by} said", "{text}"),
    "printed": ("note", "Printed", "{text}"),
    "entered": ("note", "Step {step}", ""),
    "skipped": ("note", "{label}: approval skipped", "Its filter was false."),
    "stuck": ("failure", "Stuck", "The agent {how}."),
}
_MOST_CHILDREN = 50
_MOST_ENTRIES = 2_000
_QUESTION_NOTES = {
    "escalated": "The question went stale, and was escalated",
    "expired": "The question expired",
    "withdrawn": "The question was withdrawn",
}


@dataclass(frozen=True)
class Line:
    at: float
    depth: int
    type: LineType
    label: str
    text: str = ""


async def trace(store: Store, run: Run) -> list[Line]:
    """The latest entries of a very long run, and its first children."""
    tree = dict(list((await store.listings.subtree(run)).items())[: _MOST_CHILDREN + 1])
    depths = {each.id: len(each.chain) - len(run.chain) for each in tree.values()}
    told: list[tuple[Run, Line]] = []
    for each in tree.values():
        entries = await store.journal(each.id, last=_MOST_ENTRIES)
        told += ((each, line) for line in _journal_lines(each, entries, depths[each.id]))
    for entry in await store.listings.audit(root_id=run.root_id, limit=_MOST_ENTRIES):
        if entry.run_id in tree:
            asker = tree[entry.run_id]
            told += ((asker, line) for line in _audit_lines(entry, depths[asker.id]))
    for each in reversed(tree.values()):
        if each.ended_at is not None:
            how = each.status.replace("_", " ")
            if each.status == "completed":
                how = str(await phase_with_result(store, each))
            label = f"{each.chain[-1]} {how}"
            ended = Line(each.ended_at, depths[each.id], "ended", label, each.error or "")
            told.append((each, ended))
    lines = _readable(told, run)
    masked = (replace(x, label=for_display(x.label), text=for_display(x.text)) for x in lines)
    return sorted(masked, key=lambda line: line.at)


def _readable(told: list[tuple[Run, Line]], run: Run) -> Iterator[Line]:
    """Whoever may read a run may know only that a private child of it started and ended."""
    for each, line in told:
        if each.id == run.id or not each.private:
            yield line
        elif line.type in ("started", "ended"):
            yield replace(line, text=f"in private, as {each.id}")


def _journal_lines(run: Run, entries: list[Entry], depth: int) -> Iterator[Line]:
    turns = {entry.seq: entry.data for entry in entries if entry.type == "turn"}
    for entry in entries:
        data, at = entry.data, entry.at
        if entry.type == "started":
            by = "" if run.parent_id else f" by {run.origin.requester.name}"
            given = (
                data["input"].get("objective", data["input"]) if run.parent_id else data["input"]
            )
            yield Line(at, depth, "started", f"{run.chain[-1]} started{by}", _shown(given or ""))
        elif entry.type == "turn":
            yield from _turn_lines(data, at, depth, "Said" if run.partner else "Thought")
        elif entry.type.endswith("observation") and data["turn"] in turns and "cut" not in data:
            name = turns[data["turn"]]["calls"][data["index"]]["name"]
            if data["status"] != "ok" or name not in (PAUSE, COMPLETE, LOG_PROGRESS):
                yield _outcome_line(name, data, at, depth)
        elif entry.type == "step":
            yield _outcome_line(f"{data['label'].capitalize()}: {data['type']}", data, at, depth)
        elif entry.type == "said" and not _told_already(run, data):
            yield Line(at, depth, "note", "Said", _shown(data["text"]))
        elif entry.type in _PLAIN_ENTRIES:
            type, label, text = _PLAIN_ENTRIES[entry.type]
            label = label.format_map(data)
            yield Line(
                at, depth, type, label[:1].upper() + label[1:], text.format_map(data).rstrip("\n")
            )


def _told_already(run: Run, said: JsonObject) -> bool:
    """As what was printed, or as the model's turn."""
    return bool(run.kind == "script" or (said["to_partner"] and said["by_model"]))


def _turn_lines(turn: JsonObject, at: float, depth: int, label: str) -> Iterator[Line]:
    if turn["text"]:
        yield Line(at, depth, "thought", label, _shown(turn["text"]))
    for call in turn["calls"]:
        arguments = call["arguments"] or {}
        if call["name"] == COMPLETE:
            yield Line(at, depth, "note", "Answer", _shown(arguments.get("answer", "")))
        elif call["name"] not in (PAUSE, LOG_PROGRESS):
            yield Line(at, depth, "call", f"Call {call['name']}", _shown(arguments))


def _outcome_line(label: str, outcome: JsonObject, at: float, depth: int) -> Line:
    if outcome["status"] != "ok":
        return Line(at, depth, "failure", f"{label} {outcome['status']}", outcome.get("error", ""))
    value = outcome.get("value")
    # An agent's or an approval's result has been told already, line by line.
    told = value is None or agent_answer(value) is not None or is_verdict(value)
    return Line(at, depth, "result", label, "done" if told else _shown(value))


def _audit_lines(entry: AuditEntry, depth: int) -> Iterator[Line]:
    data, at = entry.data, entry.at
    if entry.type == "asked":
        yield Line(at, depth, "asked", "Asked", data["text"])
    elif entry.type == "voted":
        cover = f" (for {data['on_behalf_of']})" if "on_behalf_of" in data else ""
        chose = f"chose {data['option']}" if "option" in data else "answered"
        yield Line(at, depth, "answer", f"{data['name']}{cover} {chose}", data.get("text", ""))
    elif entry.type == "edited":
        yield Line(at, depth, "answer", f"{data['name']} edited the call", as_text(data["after"]))
    elif entry.type in _QUESTION_NOTES:
        yield Line(at, depth, "note", _QUESTION_NOTES[entry.type])


def _shown(value: Json) -> str:
    return as_text(for_display(value))
