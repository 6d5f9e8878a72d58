"""What `greaterThan` and its like can compare: numbers, dates and times."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from typing import TypeAlias

from sayso.base.values import Json, is_number, to_decimal

Ordered: TypeAlias = Decimal | date | datetime | time

WANTED = "a number, a date like 2030-01-31 or a time like 09:00 or 2030-01-31T09:00:00Z"
RULE = "Both must be numbers, dates or times of day, and if one time has a zone, so must the other."

_PLAIN_NUMBER, _ANY_NUMBER = r"[+-]?\d+(\.\d+)?", r"[+-]?\d+(_\d+)*(\.\d+)?(E[+-]?\d{1,3})?"
_DATE = r"\d{4}-\d\d-\d\d"


def read(value: Json, *, fixed: bool = False) -> Ordered | None:
    """Only a definition's `fixed` text may be like 9e-9, which a server could read as 9."""
    if not isinstance(value, str):
        return to_decimal(value) if is_number(value) else None
    text = value.strip().upper()
    if re.fullmatch(_ANY_NUMBER if fixed else _PLAIN_NUMBER, text):
        return Decimal(text)
    with suppress(ValueError):
        if re.fullmatch(_DATE, text):
            return date.fromisoformat(text)
        if re.match(rf"{_DATE}[T ]\d\d:", text):
            return datetime.fromisoformat(text)
        if found := re.fullmatch(r"(\d\d?)(:\d\d(:\d\d(\.\d+)?)?)", text):
            return time.fromisoformat(found[1].zfill(2) + found[2])
    return None


def alike(one: Ordered, other: Ordered) -> tuple[Ordered, Ordered] | None:
    """The two in a form that compares, if any. Beside a date, a time counts as its day."""
    if {type(one), type(other)} == {date, datetime}:
        return _day(one), _day(other)
    return (one, other) if _kind(one) == _kind(other) else None


def _day(value: Ordered) -> Ordered:
    return value.date() if isinstance(value, datetime) else value


def _kind(value: Ordered) -> tuple[type, bool]:
    return type(value), isinstance(value, datetime) and value.tzinfo is not None
