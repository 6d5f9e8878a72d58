"""JSON, the only form in which sayso keeps data."""

import hashlib
import json
import math
from typing import Any, TypeAlias

import msgspec
import pydantic_core

from sayso.base.errors import Invalid, LimitPassed, Place, Problem
from sayso.base.limits import Limits

Json: TypeAlias = Any
JsonObject: TypeAlias = dict[str, Any]

_LONGEST_INTEGER_BITS = 1024


# For what sayso itself stores. A view goes through its own model.
encode = msgspec.json.Encoder(enc_hook=pydantic_core.to_jsonable_python).encode
decode = msgspec.json.Decoder().decode


def dumps(value: object) -> str:
    return encode(value).decode()


def loads(text: str | bytes) -> Json:
    return pydantic_core.from_json(text, allow_inf_nan=False)


def as_text(value: Json) -> str:
    """A value as it reads in a sentence: text bare, anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def with_changes(fields: JsonObject, changes: JsonObject) -> JsonObject:
    """Apply an edit, in which null removes a field."""
    merged = fields | changes
    return {key: value for key, value in merged.items() if value is not None or key not in changes}


def fingerprint(value: Json) -> str:
    """The same for equal values, whatever their key order and whether 40 is written 40.0."""
    whole = json.loads(dumps(value), parse_float=_whole_if_possible)
    return hashlib.sha256(json.dumps(whole, sort_keys=True).encode()).hexdigest()[:32]


def _whole_if_possible(text: str) -> float:
    number = float(text)
    return int(number) if number.is_integer() else number


def plain(
    value: object,
    what: str,
    limits: Limits,
    size_limit: str = "value_bytes",
    most: float = math.inf,
) -> Json:
    """Copy outside data as plain JSON, or say which part of it cannot be stored.

    The size is counted on the way, so a YAML alias bomb is refused before it is expanded.
    `most` lowers the limit.
    """
    return _Copier(what, limits, size_limit, most).copy(value, ())


class _Copier:
    def __init__(self, what: str, limits: Limits, size_limit: str, most: float) -> None:
        self.what, self.limits, self.size_limit = what, limits, size_limit
        self.room: float = min(getattr(limits, size_limit), most)

    def copy(self, value: object, at: Place) -> Json:
        self.room -= 2
        if isinstance(value, str):
            self.room -= self.measure(value, at)
        if self.room < 0:
            allowed = getattr(self.limits, self.size_limit)
            raise LimitPassed(f"{self.what} has too many bytes", self.size_limit, allowed)
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, str):
            return str.__str__(value)  # Of a subclass, such as an enum, only the text.
        if isinstance(value, (int, float)):
            return self.number(value, at)
        if len(at) >= self.limits.json_depth:
            depth = self.limits.json_depth
            raise LimitPassed(f"{self.what} is nested too deeply", "json_depth", depth)
        if isinstance(value, (list, tuple)):
            return [self.copy(item, (*at, index)) for index, item in enumerate(value)]
        if isinstance(value, dict):
            return {self.key(key, at): self.copy(item, (*at, key)) for key, item in value.items()}
        raise self.refuse(f"a {type(value).__name__} is not JSON; use plain data", at)

    def number(self, value: float, at: Place) -> float:
        if isinstance(value, int) and value.bit_length() > _LONGEST_INTEGER_BITS:
            raise self.refuse("the number is too long; pass it as text", at)
        if isinstance(value, float) and not math.isfinite(value):
            raise self.refuse(f"{json.dumps(value)} is not a JSON number", at)
        return int(value) if isinstance(value, int) else float(value)

    def key(self, key: object, at: Place) -> str:
        if not isinstance(key, str):
            raise self.refuse(f"the key {key!r} must be text; put it in quotes", at)
        self.room -= self.measure(key, at)
        return str.__str__(key)

    def measure(self, text: str, at: Place) -> int:
        try:
            return len(text.encode())
        except UnicodeEncodeError:
            raise self.refuse("the text holds a lone surrogate, which is not Unicode", at) from None

    def refuse(self, message: str, at: Place) -> Invalid:
        return Invalid([Problem(message, at, self.what)])


def without_repeats(pairs: list[tuple[str, Json]]) -> Json:
    """For `json.loads`, which would otherwise keep the last of two values without a word."""
    found: dict[str, Json] = {}
    for key, value in pairs:
        if key in found:
            raise Invalid(f"The key {key!r} appears twice in one object. Keep one.")
        found[key] = value
    return found
