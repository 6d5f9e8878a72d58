"""An optional value that is left out, null or blank, in each place where it can be used."""

import pytest

from sayso.base.errors import Invalid
from sayso.base.limits import Limits
from sayso.language.schemas import closed, conform
from tests.kit.definitions import agent, approval, foreach, step, workflow
from tests.kit.dialogs import dialog, says, submit
from tests.kit.servers import call, complete, turn

TEXT = {"type": "string"}
INPUTS = {
    "properties": {
        "note": TEXT,
        "address": {"type": "object", "properties": {"city": TEXT}},
        "rows": {"type": "array", "items": {"properties": {"note": TEXT}}},
    }
}
ABSENT = {"left out": {}, "null": {"note": None, "address": None}}


def do(what, **more):
    return step("do", what=what, **more)


@pytest.mark.parametrize(
    ("field", "given", "kept"),
    [
        (TEXT, None, {}),
        (TEXT, "", {"x": ""}),
        (TEXT | {"default": "usual"}, None, {"x": "usual"}),
        (TEXT | {"default": None}, None, {}),
        (TEXT | {"format": "date"}, "", {}),
        ({"type": "number", "default": 5}, None, {"x": 5}),
        ({"type": "number", "default": 5}, " ", {"x": 5}),
        ({"type": "number", "default": 5}, 0, {"x": 0}),
        ({"type": "boolean", "default": True}, None, {"x": True}),
        ({"type": "boolean", "default": True}, False, {"x": False}),
        ({"type": "array"}, None, {}),
        ({"enum": ["a"], "default": "a"}, "", {"x": "a"}),
        ({"enum": ["a", None], "default": "a"}, None, {"x": None}),
        ({"type": ["string", "null"], "default": "a"}, None, {"x": None}),
        ({"anyOf": [TEXT, {"type": "null"}], "default": "a"}, None, {"x": None}),
        ({"default": "a"}, None, {"x": "a"}),
        ({}, None, {"x": None}),
    ],
    ids=str,
)
def test_null_and_blank_take_the_default_at_any_depth(field, given, kept):
    flat = closed({"properties": {"x": field}})
    assert conform({"x": given}, flat, Limits()) == kept
    rows = {"type": "array", "items": {"$ref": "#/$defs/Row"}}
    deep = closed({"properties": {"rows": rows}, "$defs": {"Row": flat}})
    assert conform({"rows": [{"x": given}]}, deep, Limits()) == {"rows": [kept]}


def test_null_for_a_required_field_is_refused():
    schema = closed({"properties": {"x": TEXT | {"default": "a"}}, "required": ["x"]})
    with pytest.raises(Invalid, match="x: None is not of type"):
        conform({"x": None}, schema, Limits())


@pytest.mark.parametrize("input", ABSENT.values(), ids=ABSENT)
async def test_an_optional_input_in_every_place(rig, input):
    def usual(note: str = "usual"):
        rig.done.append(note)

    def nullable(note: str | None):
        rig.done.append(note)

    steps = [
        approval("Go? {{input.note}}", request_payload={"Note": "@input.note", "Size": 1}),
        step("usual", note="@input.note"),
        step("usual", note="{{input.note}}"),
        step("nullable", note="@input.note"),
        do({"key": "@input.note", "city": "@input.address.city", "list": ["@input.note", 2]}),
        do("Note: {{input.note}}."),
        step("slack_post", text="Done. {{input.note}}", channel="@input.note"),
        do("given", when={"hasKey": "input.note"}),
    ]
    await rig.up(workflow(*steps, inputs=INPUTS), actions=[usual, nullable])
    await rig.start(**input)
    ask = (await rig.question()).ask
    assert (ask.text.strip(), ask.fields) == ("Go?", {"Size": 1})
    assert (await rig.answer()).status == "completed"
    assert rig.done == ["usual", "usual", None, {"list": [None, 2]}, "Note: ."]


async def test_an_optional_field_of_an_item(rig):
    loop = foreach("@input.rows", do("<{{each.note}}{{item.note}}>"))
    await rig.up(workflow(loop, inputs=INPUTS))
    await rig.start(rows=[{"note": "a"}, {}, {"note": None}])
    assert rig.done == ["<aa>", "<>", "<>"]


@pytest.mark.parametrize("blank", [{}, {"note": None}], ids=str)
async def test_a_blank_form_field(rig, blank):
    schema = {"properties": {"note": TEXT}}
    form = step("PbotForm", "form", expected_keys=["name"], schema=schema)
    await rig.up(workflow(form, do({"a": "@note", "b": "@form.note", "c": "{{name}}{{note}}"})))
    await rig.start()
    assert (await rig.answer(None, data={"name": "N", **blank})).status == "completed"
    assert rig.done == [{"c": "N"}]


@pytest.mark.parametrize(
    "condition",
    [
        {"equal": ["@input.note", "x"]},
        {"equal": ["@input.note", None]},
        {"notEqual": ["{{input.note}}", ""]},
        {"matches": ["<{{input.note}}>", "x"]},
        {"in": ["@input.rows", [["@input.note"]]]},
        {"greaterThan": [{"length": "@input.note"}, 0]},
        {"not": {"equal": ["@input.address.city", "x"]}},
    ],
    ids=str,
)
async def test_a_condition_on_an_absent_value_is_never_false(rig, condition):
    gated = {"name": "ask", "kind": "llm", "template": "Hi", "parameters": INPUTS}
    gated["approval"] = [{"when": condition, "policy": "default"}, {"policy": "none"}]
    filtered = workflow(approval(when=condition), do("pay"), inputs=INPUTS)
    await rig.up(filtered, workflow(step("ask", rows=[]), name="gated"), actions=[gated])
    for name, input in (("flow", {"rows": []}), ("gated", {})):
        run = await rig.start(name, **input)
        assert (run.status, "has no value" in run.error, rig.done) == ("failed", True, [])


async def test_an_agent_and_its_tools(rig, model):
    def search(words: str, most: int = 10):
        rig.done.append(most)

    draft = {"name": "draft", "kind": "llm", "template": "Draft <{{note}}>", "parameters": INPUTS}
    model.will(
        turn(call("search", words="a", most=None)),
        turn(call("draft", note=None)),
        says(),
        complete(),
    )
    helper = agent("search", "draft", objective="Look <{{note}}{{input.note}}>", inputs=INPUTS)
    await rig.up(helper, actions=[search, draft])
    assert ((await rig.start()).status, rig.done) == ("completed", [10])
    said = [each.json["messages"][-1]["content"] for each in model.received]
    assert (said[0], said[2]) == ("Look <>", "Draft <>")


@pytest.mark.parametrize("given", [{}, {"age": None}, {"age": "old"}], ids=str)
@pytest.mark.parametrize(
    "check", [{"type": "cel", "expression": "inputs.age < 18"}, "abs(inputs.age) < `18`"], ids=str
)
async def test_a_presubmit_check_of_a_missing_input_leaves_the_step_open(rig, model, check, given):
    acts = [
        {"action": "set", "name": "minor", "value": True, "if": check},
        {"action": "inc", "name": "checked"},
    ]
    inputs = [{"name": "age", "type": "integer"}]
    model.will(submit(**given), submit(age=12), says())
    await rig.up(dialog({"id": "AGE", "inputs": inputs, "on": {"presubmit": acts}}))
    run = await rig.start()
    assert "The step is still open. age" in model.received[1].json["messages"][-1]["content"]
    await rig.later("30d")
    assert (await rig.refreshed(run)).result == {"minor": True, "checked": 1, "age": 12}
