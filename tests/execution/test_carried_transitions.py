"""An answer is committed with its run's next transition, and never depends on that one."""

import asyncio
from contextlib import suppress

import pytest

import sayso
from sayso.base.errors import TooLate
from sayso.base.sharing import require_portal
from sayso.kinds.workflow.definition import Workflow
from sayso.records.events import RunEnded
from sayso.store import writer
from sayso.store.change import Change
from tests.kit.definitions import APPROVER, approval, step, workflow

TURNS = 12
"""Of the event loop: more than an answer takes from its look-up until its commit is under way."""


@pytest.fixture(autouse=True)
def however_slow_the_machine(monkeypatch):
    monkeypatch.setattr("sayso.base.sharing.SLICE_SECONDS", 60)


def approve(engine, question):
    caller = sayso.Caller(who=APPROVER, route="test")
    return engine.answer(sayso.Answer(question_id=question.id, caller=caller, approved=True))


async def paused_in_memory(rig, *steps):
    """Not the definition's first run. That one starts from its inbox, and a sweep may evict it."""
    await rig.up(workflow(approval(), *steps))
    await rig.cancel(await rig.start())
    return await rig.start()


async def ends_with_its_answer(rig):
    question, events = await rig.question(), []
    with rig.engine.subscribe(events.append):
        await approve(rig.engine, question)
        return any(isinstance(each, RunEnded) for each in events)


async def interrupted(rig, engine, question, turns):
    """The task of an answer, that many turns after it has read its question."""
    read, now = asyncio.Event(), rig.clock.now

    def reading_the_clock():
        if asyncio.current_task() is answering:
            read.set()
        return now()

    answering = asyncio.create_task(approve(engine, question))
    rig.clock.now = reading_the_clock
    await read.wait()
    del rig.clock.now
    for _ in range(turns):
        await asyncio.sleep(0)
    return answering


async def test_one_commit_takes_the_answer_and_moves_the_run(rig):
    run = await paused_in_memory(rig)
    assert await ends_with_its_answer(rig)
    audit = [each.type for each in await rig.audit() if each.run_id == run.id]
    assert audit == ["asked", "voted", "settled"]


async def test_an_answer_is_kept_although_its_transition_fails(rig, monkeypatch):
    run = await paused_in_memory(rig, step("do", what="paid"))
    with monkeypatch.context() as broken:
        broken.setattr(Workflow, "advance", lambda *_: 1 / 0)
        assert "ZeroDivisionError" in (await rig.answer()).parked
    assert len(await rig.questions("settled")) == 1
    await rig.restart()
    assert ((await rig.refreshed(run)).status, rig.done) == ("completed", ["paid"])


async def test_an_answer_does_not_wait_for_a_transition_that_runs_long(rig, monkeypatch):
    run, advance = await paused_in_memory(rig), Workflow.advance
    monkeypatch.setattr(Workflow, "advance", lambda *given: require_portal() or advance(*given))
    assert not await ends_with_its_answer(rig)
    assert (await rig.refreshed(run)).status == "completed"


async def test_an_answer_starts_no_call_in_a_run_that_another_process_has_cancelled(rig):
    run = await paused_in_memory(rig, step("do"))
    question = await rig.question()
    async with sayso.Engine.open(rig.config, rig.database, work=False) as other:
        await other.cancel(run.id, rig.requester)
        with suppress(TooLate):
            await approve(rig.engine, question)
    assert ((await rig.refreshed(run)).status, rig.done) == ("cancelled", [])


async def test_an_answer_that_is_abandoned_at_any_point_keeps_no_turn(rig):
    await rig.up(workflow(approval(), step("do", what="@input.n")), limits={"concurrent_calls": 1})
    for turns in range(TURNS):
        run = await rig.start(n=turns)
        question = await rig.question()
        answering = await interrupted(rig, rig.engine, question, turns)
        answering.cancel()
        await asyncio.wait([answering])
        with suppress(TooLate):
            await approve(rig.engine, question)
        assert (await rig.refreshed(run)).status == "completed"
    assert rig.done == list(range(TURNS))


async def test_an_answer_beside_a_stop_leaves_no_call_in_doubt(rig):
    await rig.up(workflow(approval(), step("do", what="@input.n")))
    await rig.down()
    opening = sayso.Engine.open(rig.config, rig.database, clock=rig.clock, work=False)
    async with opening as engine:
        for turns in range(TURNS):
            async with engine.working():
                run = await engine.start("flow", {"n": turns}, rig.requester)
                await engine.settle()
                (question,) = await engine.open_questions(run)
                answering = await interrupted(rig, engine, question, turns)
            await answering
    await rig.restart()
    assert (await rig.questions(), sorted(rig.done)) == ([], list(range(TURNS)))


@pytest.mark.parametrize("turns", range(3))
async def test_a_call_that_is_claimed_during_a_stop_is_made(rig, monkeypatch, turns):
    await rig.up(workflow(approval(), step("do", what="paid")))
    await rig.down()
    written, commit = asyncio.Event(), writer.commit

    async def heard_of_late(database, changes):
        conflicts = await commit(database, changes)
        if any(each.rows.get("save_effect") for each in changes):
            written.set()
            for _ in range(turns):
                await asyncio.sleep(0)
        return conflicts

    opening = sayso.Engine.open(rig.config, rig.database, clock=rig.clock, work=False)
    async with opening as engine:
        async with engine.working():
            run = await engine.start("flow", {}, rig.requester)
            await engine.settle()
            (question,) = await engine.open_questions(run)
            monkeypatch.setattr(writer, "commit", heard_of_late)
            answering = asyncio.create_task(approve(engine, question))
            await written.wait()
        await answering
    assert rig.done == ["paid"]


async def test_an_answer_is_kept_although_its_transition_cannot_be_written(rig, monkeypatch):
    await paused_in_memory(rig, step("do"))
    question = await rig.question()
    monkeypatch.setattr(Change, "save_effect", lambda it, _: it.rows["save_effect"].append({}))
    assert (await approve(rig.engine, question)).status == "settled"
    assert (len(await rig.questions("settled")), rig.done) == (1, [])


async def test_a_run_whose_events_cannot_be_announced_is_parked_with_its_answer(rig, monkeypatch):
    await paused_in_memory(rig)

    def failing(_, change):
        assert not any(isinstance(each, RunEnded) for each in change.events), "Broken."

    monkeypatch.setattr("sayso.interface.parts.add_webhook_notices", failing)
    async with asyncio.timeout(30):  # A run that stayed busy would never settle.
        assert "Broken." in (await rig.answer()).parked


async def test_a_stop_waits_for_the_commit_of_an_answer_whose_caller_has_left(rig, monkeypatch):
    run = await paused_in_memory(rig, step("do", what="paid"))
    question, writing, commit = await rig.question(), asyncio.Event(), writer.commit

    async def slowly(database, changes):
        if any(each.questions for each in changes):
            writing.set()
            await asyncio.sleep(0.1)
        return await commit(database, changes)

    monkeypatch.setattr(writer, "commit", slowly)
    answering = asyncio.create_task(approve(rig.engine, question))
    await writing.wait()
    answering.cancel()
    await asyncio.wait([answering])
    await rig.restart()
    assert ((await rig.refreshed(run)).status, rig.done) == ("completed", ["paid"])
