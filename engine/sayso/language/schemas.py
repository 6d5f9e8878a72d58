"""JSON Schema, which types inputs, arguments and forms."""

import itertools
import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from typing import Annotated, Any

from jsonschema import Draft202012Validator, FormatChecker, SchemaError, ValidationError, validators
from pydantic import AfterValidator
from referencing import Registry
from referencing.exceptions import Unresolvable

from sayso.base.errors import Invalid, Problem
from sayso.base.json_faults import why_not_json
from sayso.base.limits import Limits
from sayso.base.specs import BLANK, Mistake, unknown
from sayso.base.values import (
    Json,
    JsonObject,
    as_text,
    dumps,
    is_number,
    loads,
    read_decimal,
    shorten,
    to_decimal,
)
from sayso.language.conditions import search
from sayso.language.optional import with_defaults

_NUMBER = re.compile(r"[$€£]?([+-]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d{1,30})(?:\.\d{1,30})?)[$€£]?")
# Those that jsonschema can check without a further package.
_FORMATS = FormatChecker(["date", "email", "ipv4", "ipv6", "uuid"])
_MAY_BE_BLANK = ("description", "title", "examples", "properties", "required")
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def _as_meant(schema: Json) -> Json:
    """Without the blank keywords that restrict nothing, and with each type in small letters."""
    if not isinstance(schema, dict):
        return schema
    tidy = {key: x for key, x in schema.items() if x is not None or key not in _MAY_BE_BLANK}
    if isinstance(tidy.get("type"), str):
        tidy["type"] = tidy["type"].lower()
    if "items" in tidy:
        tidy["items"] = _as_meant(tidy["items"])
    for key in ("properties", "$defs"):
        if isinstance(tidy.get(key), dict):
            tidy[key] = {name: _as_meant(each) for name, each in tidy[key].items()}
    return tidy


def _check_schema(written: JsonObject) -> JsonObject:
    schema = _as_meant(written)
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        cause = BLANK if error.instance is None else f"is not valid JSON Schema: {error.message}."
        raise Mistake(cause, *error.path) from None
    known = {*Draft202012Validator.VALIDATORS, "title", "description", "$schema", "$id", "$defs"}
    for key in schema.keys() - known - {"then", "else", "examples", "$comment"}:
        raise Mistake(f"{unknown('keyword', key, known)} Fields go under `properties`.", key)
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

    def unwrap(field: Json) -> JsonObject:
        if not isinstance(field, dict):
            return {}
        choices = [each for each in field.get("anyOf", []) if each != {"type": "null"}]
        if len(choices) == 1 and isinstance(choices[0], dict):
            field = choices[0] | field
        target: JsonObject = schema.get("$defs", {}).get(field.get("$ref", "").split("/")[-1], {})
        return {**target, **field}

    return {name: unwrap(field) for name, field in schema.get("properties", {}).items()}


def conform(
    data: JsonObject, schema: JsonObject, limits: Limits, *, formats: bool = True
) -> JsonObject:
    """The data with its defaults filled in, or `Invalid` with a problem for each wrong field."""
    data = dict(with_defaults(data, schema))
    errors = _validator(dumps(schema), limits, formats).iter_errors(data)
    try:
        problems = [each for error in itertools.islice(errors, 20) for each in _explain(error)]
    except Unresolvable as error:
        raise Invalid(f"The schema refers to {error.ref!r}, which it does not hold.") from None
    except RecursionError:
        raise Invalid("The schema refers to itself without end.") from None
    if problems:
        raise Invalid(list(dict.fromkeys(problems))[:20])
    return data


@lru_cache(maxsize=1_024)
def _validator(schema: str, limits: Limits, formats: bool) -> Any:
    # An empty registry keeps `$ref` from fetching anything.
    return _validator_class(limits)(
        loads(schema), registry=Registry(), format_checker=_FORMATS if formats else None
    )


@cache
def _validator_class(limits: Limits) -> Any:
    def pattern(_: Any, wanted: str, value: Json, __: Any) -> Iterator[ValidationError]:
        if isinstance(value, str) and not search(wanted, value, limits):
            yield ValidationError(f"{value!r} does not match {wanted!r}")

    return validators.extend(Draft202012Validator, {"pattern": pattern, "multipleOf": _multiple_of})


def _multiple_of(_: Any, step: float, value: Json, __: Any) -> Iterator[ValidationError]:
    # In decimal, since as binary fractions 19.99 is no multiple of 0.01.
    if is_number(value) and Fraction(to_decimal(value)) % Fraction(to_decimal(step)):
        yield ValidationError(f"{value!r} is not a multiple of {step!r}")


def _explain(error: Any) -> list[Problem]:
    at = tuple(error.absolute_path)
    if error.validator == "required":
        absent = [name for name in error.validator_value if name not in error.instance]
        return [Problem("is required.", (*at, name)) for name in absent]
    if error.validator == "additionalProperties":
        known = error.schema.get("properties", {})
        extra = [name for name in error.instance if name not in known]
        return [Problem(unknown("field", name, known), at) for name in extra[:20]]
    value = repr(error.instance)
    if error.validator == "enum":
        choices = shorten(", ".join(map(as_text, error.validator_value)), 500)
        return [Problem(f"{shorten(value, 80)} is not one of: {choices}.", at)]
    wants_text = error.validator == "type" and error.validator_value == "string"
    if wants_text and is_number(error.instance):
        return [Problem(f"{shorten(value, 80)} is not of type 'string'. Put it in quotes.", at)]
    if error.validator == "format":
        wanted = {"date": "a date like 2030-01-31", "email": "an e-mail address"}
        name = wanted.get(error.validator_value, f"a valid {error.validator_value}")
        return [Problem(f"{shorten(value, 80)} is not {name}.", at)]
    return [Problem(error.message.replace(value, shorten(value, 80)) + ".", at)]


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
            data[name] = _read(text, known[name]) if name in known else _guess(text)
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


def _read(text: str, field: JsonObject) -> Json:
    for spell in (str, str.casefold):
        for choice in field.get("enum", []):
            if spell(as_text(choice)) == spell(text):
                return choice
    kind = field.get("type")
    if isinstance(kind, list):
        kind = next((each for each in kind if each != "null"), None)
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
    if field.get("type") == "array" and not text.lstrip().startswith(("[", "```")):
        item = field["items"] if isinstance(field.get("items"), dict) else {"type": "string"}
        return [_read(part.strip(), item) for part in text.split(",") if part.strip()]
    try:
        return loads(text)
    except ValueError as error:
        raise ValueError(f"is not JSON: {why_not_json(text, error)}") from None


def _guess(text: str) -> Json:
    # Only what reads back the same, so that 007 and 1.10 stay text.
    if re.fullmatch(r"true|false|-?(0|[1-9]\d{0,14})(\.\d{0,8}[1-9])?", text):
        return loads(text)
    return text
