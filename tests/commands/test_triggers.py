from datetime import UTC, datetime

import pytest

from sayso.language.schedule import Schedule
from tests.kit.definitions import approval, step, workflow

HOURLY = {"every": "1h"}


async def test_each_slot_fires_once_across_restarts_downtime_and_a_clock_set_back(rig):
    await rig.up(workflow(step("do"), schedule=HOURLY))
    for wait, fired in ((3_599, 0), (1, 1), (1, 1), (-60, 1), (60, 1), (5 * 3_600, 2)):
        await rig.later(wait)
        await rig.restart()
        assert len(rig.done) == fired


async def test_runs_of_one_schedule_do_not_overlap(rig):
    await rig.up(workflow(approval(), schedule=HOURLY))
    for _ in range(3):
        await rig.later("1h")
    await rig.answer()
    assert len(await rig.runs()) == 1
    await rig.later("1h")
    assert len(await rig.runs()) == 2


@pytest.mark.parametrize("first_day", ["2027-03-27", "2027-10-30"])
def test_a_daily_slot_comes_once_a_day_through_a_clock_change(first_day):
    schedule = Schedule.model_validate({"every": "1d", "at": "02:30", "timezone": "europe/berlin"})
    start = datetime.fromisoformat(f"{first_day}T12:00Z").timestamp()
    slots = {schedule.latest_slot(start + minutes * 60) for minutes in range(0, 48 * 60, 10)}
    days = [datetime.fromtimestamp(slot, UTC).toordinal() for slot in sorted(slots)]
    assert days == [days[0], days[0] + 1, days[0] + 2]
