"""Finds a dialog's slips, which would leave a gap or take a wrong branch without a word."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass

from sayso.effects import Tool
from sayso.errors import Place, Problem
from sayso.kinds.dialog.hooks import Call
from sayso.kinds.dialog.task import DialogStep
from sayso.specs import unknown

_IF_GIVEN = "If it is given, list it under `inputs`."


@dataclass(frozen=True)
class Checker:
    variables: set[str]
    """All that are set, declared or given, as they are written."""
    asked: set[str]
    """The inputs of all steps."""

    def step(self, step: DialogStep, at: Place) -> Iterator[Problem]:
        for name, place in dict.fromkeys(step.reads()):
            if advice := self._advice(name, step):
                yield Problem(f"Nothing sets {name!r}. {advice}", (*at, *place))

    def call(self, call: Call, tool: Tool, at: Place) -> Iterator[Problem]:
        """A misspelt argument would count as a missing one, which the model then makes up."""
        parameters = tool.parameters["properties"]
        for key, value in call.arguments.items():
            name = str(value).removeprefix("@").removeprefix("input.").removeprefix("inputs.")
            if key not in parameters and tool.parameters.get("additionalProperties") is False:
                yield Problem(unknown("parameter", key, parameters), (*at, key))
            elif str(value).startswith("@") and name in self.variables | self.asked:
                fix = f"Write {{{{{name}}}}}."
                yield Problem(f"In a dialog, {value} is only text. {fix}", (*at, key))

    def _advice(self, name: str, step: DialogStep) -> str | None:
        """A name that resembles none may come with the run's input."""
        root, *path = name.split(".")
        if root == "inputs":
            own = {each.name for each in step.inputs} | self._under(root)
            return unknown("input of this step", path[0], own) if {*path[:1]} - own else None
        if root == "local":
            own = self._under(root)
            return unknown("local variable", path[0], own) if {*path[:1]} - own else None
        roots = {"vars", *(each.partition(".")[0] for each in self.variables)}
        if root in roots:
            return None
        if root in self.asked:
            return f"Write inputs.{name} in its own step, or `save` it there. {_IF_GIVEN}"
        close = difflib.get_close_matches(root, roots | self.asked, 1, cutoff=0.75)
        return f"Did you mean {close[0]!r}? {_IF_GIVEN}" if close else None

    def _under(self, root: str) -> set[str]:
        return {each.split(".")[1] for each in self.variables if each.startswith(f"{root}.")}
