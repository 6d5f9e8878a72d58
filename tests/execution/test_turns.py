"""Calls under way are capped, and one that waits for its turn has not been sent."""

import asyncio
import socket

import pytest

import sayso
from sayso.records.runs import QUEUED
from tests.kit.definitions import APPROVER, foreach, step, workflow

BULK = workflow(foreach("@input.items", step("hold"), max_concurrency=50), name="bulk")
ONE = workflow(step("hold"), name="one")


class Held:
    """Calls of `hold` stay under way until they are let go."""

    def __init__(self, rig):
        self.rig, self.now, self.most, self.begun, self.go = rig, 0, 0, 0, asyncio.Semaphore(0)

    async def up(self, limit):
        async def hold():
            self.now, self.begun = self.now + 1, self.begun + 1
            self.most = max(self.most, self.now)
            try:
                await self.go.acquire()
            finally:
                self.now -= 1

        @sayso.action(approval="default", timeout="0.3s")
        async def pay():
            self.rig.done.append(f"paid after {self.begun}")

        limits = {"concurrent_calls": limit, "shutdown_seconds": 0.05}
        free = workflow(step("do", what="free"), name="free")
        await self.rig.up(
            BULK, ONE, free, workflow(step("pay")), actions=[hold, pay], limits=limits
        )

    async def start(self, name, **input):
        return await self.rig.engine.start(name, input, self.rig.requester)

    async def approve(self, question):
        caller = sayso.Caller(who=APPROVER, route="test")
        answer = sayso.Answer(
            question_id=question.id, caller=caller, option="Approve", revision=question.revision
        )
        await self.rig.engine.answer(answer)

    async def until(self, *, queued, under_way):
        while (len(await self.rig.store.unfinished.queued_runs()), self.now) != (queued, under_way):  # noqa: ASYNC110
            await asyncio.sleep(0.005)

    async def finish(self):
        for _ in range(1_000):
            self.go.release()
        return {run.status for run in await self.rig.runs()}


@pytest.fixture
def held(rig):
    return Held(rig)


async def test_a_large_foreach_leaves_room_for_an_approved_call(held, rig):
    await held.up(8)
    run = await rig.start()
    question = await rig.question()
    await held.start("bulk", items=list(range(120)))
    await held.until(queued=1, under_way=4)
    await held.approve(question)
    assert (await rig.engine.wait(run.id)).status == "completed"
    assert (await held.finish(), held.begun, held.most) == ({"completed"}, 120, 4)


async def test_one_callers_single_calls_leave_room_for_others(held, rig):
    await held.up(8)
    calls = rig.me.calls
    for _ in range(10):
        await calls.start("hold", {})
    await held.until(queued=6, under_way=4)
    assert (await rig.engine.wait((await held.start("free")).id)).status == "completed"
    assert (await held.finish(), held.begun, held.most) == ({"completed"}, 10, 4)


async def test_an_approved_call_goes_first_and_its_timeout_leaves_out_the_wait(held, rig):
    await held.up(3)
    run = await rig.start()
    question = await rig.question()
    await asyncio.gather(*(held.start("one") for _ in range(20)))
    await held.until(queued=17, under_way=3)
    await held.approve(question)
    await held.until(queued=18, under_way=3)
    assert (await rig.engine.run(run.id)).status == "running"
    await asyncio.sleep(0.4)
    held.go.release()
    assert (await rig.engine.wait(run.id)).status == "completed"
    assert (rig.done, await held.finish(), held.most) == (["paid after 3"], {"completed"}, 3)


async def test_a_waiting_call_is_cancelled_unmade_and_outlasts_a_restart(held, rig):
    await held.up(1)
    first = await held.start("one")
    await held.until(queued=0, under_way=1)
    cancelled, kept = await held.start("free"), await held.start("free")
    await held.until(queued=2, under_way=1)
    # This is all that a crash would leave.
    (stored,) = (await rig.store.load(kept.id)).effects
    assert (stored.status, stored.due, stored.attempt) == ("ready", QUEUED, 0)
    assert await rig.engine.cancel(cancelled.id, rig.requester) == []
    assert (await rig.engine.wait(cancelled.id)).status == "cancelled"
    await rig.restart()
    assert ((await rig.refreshed(kept)).status, rig.done) == ("completed", ["free"])
    assert (await rig.question()).root_id == first.id


async def test_a_start_that_is_not_committed_gives_its_turn_back(held, rig):
    await held.up(1)
    twins = (rig.engine.start("free", {}, rig.requester, key="same") for _ in range(5))
    await asyncio.gather(*twins)
    assert ((await rig.start("free")).status, rig.done) == ("completed", ["free", "free"])


@pytest.mark.parametrize("stuck", ["name lookup", "handshake"])
async def test_an_http_call_that_never_left_asks_nobody(rig, monkeypatch, stuck):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        host = f"127.0.0.1:{silent.getsockname()[1]}"
        pay = {"name": "pay", "kind": "http", "method": "POST", "url": f"https://{host}/"}
        pay |= {"timeout": "0.2s", "retries": 0}
        await rig.up(workflow(step("pay")), actions=[pay], allow_hosts=[host])
        if stuck == "name lookup":
            look_up_slowly(monkeypatch, silent.getsockname()[1])
        assert "pay could not be sent within 0.2 s" in (await rig.start()).error
    assert await rig.questions() == []


async def test_an_http_call_that_a_shutdown_stopped_unsent_is_sent_afterwards(
    rig, remote, monkeypatch
):
    pay = {"name": "pay", "kind": "http", "method": "POST", "url": remote.url, "retries": 0}
    options = {"allow_hosts": [remote.host], "limits": {"shutdown_seconds": 0.05}}
    await rig.up(workflow(step("pay")), actions=[pay], **options)
    asked = look_up_slowly(monkeypatch, int(remote.host.rpartition(":")[2]))
    run = await rig.engine.start("flow", {}, rig.requester)
    await asked.wait()
    monkeypatch.undo()
    await rig.restart()
    assert ((await rig.refreshed(run)).status, len(remote.received)) == ("completed", 1)


def look_up_slowly(monkeypatch, slow_port):
    loop, asked = asyncio.get_running_loop(), asyncio.Event()
    real = loop.getaddrinfo

    async def getaddrinfo(host, port, **options):
        if port == slow_port:
            asked.set()
            await asyncio.Event().wait()
        return await real(host, port, **options)

    monkeypatch.setattr(loop, "getaddrinfo", getaddrinfo)
    return asked
