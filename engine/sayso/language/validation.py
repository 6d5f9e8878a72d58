"""Checks data against a JSON Schema: here while that is quick, or else in a helper process."""

import itertools
import math
import re
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker, SchemaError, ValidationError, validators
from referencing import Registry
from referencing.exceptions import Unresolvable

from sayso.base import offload
from sayso.base.errors import Invalid, Problem
from sayso.base.limits import Limits
from sayso.base.sharing import SLICE_SECONDS, pause
from sayso.base.specs import BLANK, unknown
from sayso.base.values import (
    Json,
    JsonObject,
    Written,
    as_text,
    dumps,
    encode,
    is_number,
    loads,
    shorten,
    to_decimal,
)
from sayso.language.patterns import search

# Those that jsonschema can check without a further package.
_FORMATS = FormatChecker(["date", "email", "ipv4", "ipv6", "uuid"])
_INLINE_DATA_BYTES, _INLINE_SCHEMA_BYTES = 100_000, 10_000
_INLINE_SECONDS = 3 * SLICE_SECONDS
# With these, jsonschema works on without passing through our keywords, which watch the time.
_UNWATCHED = re.compile(r'"(?:unevaluated\w+|patternProperties|\$schema)":|json-schema\.org')
_PLAIN_KEYWORDS = {"type", "format", "title", "description", "default", "examples"}
_OBJECT_KEYWORDS = _PLAIN_KEYWORDS - {"format"} | {"properties", "required", "additionalProperties"}
_TYPES_OF: dict[type, tuple[str, ...]] = {
    str: ("string",),
    bool: ("boolean",),
    int: ("integer", "number"),
    float: ("number",),
    Written: ("number",),
}
_deadline = ContextVar("deadline", default=math.inf)


class _TooSlow(Exception):
    pass


def validate(data: JsonObject, schema: JsonObject, limits: Limits, formats: bool) -> None:
    pause()
    if _plainly_fits(data, schema, _FORMATS if formats else None):
        return None
    text = dumps({key: value for key, value in schema.items() if key != "$schema"})
    if len(encode(data)) <= _INLINE_DATA_BYTES and not _UNWATCHED.search(text):
        with suppress(_TooSlow):
            return _validate(data, text, limits, formats, _INLINE_SECONDS)
    given = (data, text, limits.model_dump(), formats)
    return offload.call(_validate_apart, *given, what="The check against the schema", limits=limits)


def schema_fault(schema: JsonObject) -> list[Json] | None:
    """What makes it no JSON Schema, followed by the path to that."""
    pause()
    if len(encode(schema)) <= _INLINE_SCHEMA_BYTES:
        return _schema_fault(schema)
    # No setting applies, since a stored definition must parse under any.
    limits = Limits(compute_seconds=60)
    return offload.call(_schema_fault, schema, what="Reading the schema", limits=limits)


def _schema_fault(schema: JsonObject) -> list[Json] | None:
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        cause = BLANK if error.instance is None else f"is not valid JSON Schema: {error.message}."
        return [cause, *error.path]
    return None


def _validate_apart(data: JsonObject, schema: str, limits: JsonObject, formats: bool) -> None:
    _validate(data, schema, Limits.model_validate(limits), formats, math.inf)


def _validate(data: JsonObject, schema: str, limits: Limits, formats: bool, seconds: float) -> None:
    errors = _validator(schema, limits, formats).iter_errors(data)
    _deadline.set(time.thread_time() + seconds)
    try:
        problems = [each for error in itertools.islice(errors, 20) for each in _explain(error)]
    except Unresolvable as error:
        raise Invalid(f"The schema refers to {error.ref!r}, which it does not hold.") from None
    except RecursionError:
        raise Invalid("The schema refers to itself without end.") from None
    if problems:
        raise Invalid(list(dict.fromkeys(problems))[:20])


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

    ours: dict[str, Any] = {
        "pattern": pattern,
        "multipleOf": _multiple_of,
        "uniqueItems": _unique_items,
        "properties": _properties,
    }
    keywords: dict[str, Any] = {**Draft202012Validator.VALIDATORS, **ours}
    watched = {name: _watched(keyword) for name, keyword in keywords.items()}
    return validators.extend(Draft202012Validator, watched)


def _watched(keyword: Callable[..., Any]) -> Callable[..., Any]:
    def check(*arguments: Any) -> Any:
        if time.thread_time() > _deadline.get():
            raise _TooSlow
        return keyword(*arguments)

    return check


def _properties(
    validator: Any, wanted: JsonObject, value: Json, _: Any
) -> Iterator[ValidationError]:
    # jsonschema makes a validator for each value, which is most of the time that a table takes.
    if isinstance(value, dict):
        for name, field in wanted.items():
            if name in value and not _plainly_fits(value[name], field, validator.format_checker):
                yield from validator.descend(value[name], field, path=name, schema_path=name)


def _plainly_fits(value: Json, field: Json, formats: FormatChecker | None) -> bool:
    """Tells the usual cases at a fraction of jsonschema's cost. False leaves it to jsonschema."""
    if not isinstance(field, dict):
        return False
    if field.keys() <= _PLAIN_KEYWORDS:
        return ("type" not in field or field["type"] in _TYPES_OF.get(type(value), ())) and (
            "format" not in field or not formats or formats.conforms(value, field["format"])
        )
    declared = field.get("properties", {})
    return (
        field.keys() <= _OBJECT_KEYWORDS
        and field.get("type") == "object"
        and isinstance(value, dict)
        and all(name in value for name in field.get("required", ()))
        and all(_plainly_fits(each, declared.get(name), formats) for name, each in value.items())
    )


def _unique_items(_: Any, wanted: bool, value: Json, __: Any) -> Iterator[ValidationError]:
    # jsonschema compares every pair of objects.
    if wanted and isinstance(value, list) and len(set(map(_identity, value))) < len(value):
        yield ValidationError(f"{value!r} has non-unique elements")


def _identity(value: Json) -> Hashable:
    if isinstance(value, dict):
        return frozenset((key, _identity(item)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(map(_identity, value))
    # As text, since numbers can be chosen so that their hashes collide.
    return f"{Fraction(to_decimal(value))}".encode() if is_number(value) else value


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
