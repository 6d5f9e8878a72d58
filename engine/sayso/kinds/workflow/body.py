"""The `definition` part of a workflow."""

from collections.abc import Iterator

from pydantic import Field

from sayso.base.errors import Place
from sayso.base.specs import Spec
from sayso.kinds.workflow.step import Step, walk
from sayso.language.conditions import Condition
from sayso.language.schedule import Schedule


class Body(Spec):
    actions: list[Step] = Field(min_length=1)
    condition: Condition | None = None
    schedule: Schedule | None = None
    cleanup: list[Step] = Field([], alias="finally")

    def steps(self) -> Iterator[tuple[Step, Place]]:
        yield from walk(self.actions, ("definition", "actions"))
        yield from walk(self.cleanup, ("definition", "finally"))
