"""How JSON goes into SQL parameters, and how columns come back as JSON.

PostgreSQL gets and gives text, which it reads by its own rules. The driver's binary forms would
cut 41.7 to 41, turn a month into 30 days, and store 9999-12-31 as infinity.
"""

import base64
import math
import re
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal

from sayso.base.errors import Invalid
from sayso.base.sizes import check_json
from sayso.base.values import Json, as_text, dumps, loads

TEXT_FORMS = (
    "SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = iso_8601;"
    "SET LOCAL bytea_output = hex; SET LOCAL extra_float_digits = 3"
)
"""What `from_postgres` reads, whatever the server's defaults are."""

_INTEGERS = ("int2", "int4", "int8", "oid")
_NUMBERS = (*_INTEGERS, "numeric", "float4", "float8")
_DAY, _CLOCK = r"\d{4}-\d\d-\d\d", r"\d\d?:\d\d(:\d\d(\.\d+)?)?"
_ZERO = r"( ?(Z|UTC|[+-]00(:?00)?))?"
# PostgreSQL would guess at 03/04/2031, and drop a time or an offset that the type cannot hold.
_TIMES = {
    "date": (
        rf"{_DAY}([T ]00:00(:00(\.0+)?)?{_ZERO})?|-?infinity",
        "a date like 2031-03-01. For a moment, write ::timestamptz after the parameter",
    ),
    "timestamp": (
        rf"{_DAY}([T ]{_CLOCK}{_ZERO})?|-?infinity",
        "a time like 2031-03-01T09:30:00. For an offset, write ::timestamptz after the parameter",
    ),
    "timestamptz": (rf"{_DAY}([T ].+)?|-?infinity", "a time like 2031-03-01T09:30:00Z"),
    "time": (rf"{_CLOCK}( ?[AP]M)?", "a time like 09:30, with no date or offset"),
    "interval": (r".*[a-z:].*", "a length of time with its unit, like 3 days or P3D"),
}
_DIGITS = re.compile(r"\d+(?:\.\d+)?(?:e[+-]\d{1,3})?")
_FITTED = re.compile(r"(-?\b\d+(?:\.\d+)?)'?::(numeric\(\d+,(\d+)\))")
_ARRAY_PART = re.compile(r'"((?:[^"\\]|\\.)*)"|[^{},]+|[{}]', re.DOTALL)


def to_postgres(value: Json, kind: str) -> str | None:
    """Raises ValueError, saying what the type takes, where the value would not arrive whole."""
    if value is None:
        return None
    if kind.endswith("[]"):
        return _array(value, kind[:-2]) if isinstance(value, list) else as_text(value)
    if kind in ("json", "jsonb"):
        return value if _is_document(value) else dumps(value)
    text = as_text(value)
    if kind in _TIMES and not re.fullmatch(_TIMES[kind][0], text.strip(), re.IGNORECASE):
        raise ValueError(_TIMES[kind][1])
    if kind in _INTEGERS:
        if not (whole := re.fullmatch(r"\s*([+-]?\d+)(\.0*)?\s*", text)):
            raise ValueError("a whole number")
        return whole[1]
    if kind == "bytea":
        try:
            return "\\x" + base64.b64decode(value, validate=True).hex()
        except (ValueError, TypeError):
            raise ValueError("Base64") from None
    return text


def fraction(value: Json) -> Decimal | None:
    """The value, if it is a number with a decimal point, also as text."""
    text = as_text(value).strip()
    return Decimal(text) if re.fullmatch(r"[+-]?\d{0,100}\.\d{1,100}", text) else None


def require_unrounded(params: list[Json], plan: str) -> None:
    """A plan shows each value as its column will hold it: 0.125 as 0.13::numeric(6,2)."""
    whole = set(map(Decimal, _DIGITS.findall(plan)))
    lost = {n: x for n, x in enumerate(map(fraction, params), 1) if x and abs(x) not in whole}
    for stored, column, scale in _FITTED.findall(plan):
        for number, value in lost.items():
            if abs(value - Decimal(stored)) <= Decimal("0.5").scaleb(-int(scale)):
                raise Invalid(
                    f"The parameter ${number} is {value}, but {column} would store {stored}. "
                    f"Round it first, or write round(${number}, {scale}) in the query."
                )


def _is_document(value: Json) -> bool:
    with suppress(ValueError):
        return isinstance(value, str) and isinstance(loads(value), dict | list)
    return False


def _array(items: list[Json], kind: str) -> str:
    def part(item: Json) -> str:
        if isinstance(item, list) and kind not in ("json", "jsonb"):
            return _array(item, kind)
        text = to_postgres(item, kind)
        return "NULL" if text is None else '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'

    return "{" + ",".join(map(part, items)) + "}"


def from_postgres(text: str | None, kind: str) -> Json:
    if text is None:
        return None
    if kind.endswith("[]") and kind != "box[]" and "{" in text:  # Boxes hold bare commas.
        return _items(text[text.index("{") :], kind[:-2])
    if kind in ("json", "jsonb") or (kind in _NUMBERS and text[-1].isdigit()):
        return loads(check_json(text, "A JSON column"))
    if kind == "bool":
        return text == "t"
    if kind == "bytea":
        return base64.b64encode(bytes.fromhex(text[2:])).decode()
    if kind in ("timestamp", "timestamptz"):
        with suppress(ValueError, OverflowError):  # Infinity, and years that Python lacks.
            moment = datetime.fromisoformat(text)
            moment = moment.astimezone(UTC) if moment.tzinfo else moment
            return moment.isoformat().replace("+00:00", "Z")
    return text


def _items(text: str, kind: str) -> Json:
    lists: list[list[Json]] = [[]]
    for part in _ARRAY_PART.finditer(text):
        if part[0] == "{":
            lists.append([])
        elif part[0] == "}":
            done = lists.pop()
            lists[-1].append(done)
        else:
            item = part[0] if part[1] is None else re.sub(r"(?s)\\(.)", r"\1", part[1])
            lists[-1].append(None if part[0] == "NULL" else from_postgres(item, kind))
    return lists[0][0]


def to_sqlite(value: Json) -> Json:
    """Raises ValueError for a number that SQLite would round."""
    if isinstance(value, dict | list):
        return as_text(value)
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, int):
        if -(2**63) <= value < 2**63:
            return value
    elif Decimal(repr(float(value))) == Decimal(as_text(value)):
        return float(value)
    raise ValueError("a number with fewer digits. Pass this one as text")


def from_sqlite(value: object) -> Json:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, float) and math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return value
