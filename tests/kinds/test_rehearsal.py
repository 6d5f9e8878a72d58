"""Nobody is asked to approve a workflow whose later step is sure to fail."""

import pytest

import sayso
from sayso.base.errors import Invalid
from tests.kit.definitions import approval, foreach, step, workflow

INPUTS = {"properties": {"amount": {}, "rows": {}}}
APPROVED = {"equal": ["@__approved", True]}
CHILD = workflow(
    step("do"), name="child", inputs={"properties": {"n": {"type": "integer"}}, "required": ["n"]}
)


def pay(amount: int, memo: str = ""):
    return amount


@sayso.action(approval=True)
def gated():
    return None


@sayso.action(
    approval=[
        {"when": {"greaterThan": ["@input.amount", 5]}, "policy": "default"},
        {"policy": "none"},
    ]
)
def tiered(amount=None):
    return amount


ACTIONS = [pay, gated, tiered]
PAY = step("pay", amount="@input.amount")


@pytest.mark.parametrize(
    ("later", "input", "cause"),
    [
        (PAY, {}, r"Step 2 \(pay\) would fail: amount: is required"),
        (PAY, {"amount": "ten"}, "'ten' is not of type 'integer'"),
        (step("pay", amount="@input.amount", memo="@__comment"), {}, "amount: is required"),
        (step("pay", amount="@input.amount", when=APPROVED), {}, "amount: is required"),
        (step("do", when={"not": APPROVED}, extra={"onFalse": PAY}), {}, "amount: is required"),
        (step("do", when={"greaterThan": ["@input.amount", 5]}), {}, "@input.amount has no value"),
        (step("do", what="@input.amount.cents"), {"amount": 1}, "has no 'cents'"),
        (step("tiered", amount="@input.amount"), {"amount": "ten"}, "ten"),
        (step("child", n="@input.amount"), {}, "n: is required"),
        (step("wait", **{"for": "@input.amount"}), {"amount": "soon"}, "soon"),
        (step("slack_post", text="Hi", channel="@input.amount"), {"amount": "a b"}, "a b"),
        (foreach("@input.rows", PAY), {}, "@input.rows has no value"),
        (foreach("@input.rows", step("pay", amount="@each")), {"rows": [1, "x"]}, "item 2, step 1"),
    ],
)
async def test_the_start_is_refused(rig, later, input, cause):
    await rig.up(workflow(approval(), later, inputs=INPUTS), CHILD, actions=ACTIONS)
    with pytest.raises(Invalid, match=cause):
        await rig.start(**input)
    assert await rig.runs() == []


async def test_an_actions_own_gate_and_a_clean_up_count_too(rig):
    await rig.up(workflow(step("gated"), cleanup=[PAY], inputs=INPUTS), actions=ACTIONS)
    with pytest.raises(Invalid, match=r"Finally step 1 \(pay\) would fail"):
        await rig.start()


@pytest.mark.parametrize(
    "later",
    [
        [step("pay", amount="@input.amount", when={"hasKey": "input.amount"})],
        [step("pay", amount="@input.amount", when={"equal": ["@__comment", "pay"]})],
        [step("pay", amount="@input.amount", when={"not": APPROVED})],
        [step("do", "n", what=3), step("pay", amount="@n")],
        [foreach("@input.rows", PAY, failure_strategy="continue_on_error")],
    ],
)
async def test_what_may_yet_work_is_asked(rig, later):
    await rig.up(workflow(approval(), *later, inputs=INPUTS), actions=ACTIONS)
    await rig.start(rows=[1])
    assert (await rig.answer()).status == "completed"


async def test_an_earlier_result_is_judged_before_the_question(rig):
    steps = [step("do", "found", what="ten"), approval(), step("pay", amount="@found")]
    await rig.up(workflow(*steps), actions=ACTIONS)
    run = await rig.start()
    assert (run.status, await rig.questions(None)) == ("failed", [])
    assert "Step 3 (pay) would fail: amount: 'ten' is not of type" in run.error


async def test_a_child_is_refused_before_it_asks(rig):
    inner = workflow(approval(), PAY, name="inner", inputs=INPUTS)
    await rig.up(workflow(step("inner")), inner, actions=ACTIONS)
    run = await rig.start()
    assert ("would fail" in run.error, await rig.questions(None)) == (True, [])
