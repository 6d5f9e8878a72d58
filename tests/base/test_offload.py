import asyncio
import math
import os
import time
from functools import partial

import pytest

from sayso.base import offload
from sayso.base.errors import Invalid, LimitPassed
from sayso.base.limits import Limits
from sayso.base.sharing import pause, sharing, sharing_if_needed
from sayso.base.values import Written, loads, without_repeats

JOB = {"what": "The job", "limits": Limits()}


async def test_json_and_errors_come_back_from_another_process():
    assert await offload.run(os.getpid, **JOB) != os.getpid()
    assert repr(await offload.run(max, [Written("149.90"), 3], **JOB)) == "149.90"
    with pytest.raises(RuntimeError, match="JSONDecodeError"):
        await offload.run(loads, "{", **JOB)
    with pytest.raises(Invalid, match="appears twice") as refused:
        await offload.run(without_repeats, [["a", 1], ["a", 2]], **JOB)
    assert refused.value.problems[0].at == ()


async def test_time_and_memory_are_limited():
    with pytest.raises(LimitPassed, match=r"The job ran for too many seconds.*compute_seconds"):
        await offload.run(math.factorial, 10**8, seconds=0.05, **JOB)
    with pytest.raises(LimitPassed, match=r"memory.*compute_bytes"):
        await offload.run(bytearray, 2**30, **JOB)


async def test_a_check_passes_waiting_actions_and_cancelling_frees_their_places():
    actions = [asyncio.create_task(offload.run(time.sleep, 600, **JOB)) for _ in range(3)]

    async def check():
        return offload.call(abs, -1, **JOB)

    checking = asyncio.ensure_future(sharing(check))
    await asyncio.sleep(0)
    assert not checking.done()  # The loop is ours while it waits.
    assert await checking == 1
    for each in actions:
        each.cancel()
    assert await offload.run(abs, -2, **JOB) == 2


async def test_long_work_that_pauses_lets_other_tasks_run():
    other = asyncio.create_task(asyncio.sleep(0))

    async def work():
        while not other.done():
            pause()
        return "done"

    assert await sharing(work) == "done"


async def test_work_is_begun_again_only_if_it_has_to_wait():
    tries = []

    async def work(needs):
        tries.append(needs)
        other = asyncio.create_task(asyncio.sleep(0))
        while needs == "a pause" and not other.done():
            pause()
        return offload.call(abs, -1, **JOB) if needs == "a helper" else 1

    for needs in ("nothing", "a pause", "a helper"):
        assert await sharing_if_needed(partial(work, needs)) == 1
    assert tries == ["nothing", "a pause", "a pause", "a helper", "a helper"]
