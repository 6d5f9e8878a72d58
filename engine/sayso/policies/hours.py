"""Working hours: a clock that stands still at night, at weekends and on holidays."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Annotated, Any, Literal, Self, get_args
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, model_validator

from sayso.base.specs import Mistake, Spec, TimeOfDay, Zone

Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


def _short_day(name: Any) -> Any:
    return name.lower()[:3] if isinstance(name, str) else name


class WorkingHours(Spec):
    timezone: Zone
    start: TimeOfDay = time(9)
    end: TimeOfDay = time(17)
    days: list[Annotated[Day, BeforeValidator(_short_day)]] = Field(
        ["mon", "tue", "wed", "thu", "fri"], min_length=1
    )
    holidays: list[date] = []

    @model_validator(mode="after")
    def _must_end_after_start(self) -> Self:
        if self.end <= self.start:
            raise Mistake("must be later in the day than `start`.", "end")
        return self

    def after(self, moment: float, seconds: float) -> float:
        """When that many working seconds will have passed."""
        shifts = self._shifts(moment)
        while True:
            opens, closes = next(shifts)
            if seconds <= closes - opens:
                return opens + seconds
            seconds -= closes - opens

    def _shifts(self, moment: float) -> Iterator[tuple[float, float]]:
        zone = ZoneInfo(self.timezone)
        day = datetime.fromtimestamp(moment, zone).date()
        while True:
            if get_args(Day)[day.weekday()] in self.days and day not in self.holidays:
                opens = datetime.combine(day, self.start, zone).timestamp()
                closes = datetime.combine(day, self.end, zone).timestamp()
                if closes > moment:
                    yield max(opens, moment), closes
            day += timedelta(days=1)
