"""What a type of step has to provide."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import ClassVar

from msgspec import Struct

from sayso.base.errors import Place
from sayso.base.limits import Limits
from sayso.base.specs import Spec
from sayso.kinds.definition import Use
from sayso.kinds.transition import Toolbox
from sayso.kinds.workflow.scope import StepScope
from sayso.language.templates import Reference, Scope, Template
from sayso.records.effects import Outcome, Request


class StepContext(Struct):
    """Where a step stands, and what it sees from there."""

    scope: StepScope
    type: str
    address: str
    policy: str | None
    approval: str | None


class Foresight(Struct):
    """What can be told of a step that has not begun."""

    type: str
    scope: Scope
    unknown: set[str]
    """The names whose values are not settled yet."""
    tells: Callable[[Iterable[Reference]], bool]
    """Whether none of these references is to such a name."""
    toolbox: Toolbox
    limits: Limits


class Done(Struct):
    outcome: Outcome
    exports: dict[str, str] = {}
    """Names to set in the context, each to a key of the outcome's value."""


class StepType(Spec):
    """A step's `properties`, and what they make it do."""

    title: ClassVar[str] = ""
    """What people call it, if not by its type."""
    gateable: ClassVar[bool] = False
    may_call: ClassVar[bool] = False
    """It, or a run that it starts, may call an action."""
    asks: ClassVar[bool] = False
    """It, or what it holds, may ask under the step's `policy`."""

    @abstractmethod
    def begin(self, context: StepContext) -> Request | Done:
        """Finish at once, or name the effect to wait for."""

    def finish(self, outcome: Outcome) -> Done:
        return Done(outcome)

    def rehearse(self, ahead: Foresight) -> None:
        """Raise if the step is sure to fail."""
        for _, reference in self.placed_references:
            if reference.path[0] not in ahead.unknown:
                reference.look_up(ahead.scope)

    @cached_property
    def placed_references(self) -> list[tuple[Place, Reference]]:
        return list(self.references())

    def guards(self, type: str, toolbox: Toolbox) -> bool:
        """Whether the steps after it may be counting on a person's answer to it."""
        return self.asks

    def default_key(self, type: str, toolbox: Toolbox) -> str | None:
        """Where the result goes when the step has no `outputKey`."""
        return None

    def sets(self) -> list[str]:
        """The other names that the step puts into the context."""
        return []

    def uses(self, type: str, at: Place) -> Iterator[Use]:
        yield from ()

    def references(self) -> Iterator[tuple[Place, Reference]]:
        for name, field_info in type(self).model_fields.items():
            if isinstance(value := getattr(self, name), Template):
                yield from (((field_info.alias or name,), each) for each in value.references)
