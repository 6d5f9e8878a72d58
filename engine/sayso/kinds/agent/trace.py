"""An agent's reasoning trace: a view of its journal with one entry for each call."""

from collections.abc import Iterable

from sayso.base.clock import iso
from sayso.base.values import JsonObject
from sayso.records.runs import Entry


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
