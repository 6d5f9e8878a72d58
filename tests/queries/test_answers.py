"""A result is an agent's answer because an agent gave it, and not because of its keys."""

from tests.kit.definitions import agent, step, workflow
from tests.kit.servers import complete


async def test_an_answer_is_handed_up_through_workflows(rig, model):
    inner = workflow(step("helper"), name="inner")
    await rig.up(workflow(step("inner")), inner, agent(name="helper"))
    model.will(complete())
    run = await rig.start()
    assert (await rig.me.runs.details(run)).answer == run.result["answer"]
    assert [x.text for x in await rig.me.runs.trace(run) if x.type == "result"] == [
        "done",
        "done",
    ]


async def test_an_actions_result_with_the_same_keys_is_no_answer(rig):
    keys = ["status", "answer", "confidence", "summary", "iterations", "approved", "decisions"]
    await rig.up(workflow(step("do", what=dict.fromkeys(keys, "x"))))
    run = await rig.start()
    assert (await rig.me.runs.details(run)).answer is None
    assert "confidence" in next(x.text for x in await rig.me.runs.trace(run) if x.type == "result")
