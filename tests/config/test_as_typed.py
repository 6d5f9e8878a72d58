"""Blank keys, letter case and nearly-JSON, as people and models write them."""

import json

import pytest

import sayso
from sayso.base.errors import Invalid
from sayso.config.documents import Document
from sayso.language.schemas import from_typed
from sayso_bot.environment import Environment
from sayso_bot.slack.incoming.parsing import assignments
from tests.kit.definitions import agent, approval, foreach, settings, step, workflow
from tests.kit.dialogs import dialog
from tests.kit.servers import complete, turn

HTTP = {"name": "get", "kind": "http", "url": "https://example.com/"}
NEARLY_JSON = {
    '{"a": 1, // one\n"b": 2}': "no comments",
    '{"a": /* one */ 1}': "no comments",
    '```json\n{"a": 1}\n```': "Markdown fence",
    '{"a": 1,}': "comma follows the last item",
    '{"a": [1,\n]}': "comma follows the last item",
    "{'a': 1}": "single quotes",
    "{“a”: 1}": "curly quotes",
    '{"a": True}': "small letters",
    '{"a": 1': "ends too early",
}


def load(*definitions, actions=(), **more):
    return sayso.Config.of(settings(**more), actions=actions, definitions=definitions)


def test_a_blank_text_list_or_section_is_empty():
    inputs = {"description": None, "properties": {"a": {"description": None}}, "required": None}
    flow = workflow({"type": "get", "properties": None}, description=None, inputs=inputs)
    flow["definition"]["finally"] = None
    helper = agent(name="helper") | {"tools": None, "on_stuck": None}
    actions = [HTTP | {"description": None, "headers": None}]
    config = load(flow, helper, actions=actions, limits=None, model=None, allow_hosts=None)
    assert config.catalog.definition("flow").description == ""
    assert config.catalog.definition("flow").inputs["properties"] == {"a": {}}
    assert config.catalog.definition("helper").on_stuck.iterations == 3


@pytest.mark.parametrize(
    ("key", "written"),
    [
        ("approval", {"actions": [HTTP | {"approval": None}]}),
        ("url", {"actions": [HTTP | {"url": None}]}),
        ("retries", {"actions": [HTTP | {"retries": None}]}),
        ("quorum", {"default": {"quorum": None}}),
        ("exclude", {"policies": {"own": {"exclude": None}}}),
    ],
)
def test_a_blank_that_could_mean_several_things_is_named(key, written):
    with pytest.raises(Invalid, match=f"{key}: (is blank|must start)"):
        load(**written)


def test_a_blank_guard_of_a_workflow_is_refused():
    with pytest.raises(Invalid, match="started_by: is blank"):
        load(workflow(approval(), started_by=None))
    with pytest.raises(Invalid, match=r"approval\S*: is blank"):
        load(workflow(step("get", extra={"approval": None})), actions=[HTTP])


def test_a_choice_has_any_letter_case():
    loop = foreach("@input.rows", approval(on_deny="Continue"), failure_strategy="STOP_ON_ERROR")
    loop["properties"]["mode"] = "ForEach"
    talk = dialog({"id": "A", "inputs": [{"name": "n", "type": "Number"}]}, name="talk")
    talk["context"]["task"]["steps"][0]["on"] = {"submit": [{"action": "Save"}]}
    config = load(
        workflow(loop, inputs={"properties": {"rows": {"type": "Array"}}}),
        talk,
        actions=[HTTP | {"kind": "HTTP"}],
        default={"reason": "Always", "urgency": {"High": 2}},
    )
    flow, policy = config.catalog.definition("flow"), config.settings.policy("default")
    assert (
        flow.definition.actions[0].properties.actions_to_execute[0].properties.on_deny == "continue"
    )
    assert flow.inputs["properties"]["rows"]["type"] == "array"
    assert (config.catalog.action("get").kind, policy.reason) == ("http", "always")
    assert policy.urgency == {"high": 2}


async def test_no_spelling_registers_a_python_action(bot):
    await bot.up()
    api = await bot.api()
    assert "function" in await api("POST /actions", {"name": "x", "kind": "Python"}, expect=400)
    with pytest.raises(Invalid, match="function"):
        load(actions=[{"name": "x", "kind": "Python"}])


def test_the_log_format_has_any_letter_case(monkeypatch):
    monkeypatch.setenv("SAYSO_LOG_FORMAT", "JSON")
    assert Environment().sayso_log_format == "json"


@pytest.mark.parametrize(("text", "cause"), NEARLY_JSON.items())
def test_a_file_and_a_typed_value_name_why_they_are_not_json(tmp_path, text, cause):
    (path := tmp_path / "flow.json").write_text(text, encoding="utf-8")
    with pytest.raises(Invalid, match=cause):
        Document(path).read(load().settings.limits)
    with pytest.raises(Invalid, match=cause):
        from_typed({"data": text}, {"properties": {"data": {"type": "object"}}})


def test_a_fence_around_yaml_is_named(tmp_path):
    (path := tmp_path / "flow.yaml").write_text("```yaml\nname: flow\n```\n")
    with pytest.raises(Invalid, match="Markdown fence"):
        Document(path).read(load().settings.limits)


def test_a_slash_command_names_why_a_value_is_not_json():
    with pytest.raises(Invalid, match="data is not JSON: A comma follows"):
        assignments('data={"a": 1, "b": 2,} note=x')
    assert assignments("tag=[urgent]") == {"tag": "[urgent]"}


async def test_a_request_names_why_it_is_not_json(bot):
    await bot.up()
    api = await bot.api()
    for text, cause in NEARLY_JSON.items():
        assert cause in await api("POST /workflows", data=text.encode(), expect=400)


async def test_a_model_is_told_why_its_arguments_are_not_json(rig, model):
    sent = [{"type": "function", "function": {"name": "do", "arguments": x}} for x in NEARLY_JSON]
    model.will(turn(*sent), complete())
    await rig.up(agent("do"))
    await rig.start()
    told = [x["content"] for x in model.received[1].json["messages"] if x["role"] == "tool"]
    assert all(cause in text for cause, text in zip(NEARLY_JSON.values(), told, strict=True))
    assert rig.done == []


def test_files_are_read_as_saved_or_refused_with_the_cause(tmp_path):
    def load_with(name, text):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        try:
            return sayso.Config.load(tmp_path)
        finally:
            path.unlink()

    (tmp_path / "sayso.yaml").write_text(json.dumps(settings()))
    source = "import sayso\n@sayso.action\ndef one(): return 1"
    assert load_with("actions/ONE.PY", source).functions["one"]() == 1
    for name, text, cause in [
        ("actions/one.py", source + "\0", "one.py:1: .*null bytes"),
        ("actions/one.json", "\n", "It is empty"),
        ("workflows/one.sns", "#: description: A\n#:\xa0inputs:\n#:   type: object", "no-break"),
    ]:
        with pytest.raises(Invalid, match=cause):
            load_with(name, text)
