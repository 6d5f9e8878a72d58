"""The base of everything that people write: settings, definitions, actions and requests."""

import difflib
import re
import zoneinfo
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import time
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, TypeVar, get_args, get_origin

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    GetJsonSchemaHandler,
    ValidationError,
    WithJsonSchema,
    model_validator,
)
from pydantic.fields import FieldInfo
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import ErrorDetails

from sayso.base.clock import parse_duration
from sayso.base.errors import Invalid, Problem
from sayso.base.sharing import pause

_MOST_PROBLEMS = 20
BLANK = "is blank. Give it a value, or remove it if it is optional."


class Mistake(ValueError):
    """Raised by a validator to point at a place below the value it was given."""

    def __init__(self, message: str, *at: str | int) -> None:
        super().__init__(message)
        self.at = at


@dataclass(frozen=True)
class _Stray:
    """Stands in for the value of an unknown key, so that pydantic's error can carry advice."""

    key: str
    known: list[str]


class Spec(BaseModel):
    """Immutable, and strict about keys: a misspelt `approval` must not leave an action ungated."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    inherits: ClassVar[bool] = False
    """A key that is left out takes another's value, so a blank one could mean either."""

    @model_validator(mode="before")
    @classmethod
    def _read_as_meant(cls, data: Any) -> Any:
        """A blank text, list or section is an empty one, and a choice has any letter case."""
        pause()
        if not isinstance(data, dict):
            return data
        choices, may_be_blank = cls._leeway()
        return {
            key: _respelt(value, choices[key]) if key in choices else value
            for key, value in data.items()
            if value is not None or key not in may_be_blank
        }

    @classmethod
    @cache
    def _leeway(cls) -> tuple[dict[str, list[str]], set[str]]:
        fields = cls._fields_by_key().items()
        choices = {key: found for key, each in fields if (found := _choices(each.annotation))}
        return choices, {key for key, each in fields if _starts_empty(each) and not cls.inherits}

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        return cls.refusing_keys_outside(cls.spellings(), data) if isinstance(data, dict) else data

    @classmethod
    def __get_pydantic_json_schema__(
        cls, core: Any, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        generated = handler(core)
        cls.describe(handler.resolve_ref_schema(generated), handler)
        return generated

    @classmethod
    def describe(cls, schema: JsonSchemaValue, handler: GetJsonSchemaHandler) -> None:
        """Make the generated schema allow what the validators do. Here: every spelling of a key."""
        for field in cls.model_fields.values():
            if isinstance(field.validation_alias, AliasChoices):
                first, *others = map(str, field.validation_alias.choices)
                if first in schema.get("properties", {}):
                    schema["properties"] |= dict.fromkeys(others, schema["properties"][first])
                    schema["required"] = [x for x in schema.get("required", []) if x != first]

    @staticmethod
    def refusing_keys_outside(known: list[str], data: dict[str, Any]) -> dict[str, Any]:
        """It raises nothing yet, so that the other mistakes are found in the same go."""
        return data | {key: _Stray(key, known) for key in data if key not in known}

    @classmethod
    @cache
    def spellings(cls) -> list[str]:
        return list(cls._fields_by_key())

    @classmethod
    def _fields_by_key(cls) -> dict[str, FieldInfo]:
        fields = {}
        for name, field in cls.model_fields.items():
            alias = field.validation_alias or name
            for key in alias.choices if isinstance(alias, AliasChoices) else [alias]:
                fields[str(key)] = field
        return fields


def _starts_empty(field: FieldInfo) -> bool:
    return field.default in ("", [], {}) or field.default_factory is field.annotation


def _choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return [each for each in get_args(annotation) if isinstance(each, str)]
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]


def _respelt(value: Any, choices: list[str]) -> Any:
    if isinstance(value, list):
        return [spelling(each, choices) for each in value]
    if isinstance(value, dict):
        return {spelling(key, choices): each for key, each in value.items()}
    return spelling(value, choices)


def spelling(written: Any, choices: Iterable[str]) -> Any:
    """The choice that was meant, whatever the letter case. Anything else stays as it is."""
    if not isinstance(written, str):
        return written
    return next((x for x in choices if x.casefold() == written.strip().casefold()), written)


SpecT = TypeVar("SpecT", bound=BaseModel)


def parse(spec: type[SpecT], data: object, context: object = None) -> SpecT:
    try:
        return spec.model_validate(data, context=context)
    except ValidationError as error:
        found = error.errors()[:_MOST_PROBLEMS]
    meant = {
        (*each["loc"][:-1], nearest(stray.key, stray.known))
        for each in found
        if isinstance(stray := each["input"], _Stray)
    }
    # A required key that is misspelt is one mistake, not two.
    raise Invalid([_problem(x) for x in found if x["type"] != "missing" or x["loc"] not in meant])


def _problem(details: ErrorDetails) -> Problem:
    at, cause = details["loc"], details.get("ctx", {}).get("error")
    if isinstance(stray := details["input"], _Stray):
        return Problem(unknown("key", stray.key, stray.known), at)
    if details["input"] is None and at and not isinstance(cause, Mistake):
        return Problem(BLANK, at)
    if isinstance(cause, Exception):
        return Problem(str(cause), (*at, *getattr(cause, "at", ())))
    if details["type"] == "missing":
        return Problem(f"{at[-1]!r} is required.", at[:-1])
    if details["type"] in ("model_type", "dict_type"):
        return Problem("should be a mapping of keys to values.", at)
    return Problem(details["msg"].removeprefix("Input ") + ".", at)


def nearest(name: str, known: Iterable[str]) -> str | None:
    by_fold = {each.casefold(): each for each in known}
    found = difflib.get_close_matches(name[:100].casefold(), by_fold, n=1)
    return by_fold[found[0]] if found else None


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Say that a name does not exist, and offer the nearest one or the choices."""
    choices = sorted(known)
    message = f"There is no {what} {name[:100]!r}."
    if close := nearest(name, choices):
        return f"{message} Did you mean {close!r}?"
    more = ", …" if len(choices) > 20 else "."
    return f"{message} Choose from: {', '.join(choices[:20])}{more}" if choices else message


def _check_name(name: str) -> str:
    # Any action or definition can be a model's tool, and these are the rules for tool names.
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):
        raise ValueError(
            f"{name[:100]!r} cannot be a name. Use up to 64 ASCII letters, digits, _ and -, "
            "starting with a letter or digit."
        )
    return name


def _check_zone(name: str) -> str:
    zones = {zone.casefold(): zone for zone in zoneinfo.available_timezones()}
    if name.casefold() not in zones:
        close = nearest(name, zones.values()) or "Europe/Berlin"
        raise ValueError(f"There is no time zone {name!r}. Use an IANA name, such as {close}.")
    return zones[name.casefold()]


def _read_time(text: object) -> time:
    found = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", str(text))
    if not found:
        raise ValueError(f"{text!r} is not a time of day. Write it like 09:00 or 17:30.")
    return time(int(found[1]), int(found[2]))


def check_context_key(name: str) -> str:
    if name in ("input", "now") or name.startswith("__"):
        raise ValueError(f"{name!r} is reserved: input, now and __ names cannot be overwritten.")
    if not re.fullmatch(r"[\w-]+", name):
        raise ValueError(f"{name!r} could not be referred to. Use letters, digits, _ and -.")
    return name


ContextKey = Annotated[str, AfterValidator(check_context_key)]
Zone = Annotated[str, AfterValidator(_check_zone)]
TimeOfDay = Annotated[
    time, BeforeValidator(_read_time), WithJsonSchema({"type": "string", "examples": ["09:00"]})
]
Name = Annotated[str, AfterValidator(_check_name)]
Duration = Annotated[
    float,
    BeforeValidator(parse_duration),
    WithJsonSchema({"type": "string", "examples": ["90s", "4h", "3d"]}),
]
