"""Finds a dialog's slips, which would leave a gap or take a wrong branch without a word."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from sayso.base.errors import Place, Problem
from sayso.base.specs import Spec, unknown
from sayso.kinds.dialog.expressions import Expression, slots
from sayso.kinds.dialog.hooks import Call
from sayso.kinds.dialog.task import Task
from sayso.records.effects import Tool

_SCOPES = {"inputs": "input of this step", "local": "local variable of this task"}
_IF_GIVEN = "If it is given, list it under `inputs`."


@dataclass(frozen=True)
class Checker:
    shared: set[str]
    """The global variables that are set, declared or given, as they are written."""
    asked: set[str]
    """The inputs of all steps."""

    @classmethod
    def of(cls, tasks: list[Task], given: set[str]) -> Self:
        written = {name for task in tasks for name in task.writes()}
        shared = {name for name in written if not name.startswith(("local.", "inputs."))}
        asked = {each.name for task in tasks for step in task.steps for each in step.inputs}
        return cls(shared | given | {"vars"}, asked)

    def task(self, task: Task, at: Place) -> Iterator[Problem]:
        known = self.shared | {name for name in task.writes() if name.startswith("local.")}
        for index, declared in enumerate(task.variables):
            yield from self._unset(declared, known, (*at, "variables", index))
        for index, step in enumerate(task.steps):
            own = {f"inputs.{each.name}" for each in step.inputs} | {*step.writes()}
            for part, place in step.parts():
                yield from self._unset(part, known | own, (*at, "steps", index, *place))

    def call(self, call: Call, tool: Tool, at: Place) -> Iterator[Problem]:
        """A misspelt argument would count as a missing one, which the model then makes up."""
        parameters = tool.parameters["properties"]
        for key, value in call.arguments.items():
            name = str(value).removeprefix("@").removeprefix("input.").removeprefix("inputs.")
            if key not in parameters and tool.parameters.get("additionalProperties") is False:
                yield Problem(unknown("parameter", key, parameters), (*at, key))
            elif str(value).startswith("@") and name in self.shared | self.asked:
                fix = f"Write {{{{{name}}}}}."
                yield Problem(f"In a dialog, {value} is only text. {fix}", (*at, key))

    def _unset(self, part: Spec, known: set[str], at: Place) -> Iterator[Problem]:
        for name in dict.fromkeys(_reads(part)):
            if advice := self._advice(name, known):
                yield Problem(f"Nothing sets {name!r}. {advice}", at)

    def _advice(self, name: str, known: set[str]) -> str | None:
        """A name that resembles none may come with the run's input."""
        root, *path = name.split(".")
        under = {each.split(".")[1] for each in known if each.startswith(f"{root}.")}
        if root in known:
            return None
        if under or root in _SCOPES:
            what = _SCOPES.get(root, f"field of {root}")
            return unknown(what, path[0], under) if path and path[0] not in under else None
        if root in self.asked:
            return f"Write inputs.{name} in its own step, or `save` it there. {_IF_GIVEN}"
        roots = {each.partition(".")[0] for each in known}
        close = difflib.get_close_matches(root, roots | self.asked, 1, cutoff=0.75)
        return f"Did you mean {close[0]!r}? {_IF_GIVEN}" if close else None


def _reads(part: Spec) -> Iterator[str]:
    """The variables that its templates and expressions name."""
    for field, value in part:
        if isinstance(value, Expression):
            yield from value.names()
        elif isinstance(value, str | dict | list) and field != "description":
            yield from slots(value)
