"""`approval` and `form` are types of step, and what 0.1.0 stored under those names still runs."""

import pytest

import sayso
from sayso.config import checks
from sayso.kinds.workflow import step as steps
from tests.kit.definitions import foreach, step, workflow


@pytest.mark.parametrize(("approval", "form"), [("approval", "form"), ("PbotApproval", "PbotForm")])
async def test_both_spellings_ask_and_outlast_a_restart(rig, approval, form):
    asks = step(form, expected_keys=["size"]), step(approval, comment="Go?", policy="default")
    await rig.up(workflow(*asks, step("do", what="@size")))
    await rig.start()
    await rig.restart()
    await rig.answer(None, data={"size": 3})
    assert rig.done == []
    assert (await rig.answer()).status == "completed"
    assert rig.done == [3]


async def test_a_misspelt_step_is_offered_the_plain_name(rig):
    with pytest.raises(sayso.SaysoError, match="Did you mean 'approval'"):
        await rig.up(workflow(step("PbotAproval", comment="Go?")))


async def test_a_stored_step_still_calls_a_definition_named_form(rig, monkeypatch):
    own = workflow(step("do", what="@input.policy"), name="form")
    caller = workflow(
        step("PbotApproval", comment="Go?"), foreach("@input.all", step("form", policy="x"))
    )
    with monkeypatch.context() as as_released:
        as_released.delitem(steps.SPELLINGS, "form")
        as_released.setattr(checks, "_TAKEN", set())
        await rig.up()
        for each in (own, caller):
            await rig.me.definitions.save(each)
        await rig.start(all=[1])
    await rig.restart()
    assert (await rig.answer()).status == "completed"
    assert rig.done == ["x"]

    with pytest.raises(sayso.SaysoError, match="'form' is already a type of step"):
        await rig.me.definitions.save(own, "form")
