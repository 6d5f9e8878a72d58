"""What a step can do as it starts, is entered and is submitted."""

import re
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import (
    AfterValidator,
    AliasChoices,
    Field,
    PlainValidator,
    ValidationInfo,
    model_validator,
)

from sayso.base.limits import Limits
from sayso.base.specs import Mistake, Spec, spelling, unknown
from sayso.base.values import Json, JsonObject
from sayso.kinds.dialog.expressions import ABSENT, Expression, fill_all

HookName: TypeAlias = Literal["start", "enter", "presubmit", "submit"]

_ALLOWED = {
    "start": ("set", "inc", "say", "call"),
    "enter": ("get", "load", "set", "inc", "say", "call"),
    "presubmit": ("get", "load", "set", "inc", "save"),
    "submit": ("set", "inc", "save", "say", "call"),
}


def _check_variable(name: str) -> str:
    if not re.fullmatch(r"\w+(\.\w+)*", name) or name in ("local", "inputs"):
        raise ValueError(f"{name!r} is no variable. Write one like total or local.tries.")
    if name.split(".")[0] == "vars":
        raise ValueError("vars is read-only.")
    return name


Variable = Annotated[str, AfterValidator(_check_variable)]


class Guarded(Spec):
    when: Expression | None = Field(None, alias="if")

    def applies(self, scope: JsonObject, limits: Limits) -> bool:
        return self.when is None or self.when.holds(scope, limits)


class Valued(Spec):
    value: Json = None
    value_from: Expression | None = Field(
        None, validation_alias=AliasChoices("valueFrom", "value_from")
    )

    @model_validator(mode="after")
    def _takes_one_source(self) -> Self:
        if self.value is not None and self.value_from:
            raise Mistake("Give `value` or `valueFrom`, never both.")
        return self

    @property
    def has_value(self) -> bool:
        return self.value is not None or self.value_from is not None

    def evaluate(self, scope: JsonObject, limits: Limits) -> Json:
        value = (
            self.value_from.value(scope, limits) if self.value_from else fill_all(self.value, scope)
        )
        return None if value is ABSENT else value


class Set(Guarded, Valued):
    action: Literal["set"]
    name: Variable


class Inc(Guarded):
    action: Literal["inc"]
    name: Variable
    by: int = 1


class Get(Guarded, Valued):
    action: Literal["get", "load"]
    inputs: list[str] | None = None
    overwrite: bool = False


class Save(Guarded):
    action: Literal["save"]
    inputs: list[str] | None = None
    name: Variable | None = None
    """For one listed input, its variable. Otherwise a prefix."""


class Say(Guarded):
    action: Literal["say"]
    text: str
    role: Literal["assistant", "user"] = "assistant"


class Saved(Spec):
    source: Expression = Field(alias="from")
    to: Variable


class Result(Spec):
    save: list[Saved] = []


class Call(Guarded):
    action: Literal["call"]
    name: str
    arguments: JsonObject = {}
    result: Result = Field(default_factory=Result)
    auto_populate: Json = Field(
        None, validation_alias=AliasChoices("auto_populate", "autoPopulate")
    )
    """An old setting of the format, which has no effect."""


Act: TypeAlias = Set | Inc | Get | Save | Say | Call
_ACTS: dict[str, type[Act]] = {"set": Set, "inc": Inc, "get": Get, "load": Get, "save": Save}
_ACTS |= {"say": Say, "call": Call}


def _read_act(written: Any, info: ValidationInfo) -> Act:
    name = spelling(str(written.get("action")), _ACTS) if isinstance(written, dict) else ""
    if name not in _ACTS:
        raise Mistake(unknown("action", name, _ACTS), "action")
    if name not in (allowed := _ALLOWED[info.field_name or ""]):
        raise Mistake(f"The hook {info.field_name} allows only: {', '.join(allowed)}.", "action")
    return _ACTS[name].model_validate(written)


Acts = list[Annotated[Act, PlainValidator(_read_act, json_schema_input_type=Act)]]


class Hooks(Spec):
    start: Acts = []
    enter: Acts = []
    presubmit: Acts = []
    submit: Acts = []
