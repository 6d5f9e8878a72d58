"""Renaming a policy, or editing a call, never lets the wrong people approve."""

import pytest

import sayso
from tests.kit.definitions import APPROVER, COLLEAGUE, FINANCE, LEAD, approval, step, workflow


@sayso.action(approval=True)
async def pay(amount: int):
    return amount


async def test_a_question_whose_policy_is_gone_falls_to_the_operators(bot):
    await bot.up(workflow(approval(), policy="large"), policies={"large": {}})
    await bot.start()
    await bot.up(policies={"large": {"approvers": [FINANCE]}})
    await bot.up(policies={"renamed": {"approvers": [FINANCE]}})
    with pytest.raises(sayso.SaysoError, match="not an approver"):
        await bot.answer(who=APPROVER)
    await bot.click("Approve", LEAD, bot.direct(LEAD)[0])
    assert [each.status for each in await bot.runs()] == ["completed"]


async def test_a_rename_does_not_settle_a_question_that_had_half_its_votes(rig):
    pair = {"approvers": [LEAD, FINANCE], "quorum": 2}
    await rig.up(workflow(approval(), policy="pair"), policies={"pair": pair})
    run = await rig.start()
    await rig.answer(who=LEAD)
    await rig.up(policies={"renamed": pair})
    assert (await rig.refreshed(run)).status == "paused"


async def test_an_edit_keeps_a_question_under_the_policy_that_its_step_demands(rig):
    flow = workflow(step("pay", extra={"approval": "strict"}, amount=10))
    await rig.up(flow, actions=[pay], policies={"strict": {"approvers": [COLLEAGUE]}})
    await rig.start()
    await rig.answer()
    await rig.answer(None, who=COLLEAGUE, data={"amount": 20})
    assert (await rig.question()).policy == "strict"
    await rig.answer(who=COLLEAGUE)
    assert ((await rig.question()).policy, (await rig.answer()).result) == ("default", 20)
