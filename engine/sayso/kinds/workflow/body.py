"""The `definition` part of a workflow."""

from collections.abc import Iterator
from functools import cached_property

from pydantic import Field

from sayso.conditions import Condition
from sayso.errors import Place
from sayso.kinds.workflow.step import Step, walk
from sayso.schedule import Schedule
from sayso.specs import Spec
from sayso.templates import Reference


class Body(Spec):
    actions: list[Step] = Field(min_length=1)
    condition: Condition | None = None
    schedule: Schedule | None = None
    cleanup: list[Step] = Field([], alias="finally")

    def steps(self) -> Iterator[tuple[Step, Place]]:
        yield from walk(self.actions, ("definition", "actions"))
        yield from walk(self.cleanup, ("definition", "finally"))

    @cached_property
    def cleanup_references(self) -> list[Reference]:
        steps = walk(self.cleanup, ())
        return [each for step, _ in steps for _, each in step.properties.references()]
