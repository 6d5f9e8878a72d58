"""Optional fields: which a schema declares, and what it means when one is null or left out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from sayso.base.sharing import pause
from sayso.base.values import Json, JsonObject

_TYPING_KEYWORDS = {"type", "enum", "const", "anyOf", "oneOf", "allOf", "not", "$ref"}


class Declaring(ABC):
    """A scope that knows which of its values may be left out."""

    @abstractmethod
    def is_optional(self, path: Sequence[str]) -> bool: ...


class Arguments(dict[str, Json], Declaring):
    """A scope in which `{{amount}}` and `@input.amount` both mean a field of the input."""

    def __init__(self, given: JsonObject, schema: JsonObject | None) -> None:
        super().__init__(given, input=given)
        self.schema = schema or {}

    def is_optional(self, path: Sequence[str]) -> bool:
        return declares_optional(self.schema, path[1:] if path[0] == "input" else path)


def declares_optional(schema: JsonObject, path: Sequence[str]) -> bool:
    if not path:
        return False
    holder, name = schema_at(schema, path[:-1]), path[-1]
    return name in holder.get("properties", {}) and name not in holder.get("required", [])


def schema_at(schema: JsonObject, path: Sequence[str]) -> JsonObject:
    """What is declared of the value at a path. Empty if nothing is."""
    for part in path:
        inner = schema.get("properties", {}).get(part, schema.get("items"))
        schema = _opened(inner, schema)
    return schema


def unwrapped(field: Json, outer: JsonObject, carried: JsonObject) -> JsonObject:
    """A field's schema, seen through `X | None` and a reference to the outer `$defs`."""
    if not isinstance(field, dict):
        return {}
    choices = [each for each in field.get("anyOf", []) if each != {"type": "null"}]
    if len(choices) == 1 and isinstance(choices[0], dict):
        field = choices[0] | field
    target = outer.get("$defs", {}).get(field.get("$ref", "").split("/")[-1])
    return {**(target if isinstance(target, dict) else {}), **carried, **field}


def _opened(field: Json, outer: JsonObject) -> JsonObject:
    """It takes the `$defs` along, so that its own fields can be opened in turn."""
    return unwrapped(field, outer, {"$defs": outer.get("$defs", {})})


def names_null(field: Json) -> bool:
    """Whether a field's schema says outright that it may be null."""
    if not isinstance(field, dict):
        return False
    kinds = field.get("type", [])
    choices = [*field.get("anyOf", []), *field.get("oneOf", [])]
    return (
        "null" in ([kinds] if isinstance(kinds, str) else kinds)
        or None in field.get("enum", [field.get("const", False)])
        or any(map(names_null, choices))
    )


def with_defaults(value: Json, schema: JsonObject) -> Json:
    """At any depth, an optional field that says nothing takes its default, or is left out."""
    if isinstance(value, list):
        item = _opened(schema.get("items"), schema)
        nested = "properties" in item or "items" in item
        return [with_defaults(each, item) for each in value] if nested else value
    if not isinstance(value, dict) or "properties" not in schema:
        return value
    pause()
    filled = dict(value)
    for name, written in schema["properties"].items():
        field = _opened(written, schema)
        optional = name not in schema.get("required", [])
        if name in value and not (optional and _says_nothing(value[name], field)):
            filled[name] = with_defaults(value[name], field)
        elif "default" in field and (field["default"] is not None or _takes_null(field)):
            filled[name] = field["default"]
        else:
            filled.pop(name, None)
    return filled


def _takes_null(field: JsonObject) -> bool:
    return names_null(field) or not field.keys() & _TYPING_KEYWORDS


def _says_nothing(value: Json, field: JsonObject) -> bool:
    """Forms and models fill in null or a blank. Where the field can hold that, it is a value."""
    if value is None:
        return not names_null(field) and ("default" in field or not _takes_null(field))
    if not isinstance(value, str) or value.strip():
        return False
    if "enum" in field:
        return value not in field["enum"]
    return "format" in field or "string" not in field.get("type", "string")
