"""Time. The engine reads it only from an injected clock, as seconds since the epoch."""

import re
import time
from datetime import UTC, datetime

_UNITS = {"w": 604_800, "d": 86_400, "h": 3_600, "m": 60, "s": 1}
_PART = r"(\d{1,9}(?:\.\d+)?)\s*([wdhms])\s*"
_LONGEST = 3_650 * _UNITS["d"]


class Clock:
    """When the machine's clock steps back, this one runs on, a tenth slow, until the two meet.

    Otherwise every deadline, and every message that is due at once, would wait out the step.
    """

    _last = (0.0, 0.0)
    """What it read, and `time.monotonic` at that moment."""

    def now(self) -> float:
        (before, then), wall, steady = self._last, time.time(), time.monotonic()
        lead = before + (steady - then) * 0.9 - wall
        # A step of more than a day corrects a wrong date, which is not worth keeping.
        now = wall + lead if 0 < lead <= _UNITS["d"] else wall
        self._last = now, steady
        return now


def backoff(failures: int, longest: float) -> float:
    """The pause after that many failures in a row. It doubles from a second."""
    return min(2.0 ** min(failures - 1, 60), longest) if failures else 0


def parse_duration(text: object) -> float:
    """Seconds in `90s`, `4h` or `1d12h`. A bare number is refused, since its unit is a guess."""
    written = str(text).strip().lower()
    if not re.fullmatch(f"(?:{_PART})+", written):
        raise ValueError(f"{text!r} is not a duration. Write it with a unit, like 90s, 4h or 3d.")
    seconds = sum(float(number) * _UNITS[unit] for number, unit in re.findall(_PART, written))
    if not 0 < seconds <= _LONGEST:
        raise ValueError(f"{text!r} must be longer than zero and at most ten years.")
    return seconds


def parse_moment(text: str) -> float:
    """An ISO 8601 time. One without an offset is refused, since its zone is a guess."""
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        moment = None
    if moment is None or moment.tzinfo is None:
        raise ValueError(f"{text[:60]!r} is not a time with a zone, like 2030-01-31T09:00:00Z.")
    return moment.timestamp()


def format_duration(seconds: float) -> str:
    """The two largest units: `3d 4h`, `12m`, `45s`."""
    parts: list[str] = []
    left = max(0, round(seconds))
    for unit in "dhms":
        count, left = divmod(left, _UNITS[unit])
        if count or parts:
            parts.append(f"{count}{unit}" if count else "")
    return " ".join(parts[:2]).strip() or "0s"


def iso(moment: float) -> str:
    written = datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")
    return written.replace("+00:00", "Z")


def readable(moment: float) -> str:
    """In UTC, to the second."""
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%d %H:%M:%S")
