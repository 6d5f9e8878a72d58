"""A step whose type names an action, or another definition to run as a child."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from pydantic import model_validator

from sayso.base.errors import Place
from sayso.base.values import JsonObject
from sayso.kinds.definition import Use
from sayso.kinds.transition import Toolbox
from sayso.kinds.workflow.steps.base import Foresight, StepContext, StepType
from sayso.language.optional import names_null
from sayso.language.request_bodies import RequestTemplate
from sayso.language.schemas import conform
from sayso.language.templates import (
    Reference,
    Scope,
    Secret,
    Text,
    TransportTemplate,
)
from sayso.records.effects import CallAction, Request, SecretSlot, StartChild


class Call(StepType):
    gateable = True
    may_call = True

    arguments: TransportTemplate

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        # Every key is an argument. The action's own schema judges them.
        return {"arguments": data}

    def begin(self, context: StepContext) -> Request:
        toolbox = context.scope.now.toolbox
        written = self._written_for(context.type, toolbox)
        arguments = _fill(written, context.scope, context.type, toolbox)
        if not toolbox.is_action(context.type):
            return StartChild(definition=context.type, input=arguments)
        return CallAction(
            action=context.type,
            arguments=arguments,
            secrets=list(_slots(written, context.scope)),
            approval=context.approval,
            step=context.scope.step,
        )

    def rehearse(self, ahead: Foresight) -> None:
        super().rehearse(ahead)
        unknown = {at[0] for at, each in self.placed_references if each.path[0] in ahead.unknown}
        if unknown and unknown >= self._varying:
            return None  # The others are fixed, and were checked when it was saved.
        rest = {key: value for key, value in self.arguments.source.items() if key not in unknown}
        written = self._written_for(ahead.type, ahead.toolbox)
        written = type(written)(rest) if unknown else written
        arguments = _fill(written, ahead.scope, ahead.type, ahead.toolbox)
        if not unknown:
            return ahead.toolbox.rehearse(ahead.type, arguments, ahead.limits)
        schema = ahead.toolbox.tool(ahead.type).parameters
        each_alone = {
            "properties": schema["properties"],
            "$defs": schema.get("$defs", {}),
            "required": [name for name in schema.get("required", []) if name in rest],
        }
        conform(arguments, each_alone, ahead.limits)
        return None

    @cached_property
    def _varying(self) -> set[str | int]:
        """The arguments that are not written out in full."""
        return {at[0] for at, _ in self.arguments.leaves}

    def _written_for(self, name: str, toolbox: Toolbox) -> TransportTemplate:
        return self._as_request if toolbox.sends_requests(name) else self.arguments

    @cached_property
    def _as_request(self) -> RequestTemplate:
        return RequestTemplate(self.arguments.source)

    def guards(self, type: str, toolbox: Toolbox) -> bool:
        return not toolbox.is_action(type)

    def default_key(self, type: str, toolbox: Toolbox) -> str | None:
        return toolbox.output_key(type)

    def uses(self, type: str, at: Place) -> Iterator[Use]:
        yield Use("step", type, at, self.arguments)

    def references(self) -> Iterator[tuple[Place, Reference]]:
        for at, leaf in self.arguments.leaves:
            segments = leaf.segments if isinstance(leaf, Text) else [leaf]
            yield from ((at, each) for each in segments if isinstance(each, Reference))


def _fill(written: TransportTemplate, scope: Scope, name: str, toolbox: Toolbox) -> JsonObject:
    """A value that is left out is passed as null only where it must be given, and may be null."""
    arguments: JsonObject = written.render(scope)
    for key in written.source.keys() - arguments.keys():
        schema = toolbox.tool(name).parameters
        if key in schema.get("required", []) and names_null(schema["properties"].get(key)):
            arguments[key] = None
    return arguments


def _slots(written: TransportTemplate, scope: Scope) -> Iterator[SecretSlot]:
    for at, leaf in written.leaves:
        if isinstance(leaf, Text) and any(isinstance(each, Secret) for each in leaf.segments):
            parts = [""]
            for segment in leaf.segments:
                if isinstance(segment, Secret):
                    parts += [segment.key, ""]
                else:
                    parts[-1] += Text((segment,)).render(scope)
            yield SecretSlot(at=list(at), parts=parts)
