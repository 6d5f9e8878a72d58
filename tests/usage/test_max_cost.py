from tests.kit.definitions import agent, react, workflow
from tests.kit.servers import call, complete, pause, status, turn

# A scripted reply has 10 tokens in and 3 out, so it costs 13 cents.
OWN = {"name": "own", "prices": {"own": {"input": 10_000, "output": 10_000}}}


def looks(count):
    return [turn(call("do", what=index)) for index in range(count)]


async def test_an_agent_asks_at_each_max_cost_and_spends_nothing_meanwhile(bot, model):
    model.will(*looks(9))
    loop = react("do", max_cost=0.25)
    await bot.up(workflow(loop), model=OWN)
    await bot.type("run flow")
    assert "has spent $0.26, and its max_cost is $0.25" in bot.card().content
    await bot.restart()
    assert len(model.received) == 2
    await bot.click("Go on")
    assert "has spent $0.52" in (await bot.question()).ask.text
    run = await bot.answer("Stop")
    assert (run.status, len(model.received)) == ("denied", 4)
    assert "max_cost" in run.error


async def test_an_unknown_price_is_asked_about_once_and_approves_nothing(rig, model):
    model.will(*looks(3), complete())
    await rig.up(agent("do", max_cost=5, model="unheard-of"))
    await rig.start()
    assert "unknown" in (await rig.question()).ask.text
    assert len(model.received) == 1
    run = await rig.answer("Go on")
    assert (run.status, run.result["iterations"], run.result["approved"]) == ("completed", 4, None)


async def test_leave_to_spend_does_not_change_what_people_approved(rig, model):
    model.will(turn(pause()), complete())
    await rig.up(agent(max_cost=0.1), model=OWN)
    await rig.start()
    await rig.answer("Approve")
    assert (await rig.answer("Go on")).result["approved"] is True


async def test_children_count_and_other_agents_of_the_workflow_do_not(rig, model):
    model.will(complete(), complete(), turn(call("helper")), complete())
    first = react(key=None)
    second = react("helper", max_cost=0.2)
    await rig.up(workflow(first, first, second), agent(name="helper"), model=OWN)
    await rig.start()
    assert "has spent $0.26" in (await rig.question()).ask.text
    assert len(model.received) == 4


async def test_silence_spends_nothing_more(rig, model):
    model.will(*looks(2))
    policies = {"brief": {"expire_after": "1h"}}
    await rig.up(agent("do", max_cost=0.1, policy="brief"), model=OWN, policies=policies)
    run = await rig.start()
    await rig.later("2h")
    assert ((await rig.refreshed(run)).status, len(model.received)) == ("expired", 1)


async def test_a_retry_counts_on_from_what_was_spent(rig, model):
    await rig.up(workflow(react("do", max_cost=0.35)), model=OWN)
    model.will(turn(call("do", what="a")), status(400), turn(call("do", what="b")), status(400))
    run = await rig.start()
    run = await rig.refreshed(await rig.me.runs.retry(run.id))
    model.will(*looks(1), status(400))
    await rig.me.runs.retry(run.id)
    assert "has spent $0.39" in (await rig.question()).ask.text
    run = await rig.answer("Go on")
    await rig.me.runs.retry(run.id)  # Leave to spend more does not pass to a retry.
    assert "has spent $0.39" in (await rig.question()).ask.text
    assert len(model.received) == 6
