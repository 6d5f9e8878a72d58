"""The end of an absence, as people type it."""

import calendar
import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sayso.base.clock import parse_duration
from sayso.base.errors import Invalid

_FORMATS = ("%Y-%m-%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


def end_of(typed: str, now: float, timezone: str) -> float:
    """A day counts whole, in the person's own time zone."""
    with suppress(ValueError):
        return now + parse_duration(typed)
    zone = ZoneInfo(timezone)
    words = re.sub(r"(?<=\d)(st|nd|rd|th)\b|[,.]$|,", "", typed.strip().lower())
    day = _day(words, datetime.fromtimestamp(now, zone).date())
    if day is None or day == date.max:
        raise Invalid(
            f"{typed[:40]!r} is not a date that can be read only one way. "
            "Write it like 2030-01-31, 31 Jan, friday or 3d."
        )
    return datetime.combine(day + timedelta(1), time(), zone).timestamp()


def _day(words: str, today: date) -> date | None:
    named = {"today": today, "tomorrow": today + timedelta(1)}
    for day in (today + timedelta(ahead) for ahead in range(1, 8)):
        weekday = calendar.day_name[day.weekday()].lower()
        named |= {weekday: day, weekday[:3]: day}
    if words in named:
        return named[words]
    found = []
    for written in (words, f"{words} {today.year}", f"{words} {today.year + 1}"):
        for format in _FORMATS:
            with suppress(ValueError):
                found.append(datetime.strptime(written, format).date())
    return next((day for day in found if day >= today), found[0] if found else None)
