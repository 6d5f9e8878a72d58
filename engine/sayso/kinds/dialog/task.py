"""A task: steps that collect inputs, and the routes between them."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import AliasChoices, BeforeValidator, Field, field_validator, model_validator

from sayso.base.errors import Place
from sayso.base.specs import Mistake, Name, Spec, unknown
from sayso.base.values import Json, JsonObject
from sayso.kinds.dialog.hooks import (
    Act,
    Call,
    Get,
    Guarded,
    Hooks,
    Inc,
    Save,
    Set,
    Valued,
    Variable,
)
from sayso.language.schemas import closed

GO_TO_STEP = "go_to_step"


def _listed_under(key: str) -> BeforeValidator:
    def spell_out(written: Any) -> Any:
        items = [written] if isinstance(written, str) else written
        if not isinstance(items, list):
            return items
        return [{key: each} if isinstance(each, str) else each for each in items]

    return BeforeValidator(spell_out, json_schema_input_type=str | list[str | JsonObject])


class Described(Spec):
    type: Literal["string", "number", "integer", "boolean", "object", "array", "null"] = "string"
    description: str | None = None
    title: str | None = None
    format: str | None = None
    pattern: str | None = None
    enum: list[str] | None = None
    examples: list[Json] | None = None

    @field_validator("pattern")
    @classmethod
    def _must_compile(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"is not a regular expression: {error}.") from None
        return pattern

    @property
    def json_schema(self) -> JsonObject:
        items: JsonObject = {"items": {}} if self.type == "array" else {}
        return self.model_dump(include=set(Described.model_fields), exclude_none=True) | items


class Input(Described):
    name: str = Field(pattern=r"^\w+$")
    required: bool = True


class Declared(Described, Valued):
    name: Variable


class Instruction(Guarded):
    text: str


class Route(Guarded):
    id: str
    requires: list[str] = []


class StepTools(Spec):
    allow: list[str] | None = None
    call: bool = False
    may_jump: bool = Field(
        False, validation_alias=AliasChoices("allowGoToStep", "allow_go_to_step")
    )


class DialogStep(Spec):
    id: str
    goal: str
    instructions: Annotated[list[Instruction], _listed_under("text")] = []
    inputs: list[Input] = []
    on: Hooks = Field(default_factory=Hooks)
    next: Annotated[list[Route], _listed_under("id")] = []
    tools: StepTools = Field(default_factory=StepTools)

    @model_validator(mode="after")
    def _must_name_its_own_inputs(self) -> Self:
        known = [each.name for each in self.inputs]
        named: list[tuple[list[str] | None, Place]] = [
            *((route.requires, ("next", n, "requires")) for n, route in enumerate(self.next)),
            *((act.inputs, at) for act, at in self.acts() if isinstance(act, Get | Save)),
        ]
        for names, at in named:
            for name in set(names or []) - set(known):
                raise Mistake(unknown("input of this step", name, known), *at)
        return self

    def acts(self) -> Iterator[tuple[Act, Place]]:
        for hook, acts in self.on:
            yield from ((act, ("on", hook, index)) for index, act in enumerate(acts))

    def parts(self) -> Iterator[tuple[Guarded, Place]]:
        yield from ((each, ("instructions", n)) for n, each in enumerate(self.instructions))
        yield from ((each, ("next", n)) for n, each in enumerate(self.next))
        yield from self.acts()

    def writes(self) -> Iterator[str]:
        """The variables that its hooks can set."""
        for act, _ in self.acts():
            if isinstance(act, Call):
                yield from (each.to for each in act.result.save)
            elif isinstance(act, Set | Inc | Save) and act.name:
                yield act.name
            elif isinstance(act, Save):
                yield from act.inputs or (each.name for each in self.inputs)

    def form(self, collected: JsonObject) -> JsonObject:
        """What has been collected already need not be given again."""
        required = [x.name for x in self.inputs if x.required and x.name not in collected]
        return closed(
            {"properties": {x.name: x.json_schema for x in self.inputs}, "required": required}
        )


class SubmitTool(Spec):
    name: Name | None = None
    description: str | None = None


class Task(Spec):
    type: Literal["steps"] = "steps"
    version: Literal["v1alpha"] = "v1alpha"
    id: Name | None = None
    tool: SubmitTool = Field(default_factory=SubmitTool)
    start: Literal["auto", "manual"] = "auto"
    variables: list[Declared] = []
    config: JsonObject | None = None
    metadata: JsonObject | None = None
    steps: list[DialogStep] = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            if (type := data.get("type", "steps")) != "steps":
                raise Mistake(f"Tasks of type {type!r} are not supported, only `steps`.", "type")
            return cls.refusing_keys_outside(cls.spellings(), data)
        return data

    @model_validator(mode="after")
    def _check_routes(self) -> Self:
        ids = [step.id for step in self.steps]
        for index, step in enumerate(self.steps):
            if step.id in ids[:index]:
                raise Mistake("is used twice.", "steps", index, "id")
            if index and step.on.start:
                raise Mistake("runs only in the first step.", "steps", index, "on", "start")
            for number, route in enumerate(step.next):
                if route.id not in ids:
                    raise Mistake(unknown("step", route.id, ids), "steps", index, "next", number)
        reachable = self._reachable()
        if lost := [index for index, id in enumerate(ids) if id not in reachable]:
            message = f"No step leads to {ids[lost[0]]!r}. Steps do not fall through: add a `next`."
            raise Mistake(message, "steps", lost[0])
        return self

    def _reachable(self) -> list[str]:
        found = [self.steps[0].id]
        for step in map(self.step, found):
            onward = [each.id for each in self.steps] if step.tools.may_jump else []
            for route in step.next:
                onward.append(route.id)
                if route.when is None and not route.requires:
                    break
            found += [id for id in dict.fromkeys(onward) if id not in found]
        return found

    def step(self, id: str) -> DialogStep:
        return next(step for step in self.steps if step.id == id)

    @property
    def tool_name(self) -> str:
        return self.tool.name or f"submit_{self.id or 'inputs'}"[:64]

    def writes(self) -> Iterator[str]:
        """The variables that it declares, or that its hooks can set."""
        yield from (each.name for each in self.variables)
        yield from (name for step in self.steps for name in step.writes())
