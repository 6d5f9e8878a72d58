"""Nothing runs twice, and nothing is lost, whatever is restarted or edited in between."""

import asyncio

import pytest
import sqlalchemy as sa

import sayso
from sayso.base.errors import AlreadyWorking, TooLate
from sayso.store import schema
from tests.kit.definitions import APPROVER, FINANCE, LEAD, approval, react, step, workflow
from tests.kit.servers import call, complete, pause, turn

TICKET = [step("do", what="ticket"), approval("First?"), approval("Second?")]


@pytest.mark.parametrize(
    "definitions",
    [[workflow(*TICKET)], [workflow(step("inner")), workflow(*TICKET, name="inner")]],
    ids=["at the top", "in a child run"],
)
async def test_a_step_before_two_questions_runs_once_across_restarts(rig, definitions):
    await rig.up(*definitions)
    await rig.start()
    for _ in range(2):
        await rig.restart()
        run = await rig.answer()
    assert (run.status, rig.done) == ("completed", ["ticket"])
    assert [each.data["text"] for each in await rig.audit("asked")] == ["First?", "Second?"]


async def test_the_model_is_not_asked_again_for_what_was_approved(rig, model):
    model.will(turn(call("do", what=40)), complete())
    await rig.up(workflow(react({"name": "do", "approval": True})))
    await rig.start()
    model.script.insert(0, lambda got: complete() if model.told() else turn(call("do", what=400)))
    await rig.restart()
    run = await rig.answer()
    assert (run.status, rig.done, len(model.received)) == ("completed", [40], 2)


async def test_an_agent_resumes_from_its_pause_with_the_answer(rig, model):
    model.will(turn(call("do", what="look")), turn(pause("Refund?")), complete("Refunded."))
    await rig.up(workflow(react("do")))
    run = await rig.start()
    assert (run.status, run.open_questions) == ("running", 1)
    await rig.restart()
    run = await rig.answer()
    assert (rig.done, len(model.received)) == (["look"], 3)
    assert '"approved": true' in model.told()[0]
    assert (run.result["answer"], run.result["iterations"]) == ("Refunded.", 3)


@pytest.mark.parametrize(
    "edited",
    [
        [workflow(step("do", what="inserted"), approval(), step("do", what="new"))],
        [workflow(approval(key="renamed"), step("do", what="new"))],
        [],
    ],
    ids=["a step inserted", "a step renamed", "deleted"],
)
async def test_a_paused_run_finishes_on_the_version_that_it_began_with(rig, edited):
    inner = workflow(step("do", what="old child"), name="inner")
    await rig.up(workflow(approval(), step("do", what="old"), step("inner")), inner)
    await rig.start()
    await rig.up(*edited)
    assert ((await rig.answer()).status, rig.done) == ("completed", ["old", "old child"])


async def test_an_approver_removed_since_the_question_was_asked_is_refused(rig):
    await rig.up(workflow(approval()))
    await rig.start()
    await rig.up(workflow(approval()), default={"approvers": [FINANCE]})
    with pytest.raises(sayso.SaysoError, match="not an approver"):
        await rig.answer(who=APPROVER)


async def test_of_many_answers_at_once_exactly_one_counts(rig):
    await rig.up(workflow(approval(), step("do")))
    await rig.start()
    question = await rig.question()
    given = [rig.answer("Approve", question, who) for who in (APPROVER, FINANCE) * 10]
    results = await asyncio.gather(*given, return_exceptions=True)
    assert sum(isinstance(each, TooLate) for each in results) == 19
    assert len(rig.done) == 1


async def test_an_answer_given_while_no_service_works_is_acted_on_when_one_starts(rig):
    await rig.up(workflow(approval(), step("do")))
    run = await rig.start()
    question = await rig.question()
    await rig.down()
    async with sayso.Engine.open(rig.config, rig.database, clock=rig.clock, work=False) as idle:
        caller = sayso.Caller(who=APPROVER, route="test")
        await idle.answer(sayso.Answer(question_id=question.id, caller=caller, approved=True))
    assert rig.done == []
    await rig.restart()
    assert (await rig.refreshed(run)).status == "completed"


async def test_an_unknown_checkpoint_format_parks_that_run_alone(rig):
    await rig.up(workflow(approval(), step("do")))
    odd, other = await rig.start(), await rig.start()
    newer = schema.runs.update().where(schema.runs.c.id == odd.id)

    async def store(checkpoint):
        await rig.store.database.write(
            lambda connection: connection.execute(newer.values(checkpoint=checkpoint))
        )

    await store(odd.checkpoint | {"format": 99})
    await rig.restart()
    for question in await rig.questions():
        await rig.answer(question=question)
    assert "unknown format 99" in (await rig.refreshed(odd)).parked
    assert (await rig.refreshed(other)).status == "completed"
    alerts = sa.select(schema.notices.c.address).where(schema.notices.c.type == "alert")
    assert [row["address"] for row in await rig.store.database.rows(alerts)] == [LEAD]

    await store(odd.checkpoint)
    await rig.restart()
    assert ((await rig.refreshed(odd)).status, len(rig.done)) == ("completed", 2)


async def test_only_one_engine_works_on_a_file(rig, tmp_path):
    await rig.up()
    async with sayso.Engine.open(rig.config, tmp_path / "one.db"):
        with pytest.raises(AlreadyWorking, match="Stop it first"):
            async with sayso.Engine.open(rig.config, tmp_path / "one.db"):
                pass


@pytest.mark.parametrize("name", ["flow", "inner"])
async def test_a_parked_run_shows_as_parked_wherever_its_root_does(bot, name):
    await bot.up(workflow(step("inner")), workflow(approval(), step("do"), name="inner"))
    await bot.type(f"run {name}")
    asker = await bot.engine.run((await bot.question()).run_id)
    spoil = schema.runs.update().where(schema.runs.c.id == asker.id)
    spoil = spoil.values(checkpoint=asker.checkpoint | {"format": 99})
    await bot.store.database.write(lambda connection: connection.execute(spoil))
    await bot.restart()
    await bot.click("Approve")
    assert f"{name} is parked, and needs an operator" in bot.slack.messages()[0].text
    listed = (await bot.type("status")).content
    assert ("1 parked" in listed, listed.count(asker.root_id)) == (True, 1)
    root = await bot.engine.wait(asker.root_id)
    assert "unknown format 99" in (await bot.me.runs.details(root)).parked
    assert (await bot.cancel(root)).status == "cancelled"
    assert "ran no clean-up steps" in bot.direct(LEAD)[-1].text
