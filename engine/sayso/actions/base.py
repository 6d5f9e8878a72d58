"""What every kind of action has in common."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from pydantic import AliasChoices, Field, NonNegativeInt, PositiveInt

from sayso.actions.gate import Gate
from sayso.base.errors import Problem
from sayso.base.limits import Limits
from sayso.base.specs import ContextKey, Duration, Name, Spec
from sayso.base.values import Json, JsonObject
from sayso.language.optional import Arguments
from sayso.language.schemas import Schema, closed, conform
from sayso.language.templates import Scope, Template, TextTemplate
from sayso.records.effects import Tool

if TYPE_CHECKING:
    from sayso.actions.context import ActionContext


@dataclass(frozen=True)
class Call:
    """One call of an action. A Python action gets it by declaring a parameter of this type."""

    arguments: JsonObject
    idempotency_key: str
    """The same on every attempt at this call, across restarts."""
    run_id: str
    org: str
    secrets: Mapping[str, str]
    approved: bool
    """Whether it waited for people's approval."""


class ActionSettings(Spec):
    """What an action's file sets, and what a source's file can set for each of its tools."""

    description: str = ""
    title: TextTemplate | None = None
    parameters: Schema | None = None
    approval: Gate | None = None
    max_calls: PositiveInt | None = None
    idempotent: bool = False
    timeout: Duration | None = None
    retries: NonNegativeInt = Field(2, le=100)
    output_key: ContextKey | None = Field(
        None, validation_alias=AliasChoices("outputKey", "output_key")
    )


class Action(ActionSettings):
    takes_secrets: ClassVar[bool] = False
    """Whether a step may put a secret among the arguments."""
    time_limit: ClassVar[str] = "action_seconds"
    offered: ClassVar[tuple[str, ...]] = ()
    """The fields that a source's server wrote, in which `{{name}}` is nobody's mistake."""

    action_name: Name = Field(validation_alias=AliasChoices("action_name", "name"))
    passthrough: bool = True
    """It changes nothing, since a result is always kept."""

    @abstractmethod
    async def perform(self, call: Call, context: "ActionContext") -> Json:
        """Make the call. Raise `ActionFailed`, `NotDone` or `OutcomeUnknown` if it goes wrong."""

    def problems(self) -> Iterator[Problem]:
        """Mistakes that stop it from being saved, but not from being read once it is stored."""
        yield from ()

    @property
    def gated(self) -> bool:
        """Its gate asks about some calls, at least."""
        return bool(self.approval and self.approval.policies)

    def harmless(self, approved: bool) -> bool:
        """It changes nothing, so nobody ever needs to be asked whether it went through."""
        return False

    def seconds(self, limits: Limits) -> float:
        return self.timeout or float(getattr(limits, self.time_limit))

    def templates(self) -> Iterator[tuple[str, Template]]:
        for name in type(self).model_fields:
            if name != "title" and isinstance(value := getattr(self, name), Template):
                yield name, value

    @cached_property
    def secret_keys(self) -> list[str]:
        return [key for _, template in self.templates() for key in template.secrets]

    def placeholders(self) -> list[str]:
        paths = (each.path for _, template in self.templates() for each in template.references)
        return list(dict.fromkeys(filter(None, map(argument_name, paths))))

    def arguments_schema(self) -> JsonObject:
        if self.parameters:
            return self.parameters
        names = self.placeholders()
        return closed({"properties": {name: {} for name in names}, "required": names})

    def accept(self, arguments: JsonObject, limits: Limits) -> JsonObject:
        """The final arguments, which the gate judges and the card shows."""
        return conform(arguments, self.arguments_schema(), limits)

    def require_judgeable(self, arguments: JsonObject) -> None:
        """Raises unless a gate would see the values that the call will really use."""

    def scope(self, arguments: JsonObject) -> Scope:
        return Arguments(arguments, self.parameters)

    def observation(self, result: Json) -> Json:
        return result

    def as_tool(self) -> Tool:
        description = self.description or f"Call {self.action_name}."
        return Tool(
            name=self.action_name, description=description, parameters=self.arguments_schema()
        )


def argument_name(path: tuple[str, ...]) -> str | None:
    return next(iter(path[1:]), None) if path[0] == "input" else path[0]
