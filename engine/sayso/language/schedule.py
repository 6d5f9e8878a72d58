"""When something recurs. Slots are a pure function of the time, so restarts cannot shift them."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, Field, model_validator

from sayso.base.clock import format_duration
from sayso.base.specs import Duration, Mistake, Spec, TimeOfDay, Zone

_DAY = 86_400
_CRON_FORM = 'Write minute, hour, day of month, month and weekday, like "0 9 * * 1-5".'


class Schedule(Spec):
    every: Duration = Field(ge=1)
    at: TimeOfDay | None = None
    timezone: Zone = "UTC"

    @model_validator(mode="after")
    def _time_of_day_needs_whole_days(self) -> Self:
        if self.at is not None and self.every % _DAY:
            raise Mistake("needs `every` in whole days, like 1d or 7d.", "at")
        return self

    def latest_slot(self, now: float) -> float:
        """Whole days follow the local calendar, so a clock change skips and repeats none."""
        if self.every % _DAY:
            return now // self.every * self.every
        days, zone = int(self.every // _DAY), ZoneInfo(self.timezone)
        day = datetime.fromtimestamp(now, zone).date()
        day -= timedelta((day - date.min).days % days)  # So 7d falls on Mondays.
        while (slot := datetime.combine(day, self.at or time(), zone).timestamp()) > now:
            day -= timedelta(days)
        return slot

    def next_slot(self, now: float) -> float:
        latest = self.latest_slot(now)
        # Half an interval more, since a local day may be longer than 24 hours.
        return self.latest_slot(latest + self.every * 1.5)

    def in_words(self, now: float) -> str:
        at = f" at {self.at:%H:%M}" if self.at else ""
        return _with_next(f"Every {format_duration(self.every)}{at}", self, now)


def _check_cron(written: str) -> str:
    fields = written.split()
    if len(fields) != 5 or len(written) > 500:
        raise ValueError(f"{written[:100]!r} does not have cron's five fields. {_CRON_FORM}")
    try:
        first = next(CronSim(written, datetime(2000, 1, 1, tzinfo=UTC)), None)
    except CronSimError as error:
        raise ValueError(f"{error} in {written!r}. {_CRON_FORM}") from None
    if first is None:
        raise ValueError(f"{written!r} names a day that never comes.")
    return " ".join(fields)


class Cron(Spec):
    """As in cron, a time that a clock change repeats comes once, and one it skips comes late."""

    cron: Annotated[str, AfterValidator(_check_cron)]
    timezone: Zone = "UTC"

    def latest_slot(self, now: float) -> float:
        return next(each for each in self._slots(now + 1, reverse=True) if each <= now)

    def next_slot(self, now: float) -> float:
        return next(each for each in self._slots(now, reverse=False) if each > now)

    def in_words(self, now: float) -> str:
        return _with_next(CronSim(self.cron, datetime.fromtimestamp(now, UTC)).explain(), self, now)

    def _slots(self, start: float, *, reverse: bool) -> Iterator[float]:
        local = datetime.fromtimestamp(start, ZoneInfo(self.timezone))
        return (each.timestamp() for each in CronSim(self.cron, local, reverse))


Timetable = Schedule | Cron


def _with_next(rule: str, timetable: Timetable, now: float) -> str:
    due = datetime.fromtimestamp(timetable.next_slot(now), ZoneInfo(timetable.timezone))
    return f"{rule}. Next on {due:%A} {due.day} {due:%B %Y at %H:%M} ({timetable.timezone})."
