import pytest

import sayso
from tests.kit.definitions import step, workflow
from tests.kit.servers import turn

DRAFT = {"action_name": "draft", "kind": "llm", "template": "Answer {{issue}}", "model": "small"}


async def test_a_signature_types_the_arguments_and_a_call_can_be_asked_for(rig):
    def scale(amount: int, call: sayso.Call, factor: int = 2):
        return [amount * factor, call.run_id]

    await rig.up(workflow(step("scale", amount="@input.amount")), actions=[scale])
    run = await rig.start(amount=4)
    assert run.result == [8, run.id]
    assert "'four' is not of type 'integer'" in (await rig.start(amount="four")).error


async def test_an_exception_fails_the_step_with_its_place(rig):
    def divide():
        return 1 / 0

    await rig.up(workflow(step("divide"), step("do")), actions=[divide])
    error = (await rig.start()).error
    assert "Step 1 (divide): ZeroDivisionError: division by zero (test_python_and_llm.py:" in error
    assert rig.done == []


@pytest.mark.parametrize(
    "value",
    [
        {"__type__": "datetime", "value": "2020"},
        {"type": "ended", "$ref": 0},
        "a\x00b",
        2**70,
        "😀",
    ],
    ids=repr,
)
async def test_a_result_comes_back_as_it_was_after_a_restart(rig, value):
    waiting = step("PbotApproval", comment="{{odd}}")
    flow = workflow(step("do", "odd", what="@input.value"), waiting, step("do", what="@odd"))
    await rig.up(flow)
    await rig.start(value=value)
    await rig.restart()
    assert ((await rig.answer()).result, rig.done) == (value, [value, value])


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (float("nan"), "NaN is not a JSON number"),
        ("\ud800", "lone surrogate"),
        (object(), "object is not JSON"),
        ({1: 2}, "must be text"),
    ],
    ids=["nan", "surrogate", "object", "key"],
)
async def test_a_result_that_is_not_json_fails_its_step_by_name(rig, value, cause):
    def odd():
        return {"rows": [value]}

    await rig.up(workflow(step("odd")), actions=[odd])
    error = (await rig.start()).error
    assert "Step 1 (odd): odd ran, but sayso cannot keep its result: rows[0]" in error
    assert cause in error


async def test_a_prompt_is_filled_once_and_a_step_gets_the_text(rig, model):
    model.will(turn(text="Sorry!", finish="stop"))
    await rig.up(workflow(step("draft", issue="@input.issue")), actions=[DRAFT])
    run = await rig.start(issue="{{input}} @now")
    sent = model.received[0].json
    assert (sent["messages"][0]["content"], sent["model"]) == ("Answer {{input}} @now", "small")
    assert (run.result, run.input_tokens, run.output_tokens) == ("Sorry!", 10, 3)


async def test_a_reply_that_was_cut_off_is_no_result(rig, model):
    model.will(turn(text="Sor", finish="length"))
    await rig.up(workflow(step("draft", issue="x")), actions=[DRAFT])
    assert "Raise max_tokens" in (await rig.start()).error
