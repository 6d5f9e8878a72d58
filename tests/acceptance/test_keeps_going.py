"""Neither an action file nor the machine's clock stops the service."""

import asyncio
import sys
import time
from datetime import datetime, timedelta

import apscheduler.schedulers.base
import pytest

from sayso.base.clock import Clock
from sayso.base.errors import Unavailable
from sayso.delivery import stalls
from sayso.execution import sweeps
from sayso.store.unfinished import Unfinished
from sayso_bot.service import trial_import
from sayso_bot.service.reloading import Source
from sayso_bot.slack.sender import SlackSender
from tests.kit.definitions import LEAD, settings, step, workflow

ACTIONS = """
import asyncio, sys, threading, sayso

blocking, release, paid = threading.Event(), threading.Event(), []

@sayso.action
async def block():
    blocking.set()
    release.wait()

@sayso.action(timeout="0.1s", retries=0)
async def pay():
    paid.append(1)

@sayso.action
async def leave():
    sys.exit(3)

@sayso.action
async def interrupt():
    raise KeyboardInterrupt

@sayso.action
async def leave_in_task():
    await asyncio.create_task(leave())
"""


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("import sys; sys.exit(2)", "bad.py:1: SystemExit: 2"),
        ("raise KeyboardInterrupt", "bad.py:1: KeyboardInterrupt"),
        ("import os; os._exit(0)", "bad.py: It ended its process (status 0)"),
        ("import time; time.sleep(600)", "bad.py: It was still being imported after 1 s"),
    ],
)
async def test_a_file_that_exits_or_hangs_is_reported(bot, terminal, monkeypatch, code, told):
    monkeypatch.setattr(trial_import, "IMPORT_SECONDS", 1)
    terminal.configure(settings(), [], [workflow(step("slack_post", text="Still here"))])
    bot.config = (source := Source(terminal.folder / "config")).load()
    await bot.restart()
    bot.service.reload_from(source)
    terminal.write("config/actions/bad.py", code)
    for _ in range(2):
        await bot.settle()
    assert told in bot.direct(LEAD)[0].content
    assert (await bot.start()).status == "completed"


async def test_an_async_action_that_blocks_or_exits_leaves_the_service_going(rig, terminal):
    names = ["block", "pay", "leave", "interrupt", "leave_in_task"]
    terminal.configure(settings(), [], [workflow(step(name), name=f"{name}_it") for name in names])
    terminal.write("config/actions/mine.py", ACTIONS)
    rig.config = Source(terminal.folder / "config").load()
    module = sys.modules[rig.config.functions["pay"].__module__]
    await rig.restart()
    await rig.engine.start("block_it", {}, rig.requester)
    try:
        await asyncio.to_thread(module.blocking.wait)
        unbegun = await rig.engine.start("pay_it", {}, rig.requester)
        assert "pay could not be sent" in (await rig.engine.wait(unbegun.id)).error
    finally:
        module.release.set()
    for name in names[2:]:
        assert (await rig.start(f"{name}_it")).status == "failed"
    assert ((await rig.start("pay_it")).status, module.paid) == ("completed", [1])


async def test_sweeps_go_on_after_the_clock_steps_back_or_forward(monkeypatch):
    class Stepped(datetime):
        days = 0

        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(days=cls.days)

    for module in (sweeps, apscheduler.schedulers.base):
        monkeypatch.setattr(module, "datetime", Stepped)
    swept, every = asyncio.Queue(), sweeps.Sweeps()
    async with every.running():
        with every.including("Counting", lambda: swept.put(None)):
            await swept.get()
            for Stepped.days in (-1, 3_650):
                await asyncio.wait_for(swept.get(), 20)


def test_deadlines_still_come_after_a_step_back(monkeypatch):
    clock = Clock()

    def reading(steady, wall):
        with monkeypatch.context() as patch:
            patch.setattr(time, "monotonic", lambda: steady)
            patch.setattr(time, "time", lambda: 1e9 + wall)
            return round(clock.now() - 1e9)

    assert [reading(0, 0), reading(0, -3_600), reading(100, -3_500)] == [0, 0, 90]
    assert reading(40_000, 36_400) == 36_400  # They have met.
    assert [reading(40_000, 9e6), reading(40_000, 36_400)] == [9e6, 36_400]


@pytest.mark.parametrize(
    ("check", "module", "part", "method"),
    [("timers", sweeps, Unfinished, "due_questions"), ("delivery", stalls, SlackSender, "send")],
)
async def test_readiness_is_bad_while_it_stalls(bot, monkeypatch, check, module, part, method):
    async def fail(*_):
        raise Unavailable("It is away.")

    async def until(good):
        while True:
            async with bot.http.get("/health/ready") as reply:
                if (await reply.json())["checks"][check] is good:
                    return reply.status
            await asyncio.sleep(0.05)

    await bot.up(workflow(step("slack_post", text="Hello")))
    monkeypatch.setattr(module, "STALL_SECONDS", 1.5)
    assert await until(True) == 200
    with monkeypatch.context() as patch:
        patch.setattr(part, method, fail)
        await bot.engine.start("flow", {}, bot.requester)
        assert await until(False) == 503
    assert await until(True) == 200
