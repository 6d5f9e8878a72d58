"""A CEL expression that rests on an optional input which is left out."""

import pytest

from tests.kit.dialogs import dialog, says, submit


@pytest.mark.parametrize("given", [{}, {"age": None}], ids=str)
async def test_a_check_of_an_absent_optional_input_does_not_hold(rig, model, given):
    acts = [
        {"action": "set", "name": name, "value": True, "if": {"type": "cel", "expression": check}}
        for name, check in (("minor", "inputs.age < 18"), ("checked", "true"))
    ]
    inputs = [{"name": "age", "type": "integer", "required": False}]
    model.will(submit(**given), says())
    await rig.up(dialog({"id": "AGE", "inputs": inputs, "on": {"presubmit": acts}}))
    run = await rig.start()
    await rig.later("30d")
    result = (await rig.refreshed(run)).result
    assert result["checked"] and "minor" not in result
