"""A workflow's retry. It walks the steps from the top, and takes each finished one's old result."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from sayso.base.errors import Invalid, Refused
from sayso.base.records import Record
from sayso.base.values import JsonObject
from sayso.kinds.workflow.body import Body
from sayso.kinds.workflow.step import Foreach, Step
from sayso.kinds.workflow.steps.approval import Approval
from sayso.kinds.workflow.steps.base import Done
from sayso.records.effects import (
    CallAction,
    Decision,
    Outcome,
    Remains,
    Request,
    Resumption,
    StartChild,
)
from sayso.records.runs import Entry

EARLIER = "earlier"
"""The type of the journal entry that holds an `Earlier`."""

Path: TypeAlias = tuple[int, ...]
"""The index of a step, then of an item and of a step in it, and so on."""


class Earlier(Record):
    """What a run has done, with the runs that it retried in turn. The keys are steps' labels."""

    kept: dict[str, JsonObject] = {}
    """The journal entries of steps that succeeded or were denied."""
    left: dict[str, Remains] = {}
    """The steps that were begun, and have to be done again."""
    children: dict[str, Resumption] = {}


def recall(earlier: JsonObject, label: str, step: Step) -> Done | None:
    """`earlier` is as it is stored, since it may be large and each step needs little of it."""
    if (entry := earlier["kept"].get(label)) is None:
        return None
    if not _wrote(step, entry):
        raise Invalid(f"Its filter chose {entry['type']} before, and that has run already.")
    outcome = Outcome.from_json(entry).replace(kept=True)
    if isinstance(step.properties, Approval):  # It makes its own outcome from the decision.
        outcome.status = "ok"
    done = step.properties.finish(outcome)
    done.outcome.kept = True
    return done


def take_over(earlier: JsonObject, label: str, request: Request) -> None:
    """Tell a step's request what became of it before."""
    if isinstance(request, CallAction) and label in earlier["left"]:
        request.earlier = Remains.from_json(earlier["left"][label])
    elif isinstance(request, StartChild) and label in earlier["children"]:
        request.resumes = Resumption.from_json(earlier["children"][label])


def path_of(label: str) -> Path:
    return tuple(int(each) - 1 for each in re.findall(r"\d+", label))


class History:
    """A finished run's journal, read for a retry. Raises `Refused` if there can be none."""

    def __init__(self, body: Body, entries: Sequence[Entry]) -> None:
        self._body, self.earlier = body, Earlier()
        self._finished_loops: set[Path] = set()
        self.failed_calls: dict[str, JsonObject] = {}
        """The entries of this very run's calls that are to be made again."""
        for entry in entries:
            if entry.type == EARLIER:
                self.earlier = Earlier.from_json(entry.data | {"children": {}})
            elif entry.type == "step":
                self._note(entry.data["label"], entry.data)
        self._first_left: dict[Path, float] = {}
        """For the run and each item, its first step that is not wholly done."""
        for path in map(path_of, self.earlier.left):
            for at in range(0, len(path), 2):
                self._first_left[path[:at]] = min(path[at], self._left_in(path[:at]))
        self.earlier.kept = {
            label: entry
            for label, entry in self.earlier.kept.items()
            if not self._is_outdated(path_of(label), entry)
        }

    def _note(self, label: str, entry: JsonObject) -> None:
        cleans_up, path, left = label.startswith("finally"), path_of(label), self.earlier.left
        steps = steps_at(self._body.cleanup if cleans_up else self._body.actions, path)
        wrote = [each.properties for each in steps if _wrote(each, entry)]
        called = entry.get("attempted", True) and any(each.may_call for each in wrote)
        if cleans_up:
            if called:
                raise Refused(
                    f"its {label} ({entry['type']}) has run, and may have undone what the "
                    "earlier steps did."
                )
        elif any(isinstance(each, Foreach) for each in wrote):
            if entry["status"] == "ok":
                self._finished_loops.add(path)
        elif entry["status"] in ("ok", "denied"):
            self.earlier.kept[label] = entry
            left.pop(label, None)
        elif called and "remains" not in entry:
            raise Refused(
                f"an earlier release of sayso stored it, and kept too little about {label} to "
                "tell what is safe to run again."
            )
        elif (remains := Remains.from_json(entry.get("remains", {}))).call or remains.child:
            left[label], self.failed_calls[label] = remains, entry
        else:  # It did not get as far as before, so what was known then still holds.
            left.setdefault(label, remains)

    def _left_in(self, frame: Path) -> float:
        return self._first_left.get(frame, math.inf)

    def _is_outdated(self, path: Path, entry: JsonObject) -> bool:
        """An approval that came after a failed item was given in view of that failure."""
        after = any(self._left_in(path[:at]) < path[at] for at in range(0, len(path), 2))
        if not after or entry["status"] != "ok":
            return False
        steps = steps_at(self._body.actions, path)
        return any(isinstance(x.properties, Approval) and _wrote(x, entry) for x in steps)

    def decisions(self, *, in_force: bool = False) -> Iterator[Decision]:
        """Of the steps that are kept. Those of an item that is done are no longer in force."""
        kept = {path_of(label): entry for label, entry in self.earlier.kept.items()}
        for path, entry in kept.items():
            if "decisions" in entry and not (in_force and self._is_done(path[:-1], kept)):
                yield from map(Decision.from_json, entry["decisions"])

    def _is_done(self, item: Path, kept: dict[Path, JsonObject]) -> bool:
        if not item or item in self._first_left:
            return False
        loops = (each.properties for each in steps_at(self._body.actions, item[:-1]))
        ends = (len(x.actions_to_execute) - 1 for x in loops if isinstance(x, Foreach))
        return item[:-1] in self._finished_loops or (*item, max(ends)) in kept


def steps_at(steps: list[Step], path: Path) -> list[Step]:
    """The step at a path, with its `onFalse` branches."""
    here = [each for first in steps[path[0] : path[0] + 1] for each, _ in first.branches()]
    if len(path) == 1:
        return here
    loops = (each.properties for each in here if isinstance(each.properties, Foreach))
    return [each for loop in loops for each in steps_at(loop.actions_to_execute, path[2:])]


def _wrote(step: Step, entry: JsonObject) -> bool:
    """An entry that 0.1.0 stored names its step by the type, and not by the title."""
    return entry["type"] in (step.properties.title, step.type)
