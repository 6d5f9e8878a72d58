"""JSON Schema, which types inputs, arguments and forms."""

import re
from collections.abc import Mapping
from typing import Annotated

from jsonschema import Draft202012Validator
from pydantic import AfterValidator

from sayso.base.errors import Invalid, Problem
from sayso.base.json_faults import why_not_json
from sayso.base.limits import Limits
from sayso.base.specs import Mistake, unknown
from sayso.base.values import (
    Json,
    JsonObject,
    as_text,
    dumps,
    loads,
    read_decimal,
    shorten,
)
from sayso.language.optional import unwrapped, with_defaults
from sayso.language.validation import schema_fault, validate

_NUMBER = re.compile(r"[$€£]?([+-]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d{1,30})(?:\.\d{1,30})?)[$€£]?")
_MAY_BE_BLANK = ("description", "title", "examples", "properties", "required")
_USUAL = {*Draft202012Validator.VALIDATORS, "title", "description", "$schema", "$id", "$defs"}
KEYWORDS = _USUAL | {"then", "else", "examples", "$comment"}
"""What may stand at the top of a schema."""
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def _as_meant(schema: Json) -> Json:
    """Without the blank keywords that restrict nothing, and with each type in small letters."""
    if not isinstance(schema, dict):
        return schema
    tidy = {key: x for key, x in schema.items() if x is not None or key not in _MAY_BE_BLANK}
    if isinstance(tidy.get("type"), str):
        tidy["type"] = tidy["type"].lower()
    if is_table(tidy):
        tidy["type"] = tidy.get("type", "array")
    if "items" in tidy:
        tidy["items"] = _as_meant(tidy["items"])
    for key in ("properties", "$defs"):
        if isinstance(tidy.get(key), dict):
            tidy[key] = {name: _as_meant(each) for name, each in tidy[key].items()}
    return tidy


def _check_schema(written: JsonObject) -> JsonObject:
    schema = _as_meant(written)
    if fault := schema_fault(schema):
        raise Mistake(*fault)
    for key in schema.keys() - KEYWORDS:
        raise Mistake(f"{unknown('keyword', key, _USUAL)} Fields go under `properties`.", key)
    if '"patternProperties":' in dumps(schema):
        raise Mistake("patternProperties is not supported, because its time cannot be bounded.")
    if schema.get("type", "object") != "object":
        raise Mistake("must be 'object'.", "type")
    return closed(schema)


Schema = Annotated[JsonObject, AfterValidator(_check_schema)]


def closed(schema: JsonObject) -> JsonObject:
    """An object's schema that refuses undeclared keys, unless it says otherwise."""
    return {"type": "object", "properties": {}, "additionalProperties": False, **schema}


def fields(schema: JsonObject) -> dict[str, JsonObject]:
    """Each field's own schema, seen through `X | None` and references to `$defs`."""
    return {name: unwrapped(x, schema, {}) for name, x in schema.get("properties", {}).items()}


def kind_of(field: JsonObject) -> str | None:
    """Its type, other than null."""
    kind: str | list[str] | None = field.get("type")
    return next((each for each in kind if each != "null"), None) if isinstance(kind, list) else kind


def is_table(field: JsonObject) -> bool:
    """Whether it is a list of rows, which may be given as a file."""
    return field.get("format") == "table" and kind_of(field) in ("array", None)


def tables(schema: JsonObject | None) -> list[str]:
    return [name for name, field in fields(schema or {}).items() if is_table(field)]


def conform(
    data: JsonObject, schema: JsonObject, limits: Limits, *, formats: bool = True
) -> JsonObject:
    """The data with its defaults filled in, or `Invalid` with a problem for each wrong field."""
    data = dict(with_defaults(data, schema))
    validate(data, schema, limits, formats)
    return data


def from_typed(typed: Mapping[str, str], schema: JsonObject | None) -> JsonObject:
    """Turn what a person typed, in a command or a form, into the values that the schema asks for.

    Without a schema, plain numbers, true and false become what they look like.
    """
    known = fields(schema or {})
    required = (schema or {}).get("required", [])
    data: JsonObject = {}
    problems = []
    for given, text in typed.items():
        name = field_name(given, known)
        try:
            if name in data:
                raise ValueError("is given twice. Keep one.")
            if is_unfilled(text, required=name in required):
                cause = f"is only {text.strip()}" if text.strip() else "is blank"
                raise ValueError(f"{cause}. Give it a value.")
            data[name] = read_typed(text, known[name]) if name in known else _guess(text)
        except ValueError as error:
            problems.append(Problem(str(error), (name,)))
    if problems:
        raise Invalid(problems)
    return data


def field_name(typed: str, known: Mapping[str, JsonObject]) -> str:
    """As the schema spells it, whatever the letter case."""
    alike = (name for name in known if name.casefold() == typed.casefold())
    return typed if typed in known else next(alike, typed)


def is_unfilled(text: str, *, required: bool) -> bool:
    """Whether it is the … of a pasted example, or a blank where a value is needed."""
    return text.strip() in ("…", "...") or (required and not text.strip())


def read_typed(text: str, field: JsonObject) -> Json:
    for spell in (str, str.casefold):
        for choice in field.get("enum", []):
            if spell(as_text(choice)) == spell(text):
                return choice
    kind = kind_of(field)
    if kind in ("number", "integer", "object") and not text.strip():
        return text  # `conform` gives a blank its default.
    if kind in ("number", "integer"):
        return _number(text)
    if kind == "boolean" and text.casefold() in _TRUTHS:
        return _TRUTHS[text.casefold()]
    if kind in ("array", "object"):
        return _structure(text, field)
    return text if kind else _guess(text)


def _number(text: str) -> Json:
    found = _NUMBER.fullmatch(text.strip())
    if not found:
        raise ValueError(f"{shorten(text, 40)!r} is not a number. Write it like 1500 or 1500.50.")
    return read_decimal(found[1].replace(",", ""))


def _structure(text: str, field: JsonObject) -> Json:
    if is_table(field) and text.strip() and not text.lstrip().startswith(("[", "```")):
        raise ValueError(
            "is a table. Give a JSON list, or a CSV or XLSX file: "
            "as @FILE in a terminal, or in Slack by leaving it out, which opens a form."
        )
    if field.get("type") == "array" and not text.lstrip().startswith(("[", "```")):
        item = field["items"] if isinstance(field.get("items"), dict) else {"type": "string"}
        return [read_typed(part.strip(), item) for part in text.split(",") if part.strip()]
    try:
        return loads(text)
    except ValueError as error:
        raise ValueError(f"is not JSON: {why_not_json(text, error)}") from None


def _guess(text: str) -> Json:
    # Only what reads back the same, so that 007 and 1.10 stay text.
    if re.fullmatch(r"true|false|-?(0|[1-9]\d{0,14})(\.\d{0,8}[1-9])?", text):
        return loads(text)
    return text
