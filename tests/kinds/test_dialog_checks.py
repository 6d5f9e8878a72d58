"""What `sayso check` refuses in a dialog, and what it must let through."""

import pytest

from sayso.base.errors import Invalid
from tests.kit.dialogs import NAME, dialog, routed, says, submit, task


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        (dialog({"id": "A", "next": ["NAM"]}, NAME), "Did you mean 'NAME'"),
        (dialog({"id": "A"}, NAME), "No step leads to 'NAME'"),
        (dialog({"id": "A", "on": {"presubmit": [{"action": "say", "text": "x"}]}}), "allows only"),
        (dialog({"id": "A", "on": {"enter": [{"action": "call", "name": "doo"}]}}), "mean 'do'"),
        (dialog({"id": "A", "on": {"submit": [{"action": "save", "inputs": ["x"]}]}}), "no input"),
        (routed("flag == true"), "Write `true`, in backticks"),
        (routed("n >= 3"), "numbers in backticks"),
        (routed('t == "x"'), "single quotes"),
        (routed("!local.unset"), r"Write !\(local.name\)"),
        (routed({"type": "cel", "expression": "1 +"}), "is not CEL"),
        (routed({"case": []}), "not supported"),
        ({"context": {"task": {"id": "a", "type": "event", "on": {}}}}, "type 'event' are not"),
        ({"type": "endpoint", "tool": {}}, "type 'endpoint' are not"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_check_catches_the_formats_traps(rig, written, cause):
    with pytest.raises(Invalid, match=cause):
        await rig.up(written)


@pytest.mark.parametrize(
    ("slot", "advice"),
    [("{{nam}}", "mean 'name'"), ("{{inputs.nam}}", "mean 'name'"), ("{{name}}", "`save` it")],
)
async def test_check_catches_an_argument_that_nothing_sets(rig, slot, advice):
    filing = {"action": "call", "name": "do", "arguments": {"what": slot}}
    with pytest.raises(Invalid, match=advice):
        await rig.up(dialog(NAME | {"on": {"submit": [filing]}}))


@pytest.mark.parametrize(
    ("act", "advice"),
    [
        ({"action": "call", "name": "do", "arguments": {"waht": "x"}}, "mean 'what'"),
        ({"action": "call", "name": "do", "arguments": {"what": "@name"}}, "only text"),
        ({"action": "say", "text": "Thank you, {{nmae}}."}, "mean 'name'"),
        ({"action": "say", "text": "Hello.", "if": "nmae == 'Lead'"}, "mean 'name'"),
        ({"action": "inc", "name": "local.tries", "if": "local.tires < `3`"}, "mean 'tries'"),
        ({"action": "set", "name": "n", "valueFrom": "length(inputs.nmae)"}, "mean 'name'"),
    ],
)
async def test_check_catches_a_slip_in_a_hook(rig, act, advice):
    with pytest.raises(Invalid, match=advice):
        await rig.up(dialog(NAME | {"on": {"submit": [{"action": "save"}, act]}}))


@pytest.mark.parametrize("test", ["rows[?nam == 'x'].nam", "rows | nam", "map(&nam, rows)"])
async def test_a_field_of_a_value_is_not_taken_for_a_variable(rig, model, test):
    model.will(submit(name="Lead"), says())
    noting = {"action": "set", "name": "seen", "valueFrom": test}
    await rig.up(dialog(NAME | {"on": {"submit": [noting]}}))
    assert (await rig.start(rows=[])).result["name"] == "Lead"


async def test_a_step_cannot_read_the_inputs_of_another(rig):
    tidying = {"action": "set", "name": "inputs.name", "value": "Lead"}
    filing = {"action": "call", "name": "do", "arguments": {"what": "{{inputs.name}}"}}
    first = NAME | {"on": {"presubmit": [tidying]}, "next": ["FILE"]}
    with pytest.raises(Invalid, match="no input of this step 'name'"):
        await rig.up(dialog(first, {"id": "FILE", "on": {"enter": [filing]}}))


async def test_a_description_is_no_template(rig, model):
    model.will(submit(name="Lead"), says())
    greeting = {"name": "greeting", "description": "Such as Hello {{inputs.name}}."}
    await rig.up({"context": {"task": task(NAME, tool={"name": "submit"}, variables=[greeting])}})
    assert (await rig.start()).result == {"name": "Lead"}
