"""The base of actions that take a built-in step's fields."""

from functools import cache
from typing import Any, ClassVar, Generic, TypeVar, cast

from pydantic import Field, GetJsonSchemaHandler, model_validator

from sayso.actions.base import Action
from sayso.base.errors import Invalid
from sayso.base.limits import Limits
from sayso.base.specs import Spec, parse
from sayso.base.values import JsonObject
from sayso.language.schemas import closed
from sayso.language.templates import Template

FieldsT = TypeVar("FieldsT", bound=Spec)
_FIXED = "(fixed fields)"  # Gathered here, and never written.


class BuiltInAction(Action, Generic[FieldsT]):
    """The registration fixes some of the fields. Callers give the rest, and can override none."""

    takes: ClassVar[type[Spec]]

    fixed: Template = Field(alias=_FIXED)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        theirs = cls.takes.spellings()
        data = cls.refusing_keys_outside([*theirs, *(set(cls.spellings()) - {_FIXED})], data)
        own = {key: value for key, value in data.items() if key not in theirs}
        return own | {_FIXED: {key: data[key] for key in theirs if key in data}}

    @classmethod
    def describe(cls, schema: JsonObject, handler: GetJsonSchemaHandler) -> None:
        super().describe(schema, handler)
        schema["properties"].pop(_FIXED, None)
        schema["properties"] |= {name: {} for name in cls.takes.spellings()}
        schema["required"] = ["kind"]

    def arguments_schema(self) -> JsonObject:
        if self.parameters:
            return self.parameters
        whole, names = _schema_of(self.takes), self.placeholders()
        free = {k: v for k, v in whole["properties"].items() if k not in self.fixed.source}
        required = [*names, *(name for name in whole["required"] if name in free)]
        return closed({"properties": {name: {} for name in names} | free, "required": required})

    def accept(self, arguments: JsonObject, limits: Limits) -> JsonObject:
        names = self.placeholders()
        if taken := [key for key in arguments if key in self.fixed.source and key not in names]:
            raise Invalid(f"{self.action_name} fixes {', '.join(taken)}, which cannot be changed.")
        arguments = super().accept(arguments, limits)
        self.fields(arguments)
        return arguments

    def fields(self, arguments: JsonObject) -> FieldsT:
        given = {key: value for key, value in arguments.items() if key in self.takes.spellings()}
        return cast(FieldsT, parse(self.takes, given | self.fixed.render(self.scope(arguments))))


@cache
def _schema_of(fields: type[Spec]) -> JsonObject:
    return fields.model_json_schema()
