"""Finds references that nothing can set, before a run meets them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sayso.base.errors import LimitPassed, Place, Problem
from sayso.base.limits import Limits
from sayso.base.specs import nearest, unknown
from sayso.base.values import JsonObject
from sayso.kinds.transition import Toolbox
from sayso.kinds.workflow.body import Body
from sayso.kinds.workflow.scope import BUILT_IN
from sayso.kinds.workflow.step import Foreach, Step, inside
from sayso.kinds.workflow.steps.base import StepType
from sayso.kinds.workflow.steps.react import React
from sayso.language.templates import Reference, Template
from sayso.records.effects import Person


@dataclass(frozen=True)
class Checker:
    inputs: JsonObject | None
    toolbox: Toolbox
    limits: Limits

    def check(self, body: Body) -> Iterator[Problem]:
        known = {"input", *BUILT_IN}
        if body.condition:
            yield from self.references(
                body.condition.references, known, ("definition", "condition")
            )
        yield from self.steps(body.actions, known, ("definition", "actions"))
        yield from self.steps(body.cleanup, known, ("definition", "finally"))

    def steps(self, steps: list[Step], known: set[str], at: Place) -> Iterator[Problem]:
        """Adds the names that these steps set to `known`."""
        for index, first in enumerate(steps):
            branches = list(first.branches((*at, index)))
            for step, place in branches:
                yield from self.step(step, known, place)
            for step, _ in branches:
                known.update(step.properties.sets(), filter(None, [step.key(self.toolbox)]))

    def step(self, step: Step, known: set[str], at: Place) -> Iterator[Problem]:
        properties = step.properties
        if step.filter:
            yield from self.references(step.filter.condition.references, known, (*at, "filter"))
        for place, reference in properties.references():
            yield from self.references([reference], known, (*at, "properties", *place))
        yield from self.lost_references(properties, (*at, "properties"))
        if step.approval and not self.toolbox.is_action(step.type):
            message = "gates only an action. Put an `approval` step before this one."
            yield Problem(message, (*at, "approval"))
        if isinstance(properties, React):
            yield from properties.limit_problems(self.toolbox, self.limits, (*at, "properties"))
        if isinstance(properties, Foreach):
            if properties.max_concurrency > (most := self.limits.foreach_concurrency):
                passed = LimitPassed("Too many items at once", "foreach_concurrency", most)
                yield Problem(str(passed), (*at, "properties", "max_concurrency"))
            own = known | {"item", properties.item_variable_name}
            yield from self.steps(properties.actions_to_execute, own, inside(at))

    def lost_references(self, properties: StepType, at: Place) -> Iterator[Problem]:
        """A value like `input.system` would be sent as those very words."""
        paths = {f"input.{name}" for name in (self.inputs["properties"] if self.inputs else [])}
        paths |= {f"__requester.{name}" for name in Person.__struct_fields__}
        for _, value in properties:
            for text in paths.intersection(
                value.fixed_texts() if isinstance(value, Template) else []
            ):
                yield Problem(f'{text} is only text. Did you mean "@{text}"?', at)

    def references(
        self, references: Iterable[Reference], known: set[str], at: Place
    ) -> Iterator[Problem]:
        for reference in references:
            name, *rest = reference.path
            if name not in known:
                close = nearest(name, known)
                hint = (
                    f"Did you mean @{close}?" if close else "Give an earlier step that outputKey."
                )
                yield Problem(f"Nothing before this point sets @{name}. {hint}", at)
            elif name == "__requester" and rest and rest[0] not in Person.__struct_fields__:
                yield Problem(
                    unknown("field of the requester", rest[0], Person.__struct_fields__), at
                )
            elif name == "input" and rest and self.inputs:
                declared = self.inputs["properties"]
                if rest[0] not in declared and self.inputs["additionalProperties"] is False:
                    yield Problem(unknown("input", rest[0], declared), at)
