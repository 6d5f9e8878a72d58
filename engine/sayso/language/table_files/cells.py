"""A column's cells as the values that its schema asks for.

1.234 and 01/02/2030 have two readings each. The file's other cells decide, or else nothing does.
"""

import re
from collections.abc import Callable, Iterable
from datetime import date, datetime, time
from decimal import Decimal
from functools import partial
from typing import Any, TypeAlias

from sayso.base.values import Json, JsonObject, from_decimal, read_decimal, to_decimal
from sayso.language.schemas import kind_of, read_typed

Readings: TypeAlias = dict[str, Json]
"""What a text means under each convention that it fits."""

_EXACT_DIGITS = 15  # A spreadsheet keeps no more.
_SIGN = r"\s?[$€£¥]?\s?"
_AMOUNT = re.compile(rf"([-+−(]?){_SIGN}([-−]?)([\d.,][\d.,'’\s]{{0,60}}?){_SIGN}([-)]?)", re.ASCII)
_DIGITS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{other}'’ ]\d{{3}})+|[1-9]\d?(?:{other}\d\d)+{other}\d{{3}})"
        rf"(?:[{mark}]\d+)?"
    )
    for mark, other in [(".", ","), (",", r"\.")]
}
_EXPONENT = re.compile(r"-?\d(?:[.,](\d{1,20}))?[eE]([-+]?\d\d?)")
_ROUNDED = re.compile(r"-?\d(?:[.,]\d+)?E\+\d\d")
_MIDNIGHT = re.compile(r"[T ](?:0?0:00(?::00(?:\.0+)?)?Z?|12:00(?::00)? AM)$")
_YEAR_FIRST = re.compile(r"(\d{4})([-/.]?)(\d\d?)\2(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})")
_WITH_MONTH_NAME = ["%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"]


def tidied(cell: Any) -> Any:
    """Text without the space around it, or the ="…" that exports put around an id."""
    if not isinstance(cell, str):
        return cell
    text = cell.strip()
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text


def convention_of(field: JsonObject) -> Callable[[str], Readings] | None:
    """What reads its texts, if they are written differently from place to place."""
    if kind_of(field) in ("number", "integer"):
        return _number_readings
    return _date_readings if field.get("format") == "date" else None


def reader(
    field: JsonObject, cells: Iterable[Any], alike: Iterable[Any], pads_numbers: bool
) -> Callable[[Any], Json]:
    """What reads one filled cell of this column, or raises a `ValueError` that says why not.

    `alike` has the cells of the other columns with the same `convention_of`.
    """
    kind = kind_of(field)
    if kind in ("number", "integer"):
        number = partial(_number, _settled(cells, alike, _number_readings))
        return number if kind == "number" else lambda cell: _whole(number(cell))
    if field.get("format") == "date":
        return partial(_date, _settled(cells, alike, _date_readings))
    if kind in ("string", None) and "enum" not in field:
        return partial(_text, pads_numbers)
    return lambda cell: read_typed(_text(False, cell), field)


def _settled(
    cells: Iterable[Any], alike: Iterable[Any], read: Callable[[str], Readings]
) -> dict[str, list[Json]]:
    """What each text of the column may mean, given the conventions that the others show."""
    found = {text: read(text) for text in _texts(cells)}
    shown = _shown(found.values())
    if not shown and any(len(set(each.values())) > 1 for each in found.values()):
        shown = _shown(map(read, _texts(alike)))
    settled = {}
    for text, readings in found.items():
        fitting = [value for key, value in readings.items() if key in shown]
        settled[text] = list(dict.fromkeys(fitting or readings.values()))
    return settled


def _texts(cells: Iterable[Any]) -> set[str]:
    return {each for each in cells if isinstance(each, str) and each}


def _shown(readings: Iterable[Readings]) -> set[str]:
    return {next(iter(each)) for each in readings if len(each) == 1}


def _whole(number: float) -> int:
    if (exact := to_decimal(number)) != exact.to_integral_value():
        raise ValueError("is not a whole number.")
    return int(exact)


def _number(meanings: dict[str, list[Json]], cell: Any) -> Json:
    if type(cell) in (int, float):
        return from_decimal(_as_shown(cell))
    match meanings.get(cell) if isinstance(cell, str) else None:
        case [number]:
            return number
        case [one, other]:
            small, large = sorted([one, other], key=abs)
            raise ValueError(f"may be {large} or {small}. Write {large} or {small}0.")
    raise ValueError("is not a number. Write it in full, like 1500 or 1500.50.")


def _as_shown(number: float) -> Decimal:
    """A sum such as 0.1 + 0.2 is stored with an error in digits that no spreadsheet shows."""
    if abs(number) >= 10**_EXACT_DIGITS:
        raise ValueError("has more digits than a spreadsheet keeps. Enter it again, as text.")
    return Decimal(f"{number:.{_EXACT_DIGITS}g}")


def _number_readings(text: str) -> Readings:
    # Not 1.23E+11, which is what a spreadsheet leaves of a longer number.
    if (found := _EXPONENT.fullmatch(text)) and int(found[2]) <= len(found[1] or ""):
        return dict.fromkeys(_DIGITS, read_decimal(text.replace(",", ".")))
    if not (found := _AMOUNT.fullmatch(" ".join(text.split()))):
        return {}
    before, within, digits, after = found.groups()
    signs = (before + within + after).replace("−", "-")
    if signs not in ("", "+", "-", "()"):
        return {}
    sign = "-" if signs in ("-", "()") else ""
    return {
        mark: read_decimal(sign + re.sub(rf"[^\d{mark}]", "", digits).replace(mark, "."))
        for mark, pattern in _DIGITS.items()
        if pattern.fullmatch(digits)
    }


def _date(meanings: dict[str, list[Json]], cell: Any) -> Json:
    if type(cell) is date or (type(cell) is datetime and cell.time() == time()):
        return cell.isoformat()[:10]
    match meanings.get(cell) if isinstance(cell, str) else None:
        case [day]:
            return day
        case [one, other]:
            raise ValueError(f"may be {one} or {other}. Write it as one of those.")
    raise ValueError("is not a date. Write it like 2030-01-31, with the whole year and no time.")


def _date_readings(written: str) -> Readings:
    text = _MIDNIGHT.sub("", written)
    if (found := _YEAR_FIRST.fullmatch(text)) and (found[2] or len(text) == 8):
        return _dates(found[1], year_first=(found[3], found[4]))
    if found := _YEAR_LAST.fullmatch(text):
        one, mark, two, year = found.groups()
        if mark == ".":  # Wherever dates are written with dots, the day comes first.
            return _dates(year, dotted=(two, one))
        return _dates(year, day_first=(two, one), month_first=(one, two))
    for form in _WITH_MONTH_NAME:
        try:
            day = datetime.strptime(re.sub(r"[-,./\s]+", " ", text), form)
        except ValueError:
            continue
        return {"named": day.date().isoformat()}
    return {}


def _dates(year: str, **months_and_days: tuple[str, str]) -> Readings:
    found = {}
    for convention, (month, day) in months_and_days.items():
        try:
            found[convention] = date(int(year), int(month), int(day)).isoformat()
        except ValueError:
            continue
    return found


def _text(pads_numbers: bool, cell: Any) -> str:
    if isinstance(cell, str):
        if "E+" in cell and _ROUNDED.fullmatch(cell):
            raise ValueError("was rounded by a spreadsheet. Enter it again, as text.")
        return cell.replace("\r\n", "\n").replace("\xa0", " ")
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float):
        if pads_numbers:
            raise ValueError("is stored as a number, and may be shown with zeros. Save as CSV.")
        return format(_as_shown(cell), "f")
    if isinstance(cell, date | time):
        return cell.isoformat()
    raise ValueError("is an error or a duration, and no text. Correct the cell.")
