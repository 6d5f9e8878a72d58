"""One step of a workflow, and the table of step types."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import (
    AliasChoices,
    Field,
    GetJsonSchemaHandler,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from sayso.base.errors import Invalid, Place
from sayso.base.limits import Limits
from sayso.base.specs import ContextKey, Mistake, Name, Spec, spelling, unknown
from sayso.base.values import Json, JsonObject
from sayso.kinds.transition import Toolbox
from sayso.kinds.workflow.steps.approval import Approval
from sayso.kinds.workflow.steps.base import Done, StepContext, StepType
from sayso.kinds.workflow.steps.call import Call
from sayso.kinds.workflow.steps.form import Form
from sayso.kinds.workflow.steps.matcher import Matcher
from sayso.kinds.workflow.steps.post import Post
from sayso.kinds.workflow.steps.react import React
from sayso.kinds.workflow.steps.wait import Waiting
from sayso.language.conditions import Condition
from sayso.language.schemas import closed
from sayso.language.templates import Reference, Scope
from sayso.records.effects import Request


class Filter(Spec):
    condition: Condition


class Foreach(StepType):
    """`loop` with `mode: foreach`. It holds steps, so the machine itself drives it."""

    title = "Go through the items"
    asks = True

    mode: Literal["foreach"]
    items_path: str
    item_variable_name: ContextKey
    actions_to_execute: list["Step"] = Field(min_length=1)
    max_concurrency: PositiveInt = 1
    failure_strategy: Literal["stop_on_error", "continue_on_error"] = "stop_on_error"
    collect_results: bool = False
    result_key: ContextKey | None = None

    @field_validator("items_path")
    @classmethod
    def _must_be_a_reference(cls, path: str) -> str:
        return str(Reference.parse(path))

    def begin(self, context: StepContext) -> Request | Done:
        raise AssertionError("The machine drives a foreach.")

    def items(self, scope: Scope, limits: Limits) -> list[Json]:
        reference = Reference.parse(self.items_path)
        items = reference.resolve(scope)
        if not isinstance(items, list):
            raise Invalid(f"{reference} is not a list, so there is nothing to go through.")
        limits.check("foreach_items", len(items), f"{reference} has {len(items):,} items")
        return items

    def guards(self, type: str, toolbox: Toolbox) -> bool:
        return any(x.guards(toolbox) for x, _ in walk(self.actions_to_execute, ()))

    def default_key(self, type: str, toolbox: Toolbox) -> str | None:
        return self.result_key

    def references(self) -> Iterator[tuple[Place, Reference]]:
        yield ("items_path",), Reference.parse(self.items_path)


STEP_TYPES: dict[str, type[StepType]] = {
    "approval": Approval,
    "form": Form,
    "matcher": Matcher,
    "slack_post": Post,
    "wait": Waiting,
}
SPELLINGS: dict[str, type[StepType]] = STEP_TYPES | {"PbotApproval": Approval, "PbotForm": Form}
"""With Hyphen's names, which are accepted and never suggested."""
LOOP_MODES: dict[str, type[StepType]] = {"foreach": Foreach, "react": React}


def _built_in(type: object, info: ValidationInfo) -> type[StepType] | None:
    """An action that 0.1.0 stored may be named `approval` or `form`. Its steps still call it."""
    if not isinstance(type, str) or type in (info.context or ()):
        return None
    return SPELLINGS.get(type)


class Step(Spec):
    type: str
    properties: StepType = Field(default={}, validate_default=True)
    filter: Filter | None = None
    on_false: "Step | None" = Field(None, validation_alias=AliasChoices("onFalse", "on_false"))
    output_key: ContextKey | None = Field(
        None, validation_alias=AliasChoices("outputKey", "output_key")
    )
    policy: Name | None = None
    approval: bool | Name = False

    @model_validator(mode="before")
    @classmethod
    def _lift_policy(cls, data: Any, info: ValidationInfo) -> Any:
        """A built-in step may also carry its `policy` among its properties."""
        type = data.get("type") if isinstance(data, dict) else None
        if type != "loop" and not _built_in(type, info):
            return data
        properties = data.get("properties")
        if not isinstance(properties, dict) or "policy" not in properties or "policy" in data:
            return data
        rest = {key: value for key, value in properties.items() if key != "policy"}
        return data | {"policy": properties["policy"], "properties": rest}

    @field_validator("properties", mode="plain", json_schema_input_type=JsonObject)
    @classmethod
    def _choose_type(cls, properties: Any, info: ValidationInfo) -> StepType:
        if not isinstance(properties, dict):
            raise Mistake("should be a mapping of keys to values.")
        type = info.data.get("type", "")
        if type != "loop":
            return (_built_in(type, info) or Call).model_validate(properties)
        mode = spelling(str(properties.get("mode") or ""), LOOP_MODES)
        if mode not in LOOP_MODES:
            raise Mistake(unknown("loop mode", mode, LOOP_MODES), "mode")
        return LOOP_MODES[mode].model_validate(properties, context=info.context)

    @model_validator(mode="after")
    def _refuse_idle_settings(self) -> Self:
        if self.on_false and not self.filter:
            raise Mistake("could never run, because the step has no filter.", "onFalse")
        if self.approval and not self.properties.gateable:
            raise Mistake("gates only a call. Put an `approval` step before this one.", "approval")
        if self.policy and not (self.properties.asks or self.approval is True):
            fix = f"To gate an action's call, write approval: {self.policy}."
            raise Mistake(f"would change nothing on this step. {fix}", "policy")
        return self

    @classmethod
    def describe(cls, schema: JsonObject, handler: GetJsonSchemaHandler) -> None:
        super().describe(schema, handler)
        flat = {name: kind for name, kind in SPELLINGS.items() if not issubclass(kind, Call)}
        names = {name: kind.spellings() for name, kind in flat.items()}
        names["loop"] = [key for kind in LOOP_MODES.values() for key in kind.spellings()]
        schema["properties"]["type"]["examples"] = ["loop", *STEP_TYPES, "custom-table"]
        schema["allOf"] = [
            {
                "if": {"properties": {"type": {"const": name}}},
                "then": {
                    "properties": {
                        "properties": closed({"properties": {key: {} for key in [*keys, "policy"]}})
                    }
                },
            }
            for name, keys in names.items()
        ]

    def key(self, toolbox: Toolbox) -> str | None:
        return self.output_key or self.properties.default_key(self.type, toolbox)

    def guards(self, toolbox: Toolbox) -> bool:
        return bool(self.approval) or self.properties.guards(self.type, toolbox)

    def may_ask(self, toolbox: Toolbox) -> bool:
        return self.guards(toolbox) or any(map(toolbox.is_gated, self._types))

    @cached_property
    def _types(self) -> set[str]:
        inner = self.properties.actions_to_execute if isinstance(self.properties, Foreach) else []
        return {self.type, *(step.type for step, _ in walk(inner, ()))}

    def branches(self, at: Place = ()) -> Iterator[tuple["Step", Place]]:
        """This step, then its `onFalse`, then that one's."""
        yield self, at
        if self.on_false:
            yield from self.on_false.branches((*at, "onFalse"))

    def references(self) -> Iterator[Reference]:
        yield from self.filter.condition.references if self.filter else []
        yield from (reference for _, reference in self.properties.references())

    def tests(self, name: str) -> bool:
        references = self.filter.condition.references if self.filter else []
        return any(each.path[0] == name for each in references)


def walk(steps: list[Step], at: Place) -> Iterator[tuple[Step, Place]]:
    """Every step at any depth, with its place in the definition."""
    for index, first in enumerate(steps):
        for step, place in first.branches((*at, index)):
            yield step, place
            if isinstance(step.properties, Foreach):
                yield from walk(step.properties.actions_to_execute, inside(place))


def inside(foreach: Place) -> Place:
    return (*foreach, "properties", "actions_to_execute")


def address(workflow: str, at: Place) -> str:
    """The name under which a definition written inside a step can be started."""
    return f"{workflow}#{'.'.join(map(str, at))}"
