"""OpenAPI's schemas as the JSON Schema that sayso checks arguments against."""

import re

from sayso.actions.openapi.description import Description
from sayso.base.files import CONTENT
from sayso.base.values import Json, JsonObject, dumps, fingerprint
from sayso.language.schemas import closed

_TEXT = {"type": "string"}
FILE = closed(
    {
        "properties": {"filename": _TEXT, "content_type": _TEXT, CONTENT: _TEXT},
        "required": ["filename", "content_type", CONTENT],
    }
)

_KEPT = {"type", "enum", "const", "format", "description", "dependentRequired", "uniqueItems"}
_KEPT |= {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
_KEPT |= {end + what for end in ("min", "max") for what in ("Length", "Items", "Properties")}
_HOLD_ONE = {"items", "additionalProperties", "propertyNames", "contains", "not"}
_HOLD_ONE |= {"if", "then", "else"}
_HOLD_MANY = {"allOf", "anyOf", "oneOf", "prefixItems"}


class Schemas:
    """Converts the schemas of one operation, and gathers what they refer to in `defs`."""

    def __init__(self, description: Description) -> None:
        self._description = description
        self._waiting: dict[str, str] = {}
        self._defs: JsonObject = {}

    def field(self, schema: Json) -> JsonObject:
        """An argument's schema. It is no mere reference, so that a form can show it."""
        return dict(self._convert(self._description.resolved(schema)))

    def defs(self) -> JsonObject:
        while self._waiting:
            name, reference = self._waiting.popitem()
            self._defs[name] = {}  # It may refer to itself.
            self._defs[name] = self._convert(self._description.target(reference))
        return self._defs

    def fields_of(self, schema: Json) -> tuple[JsonObject, list[str]] | None:
        """An object's fields and the required ones, unless it is more than a list of fields."""
        found: dict[str, list[Json]] = {}
        required: list[str] = []
        parts, is_listed = [self._description.resolved(schema)], False
        for part in parts:
            if (
                part.get("type", "object") not in ("object", ["object", "null"])
                or part.keys() & {"oneOf", "anyOf", "not", "if", "patternProperties"}
                or part.get("additionalProperties", False) is not False
            ):
                return None
            is_listed |= bool(part.get("properties")) or "additionalProperties" in part
            for name, each in (part.get("properties") or {}).items():
                found.setdefault(name, []).append(each)
            required += _required(part)
            inner = map(self._description.resolved, part.get("allOf") or [])
            parts += [each for each in inner if each not in parts]
        if not is_listed or set(required) - found.keys():
            return None
        fields = {
            name: self.field(each[0] if len(each) == 1 else {"allOf": each})
            for name, each in found.items()
            if not any(map(self._is_read_only, each))
        }
        return fields, [name for name in fields if name in required]

    def _is_read_only(self, schema: Json) -> bool:
        return self._description.resolved(schema).get("readOnly") is True

    def _convert(self, schema: Json) -> Json:
        if not isinstance(schema, dict):
            return schema is not False
        if schema.get("format") == "binary" or schema.get("type") == "file":
            return FILE | {"description": schema.get("description") or "A file."}
        made: JsonObject = {}
        for key, value in schema.items():
            if key in _HOLD_ONE:
                made[key] = self._convert(value)
            elif key in _HOLD_MANY and value:
                made[key] = [self._convert(each) for each in value]
            elif key == "$ref":
                made[key] = self._reference(value)
            elif (key in _KEPT and (value is not None or key == "const")) or (
                key == "pattern" and _compiles(value)
            ):
                made[key] = value
        made |= self._members(schema)
        if "patternProperties" in schema:  # sayso refuses it, so those keys are the server's job.
            made.pop("additionalProperties", None)
        if "oneOf" in made and "anyOf" not in made:
            # Real choices overlap, and are told apart by a discriminator or by the server.
            made["anyOf"] = made.pop("oneOf")
        if schema.get("default") is not None:
            # sayso would fill it in, and a PATCH would then reset what the caller left alone.
            note = f"The server's default is {dumps(schema['default'])}."
            made["description"] = f"{made.get('description', '')} {note}".strip()
        _with_numeric_bounds(made)
        return _or_null(made) if schema.get("nullable") is True else made

    def _members(self, schema: JsonObject) -> JsonObject:
        given = schema.get("properties") or {}
        kept = {name: self._convert(x) for name, x in given.items() if not self._is_read_only(x)}
        required = [name for name in _required(schema) if name in kept or name not in given]
        return {key: x for key, x in (("properties", kept), ("required", required)) if x}

    def _reference(self, reference: str) -> str:
        name = reference.removeprefix("#/components/schemas/")
        if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
            name = f"schema_{fingerprint(reference)[:12]}"
        if name not in self._defs:
            self._waiting[name] = reference
        return f"#/$defs/{name}"


def _required(schema: JsonObject) -> list[str]:
    names = schema.get("required")
    return list(dict.fromkeys(names)) if isinstance(names, list) else []


def _compiles(pattern: Json) -> bool:
    """A pattern in another dialect is left to the server."""
    try:
        re.compile(pattern)
    except (re.error, TypeError, OverflowError):
        return False
    return True


def _with_numeric_bounds(schema: JsonObject) -> None:
    """In 3.0, `exclusiveMinimum` is a flag on `minimum`."""
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(schema.get(flag), bool) and schema.pop(flag) and bound in schema:
            schema[flag] = schema.pop(bound)


def _or_null(schema: JsonObject) -> JsonObject:
    if not isinstance(schema.get("type"), str) or schema.keys() & {"$ref", *_HOLD_MANY}:
        return {"anyOf": [schema, {"type": "null"}]}
    if "enum" in schema and None not in schema["enum"]:
        schema["enum"] = [*schema["enum"], None]
    return schema | {"type": [schema["type"], "null"]}
