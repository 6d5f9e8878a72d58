import asyncio
import time
from contextvars import ContextVar

from sayso.base.lockstep import Lockstep
from sayso.base.sharing import SLICE_SECONDS, pause, sharing_if_needed

NAME = ContextVar("name")


async def test_work_that_is_due_together_takes_each_section_together_in_its_own_context():
    lockstep, taken = Lockstep(), []

    def work(count):
        for number in range(count):
            taken.append(f"{NAME.get()}{number}")
            yield
        if NAME.get() == "b":
            raise ValueError("b")

    async def run(name, count):
        NAME.set(name)
        await lockstep.run(work(count))

    ended = await asyncio.gather(run("a", 3), run("b", 1), run("c", 2), return_exceptions=True)
    assert taken == ["a0", "b0", "c0", "a1", "c1", "a2"]
    assert [type(each) for each in ended] == [type(None), ValueError, type(None)]


async def test_work_that_runs_long_begins_again_alone_and_the_rest_is_not_repeated():
    lockstep, begun, ended = Lockstep(), [], []

    def work(name, seconds):
        begun.append(name)
        for _ in range(3):
            if seconds:
                time.sleep(seconds)
                pause()
            yield
        ended.append(name)

    await asyncio.gather(
        sharing_if_needed(lambda: lockstep.run(work("long", SLICE_SECONDS * 0.6))),
        sharing_if_needed(lambda: lockstep.run(work("brief", 0))),
    )
    assert (begun, ended) == (["long", "brief", "long"], ["brief", "long"])
