"""An agent's journal, as lines of a trace and as a reasoning trace with one entry for each call."""

from collections.abc import Iterable, Iterator, Sequence

from sayso.base.clock import iso
from sayso.base.values import JsonObject
from sayso.kinds.agent.builtins import COMPLETE, LOG_PROGRESS, PAUSE
from sayso.kinds.trace_lines import Line, Told, call_line, note, observation_lines, shown
from sayso.records.runs import Entry


def lines(entries: Sequence[Entry], told: Told) -> Iterator[Line]:
    observed = dict(observation_lines(entries, told, quiet=(PAUSE, COMPLETE, LOG_PROGRESS)))
    for entry in entries:
        if entry.seq in observed:
            yield observed[entry.seq]
        elif entry.type == "turn":
            yield from _turn_lines(entry)
        elif entry.type == "said":
            yield note(entry, "Said", entry.data["text"])
        elif entry.type == "stuck":
            yield Line(entry.at, "failure", "Stuck", f"The agent {entry.data['how']}.")


def _turn_lines(turn: Entry) -> Iterator[Line]:
    if turn.data["text"]:
        yield Line(turn.at, "thought", "Thought", shown(turn.data["text"]))
    for call in turn.data["calls"]:
        if call["name"] == COMPLETE:
            yield note(turn, "Answer", (call["arguments"] or {}).get("answer", ""))
        elif call["name"] not in (PAUSE, LOG_PROGRESS):
            yield call_line(turn, call)


def reasoning_trace(entries: Iterable[Entry]) -> list[JsonObject]:
    trace: dict[tuple[int, int], JsonObject] = {}
    for entry in entries:
        data = entry.data
        if entry.type == "turn":
            for index, call in enumerate(data["calls"] or [{"name": None, "arguments": None}]):
                trace[entry.seq, index] = {
                    "iteration": data["iteration"],
                    "timestamp": iso(entry.at),
                    "thought": data["text"],
                    "action": call["name"],
                    "action_input": call["arguments"],
                }
        elif entry.type in ("observation", "whole_observation"):
            success = data["status"] == "ok"
            failure = {"status": data["status"], "error": data.get("error")}
            trace[data["turn"], data["index"]].update(
                {key: data[key] for key in ("decisions", "edited") if key in data},
                observation=data.get("value") if success else failure,
                success=success,
            )
    return list(trace.values())
