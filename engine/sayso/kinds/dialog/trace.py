"""A dialog's journal, as lines of a trace."""

from collections.abc import Iterator, Sequence

from sayso.kinds.trace_lines import Line, Told, call_line, note, observation_lines, shown, step_line
from sayso.records.runs import Entry


def lines(entries: Sequence[Entry], told: Told) -> Iterator[Line]:
    observed = dict(observation_lines(entries, told))
    for entry in entries:
        data = entry.data
        if entry.seq in observed:
            yield observed[entry.seq]
        elif entry.type == "turn":
            if data["text"]:
                yield Line(entry.at, "thought", "Said", shown(data["text"]))
            yield from (call_line(entry, call) for call in data["calls"])
        elif entry.type == "step":
            yield step_line(entry, told)
        elif entry.type == "heard":
            yield Line(entry.at, "answer", f"{data['by']} said", data["text"].rstrip("\n"))
        elif entry.type == "entered":
            yield note(entry, f"Step {data['step']}")
        elif entry.type == "said" and not data["by_model"]:  # The model's words are in its turn.
            yield note(entry, "Said", data["text"])
