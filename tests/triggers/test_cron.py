from datetime import datetime

import pytest

from sayso.language.schedule import Cron, Schedule
from tests.kit.definitions import agent, step, workflow
from tests.kit.rigs import Rig

WEEKDAYS = {"cron": "0 9 * * 1-5", "timezone": "America/New_York"}


def moment(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.both_databases
async def test_weekdays_fire_once_across_restarts(rig):
    # The clock starts on a Friday, at 03:00 in New York.
    await rig.up(workflow(step("do"), triggers=[WEEKDAYS]))
    for wait, fired in (
        ("5h", 0),
        ("1h", 1),
        ("1m", 1),
        ("1d", 1),
        ("1d", 1),
        ("1d", 2),
        ("3d", 3),
    ):
        await rig.later(wait)
        await rig.restart()
        assert len(rig.done) == fired


@pytest.mark.both_databases
async def test_several_machines_and_timetables_give_one_run_for_a_slot(rig, database, model):
    if database.startswith("sqlite"):
        machines = [rig]
    else:
        machines = [rig, Rig(database, model)]
        machines[1].clock = rig.clock
    crons = [{"cron": "0 * * * *"}, {"cron": "*/30 * * * *"}]
    try:
        for each in machines:
            await each.up(workflow(step("do"), schedule={"every": "1h"}, triggers=crons))
        for fired in (1, 2):
            rig.clock.advance("30m")
            for each in machines:
                await each.settle()
            for run in await rig.runs():
                await rig.engine.wait(run.id)
            assert len(await rig.runs()) == fired
    finally:
        for each in machines[1:]:
            await each.down()


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("2027-03-27T12:00Z", ["2027-03-28T03:00+02:00", "2027-03-29T02:30+02:00"]),
        ("2027-10-30T12:00Z", ["2027-10-31T02:30+02:00", "2027-11-01T02:30+01:00"]),
    ],
)
def test_a_clock_change_neither_skips_nor_repeats_a_day(start, expected):
    cron, start = Cron(cron="30 2 * * *", timezone="Europe/Berlin"), moment(start)
    last, fired = cron.latest_slot(start), []
    for now in (start + 300 * n + part for n in range(48 * 12) for part in (-0.5, 0, 0.5)):
        if (slot := cron.latest_slot(now)) > last:
            fired.append((last := slot, now))
        if len(fired) < 2:
            assert cron.next_slot(now) == moment(expected[len(fired)])
    assert fired == [(moment(each), moment(each)) for each in expected]


def test_sunday_is_0_and_7_and_an_interval_knows_its_next_slot():
    now = moment("2027-10-30T12:00Z")
    for day in ("0", "7", "sun"):
        assert Cron(cron=f"0 9 * * {day}").next_slot(now) == moment("2027-10-31T09:00Z")
    daily = Schedule.model_validate({"every": "1d", "at": "09:00", "timezone": "Europe/Berlin"})
    assert daily.next_slot(now) == moment("2027-10-31T09:00+01:00")


async def test_the_list_in_slack_says_when_each_fires_next(bot):
    await bot.up(
        agent(triggers=[WEEKDAYS]), workflow(step("do"), name="b", schedule={"every": "2h"})
    )
    listed = (await bot.type("list")).content
    assert (
        "Monday through Friday. Next on Friday 15 January 2027 at 09:00 (America/New_York)"
        in listed
    )
    assert "Every 2h. Next on Friday 15 January 2027 at 10:00 (UTC)" in listed
