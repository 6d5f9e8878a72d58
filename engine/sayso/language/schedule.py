"""When something recurs. Slots are a pure function of the time, so restarts cannot shift them."""

from datetime import date, datetime, time, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator

from sayso.base.specs import Duration, Mistake, Spec, TimeOfDay, Zone

_DAY = 86_400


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
