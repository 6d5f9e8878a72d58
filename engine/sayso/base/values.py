"""JSON, the only form in which sayso keeps data."""

import hashlib
import json
import math
import operator
from collections.abc import Callable, Container
from decimal import Decimal
from typing import Any, NoReturn, Self, TypeAlias

import msgspec
import pydantic_core
from pydantic import BaseModel

from sayso.base.errors import Invalid, LimitPassed, Place, Problem
from sayso.base.limits import Limits
from sayso.base.sharing import pause

Json: TypeAlias = Any
JsonObject: TypeAlias = dict[str, Any]

_LONGEST_INTEGER_BITS = 1024
_MOST_PLACES = 400
_UNBROKEN_CHARS = 500_000


def _exactly(compare: Callable[[Decimal, Decimal], bool]) -> Callable[[float, Any], bool]:
    def method(one: float, other: Any) -> Any:
        if not isinstance(other, int | float):
            return NotImplemented
        return compare(to_decimal(one), to_decimal(other))

    return method


class Written(float):
    """A number whose digits a float would change, such as 149.90. `read_number` makes it.

    It is shown, stored, sent and compared as it was written. Arithmetic on it gives a plain float.
    """

    __slots__ = ("text",)
    text: str

    __eq__, __ne__ = _exactly(operator.eq), _exactly(operator.ne)
    __lt__, __le__ = _exactly(operator.lt), _exactly(operator.le)
    __gt__, __ge__ = _exactly(operator.gt), _exactly(operator.ge)
    __hash__ = float.__hash__

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number

    def __repr__(self) -> str:
        return self.text

    def is_integer(self) -> bool:
        return to_decimal(self) == to_decimal(self).to_integral_value()

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (self.text,)


def read_number(text: str) -> float:
    """The number that `text`, a JSON number, stands for."""
    if text.lstrip("-").isdecimal():
        return int(text)
    number = float(text)
    # What a float itself writes must come back as a float: a record's `float` takes no subclass.
    if text == repr(number) or text == encode(number).decode():
        return number
    out_of_range = "e" in text.lower() and not 0 < abs(number) < math.inf
    return number if out_of_range else Written(text)


def is_number(value: Json) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def to_decimal(number: float) -> Decimal:
    """Exactly as it reads: 12.35, and not the binary fraction nearest to that."""
    return Decimal(number if isinstance(number, int) else repr(number))


def from_decimal(number: Decimal) -> float:
    if not number.is_finite():
        return math.nan if number.is_nan() else float(number)
    return read_number(format(number, "f" if abs(number.adjusted()) < _MOST_PLACES else "e"))


def read_decimal(text: str) -> float:
    """A number as people write it, which may start with + or with zeros."""
    return from_decimal(Decimal(text))


def _encodable(value: object) -> object:
    if isinstance(value, Written):
        return msgspec.Raw(value.text)
    if isinstance(value, BaseModel):  # Pydantic's own JSON would drop a number's digits.
        return value.model_dump(by_alias=True)
    return pydantic_core.to_jsonable_python(value)


encode = msgspec.json.Encoder(enc_hook=_encodable).encode
# For what sayso itself stored.
decode = msgspec.json.Decoder(float_hook=read_number).decode


def decode_only(text: str, keys: Container[str]) -> JsonObject:
    """Some keys of a stored object. The others' values are skipped, at little cost."""
    found = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
    return {key: decode(value) for key, value in found.items() if key in keys}


def dumps(value: object, indent: int = -1) -> str:
    """With an `indent` of 0 it is one line, with a space after each comma and colon."""
    text = encode(value).decode()
    return text if indent < 0 else msgspec.json.format(text, indent=indent)


def loads(text: str | bytes, *, unique_keys: bool = False) -> Json:
    """JSON from outside, with each number's digits kept. Anything else raises a ValueError."""
    pairs = without_repeats if unique_keys else None
    try:
        return json.loads(
            text, parse_float=read_number, parse_constant=_refuse_constant, object_pairs_hook=pairs
        )
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON number")


def as_text(value: Json) -> str:
    """A value as it reads in a sentence: text bare, anything else as JSON."""
    return value if isinstance(value, str) else dumps(value, indent=0)


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def with_changes(fields: JsonObject, changes: JsonObject) -> JsonObject:
    """Apply an edit, in which null removes a field."""
    merged = fields | changes
    return {key: value for key, value in merged.items() if value is not None or key not in changes}


def fingerprint(value: Json, *, as_written: bool = False) -> str:
    """The same for equal values, whatever their key order and whether 40 is written 40.0.

    With `as_written`, 2.10 differs from 2.1.
    """

    written = dumps(value)

    def canonical(text: str) -> float | list[str]:
        if len(written) > _UNBROKEN_CHARS:
            pause()
        number = read_number(text)
        if isinstance(number, Written) and (as_written or number != float(number)):
            return ["number", text]
        return int(number) if float(number).is_integer() else float(number)

    whole = json.loads(written, parse_float=canonical)
    return hashlib.sha256(json.dumps(whole, sort_keys=True).encode()).hexdigest()[:32]


def plain(value: object, what: str, limits: Limits, size_limit: str = "value_bytes") -> Json:
    """Copy outside data as plain JSON, or say which part of it cannot be stored.

    The size is counted on the way, so a YAML alias bomb is refused before it is expanded.
    """
    return _Copier(what, limits, size_limit).copy(value, ())


class _Copier:
    def __init__(self, what: str, limits: Limits, size_limit: str) -> None:
        self.what, self.limits, self.size_limit = what, limits, size_limit
        self.room: float = getattr(limits, size_limit)

    def copy(self, value: object, at: Place) -> Json:
        pause()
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
        if isinstance(value, (int, float, Decimal)):
            return self.number(from_decimal(value) if isinstance(value, Decimal) else value, at)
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
        if isinstance(value, Written):
            if len(value.text) > _MOST_PLACES:
                raise self.refuse("the number is too long; pass it as text", at)
            self.room -= len(value.text)
            return value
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
