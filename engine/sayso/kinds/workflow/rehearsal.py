"""Looks ahead for a step that is sure to fail, so that nobody approves a run that cannot finish.

It supposes that every approval is given, and judges nothing that rests on a result still to come.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sayso.base.errors import Invalid, SaysoError
from sayso.base.limits import Limits
from sayso.base.values import Json, JsonObject
from sayso.kinds.transition import Toolbox
from sayso.kinds.workflow.declared import Declared
from sayso.kinds.workflow.step import Foreach, Step
from sayso.kinds.workflow.steps.approval import EXPORTS, UNDECIDED, Approval
from sayso.kinds.workflow.steps.base import Foresight
from sayso.kinds.workflow.steps.wait import Waiting
from sayso.language.conditions import Condition
from sayso.language.optional import Declaring
from sayso.language.templates import Reference, Scope

# It runs on the event loop, and the caller chooses how long a list is.
_MOST_STEPS = 500
_SKIPPED = {name: UNDECIDED[key] for name, key in EXPORTS.items()}


@dataclass
class Known(Mapping[str, Json], Declaring):
    """The values that a step will find, as far as can be told."""

    present: Scope
    declared: Declared
    unknown: set[str]
    supposed: JsonObject = field(default_factory=dict)

    def __getitem__(self, name: str) -> Json:
        return self.supposed[name] if name in self.supposed else self.present[name]

    def __contains__(self, name: object) -> bool:
        return name in self.supposed or name in self.present

    def __iter__(self) -> Iterator[str]:
        return iter({*self.supposed, *self.present})

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def is_optional(self, path: Sequence[str]) -> bool:
        return self.declared.is_optional(path)

    def tells(self, references: Iterable[Reference]) -> bool:
        return not any(each.path[0] in self.unknown for each in references)

    def suppose(self, values: JsonObject) -> None:
        self.supposed, self.unknown = self.supposed | values, self.unknown - values.keys()


class Rehearsal:
    def __init__(self, toolbox: Toolbox, limits: Limits) -> None:
        self.toolbox, self.limits = toolbox, limits
        self.asks = False
        """Whether a step so far may ask someone. Until then, a failure costs nobody anything."""
        self.steps_left = _MOST_STEPS

    def holds(self, condition: Condition | None, known: Known) -> bool | None:
        """None if it cannot be told yet."""
        if condition is None:
            return True
        return condition.holds(known, self.limits) if known.tells(condition.references) else None

    def go_through(self, steps: list[Step], known: Known, label: str = "", start: int = 0) -> None:
        """Raises `Invalid` for the first step that is sure to fail after a question."""
        for number, first in enumerate(steps[start:], start + 1):
            self.steps_left -= 1
            if self.steps_left < 0:
                return
            where = f"{label}step {number}"
            for step, _ in first.branches():
                runs = self._try(step, known, where)
                if runs is None:
                    for each, _ in step.branches():
                        self._pass(each, known)
                if runs is not False:
                    break

    def _try(self, step: Step, known: Known, where: str) -> bool | None:
        """Whether the step's filter lets it run."""
        properties, items = step.properties, []
        # What was granted before a wait would be taken back at once, whoever was asked.
        matters = self.asks or isinstance(properties, Waiting)
        try:
            runs = self.holds(step.filter.condition, known) if step.filter else True
            if runs and isinstance(properties, Foreach):
                items = self._items(properties, known)
            elif runs and matters:
                properties.rehearse(
                    Foresight(
                        step.type, known, known.unknown, known.tells, self.toolbox, self.limits
                    )
                )
        except SaysoError as error:
            if matters:
                title = properties.title or step.type
                raise Invalid(f"{where.capitalize()} ({title}) would fail: {error}") from None
            self.steps_left = 0  # The run fails here by itself, before it asks.
            return None
        if isinstance(properties, Foreach):
            for number, item in enumerate(items[:_MOST_STEPS], 1):
                own = replace(known)
                own.suppose({"item": item, properties.item_variable_name: item})
                self.go_through(properties.actions_to_execute, own, f"{where}, item {number}, ")
        if runs:
            self._pass(step, known)
        if isinstance(properties, Approval) and runs is not None:
            known.suppose({"__approved": True} if runs else _SKIPPED)
        return runs

    def _items(self, foreach: Foreach, known: Known) -> list[Json]:
        """Those that must all work."""
        if not known.tells([Reference.parse(foreach.items_path)]):
            return []
        items = foreach.items(known, self.limits)
        return items if foreach.failure_strategy == "stop_on_error" else []

    def _pass(self, step: Step, known: Known) -> None:
        """Note what a step that may run will have changed."""
        key = step.key(self.toolbox)
        known.unknown = known.unknown.union(step.properties.sets(), [key] if key else ())
        self.asks = self.asks or step.may_ask(self.toolbox)
