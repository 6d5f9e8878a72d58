"""What looks like a reference is resolved, or refused when it is saved."""

import pytest

from sayso.base.errors import Invalid
from sayso.base.limits import Limits
from sayso.config.catalog import Catalog
from sayso.config.config import Config
from sayso.kinds.dialog.expressions import fill
from sayso.language.conditions import Condition
from sayso.language.templates import Template

SCOPE = {"input": {"x": "prod", "targets": ["prod", "eu"], "a b": {"c.d": 1}}, "build": {"v": 2}}
SETTINGS = {"policies": {"default": {"approvers": ["@finance", "@jo.doe", "a@input.com"]}}}
HTTP = {"name": "send", "kind": "http", "url": "https://example.com/", "method": "POST"}
INPUTS = {"properties": {"x": {}, "targets": {}, "finance": {}, "a b": {}}}
MISTAKEN = [
    "${input.x}",
    "${{ input.x }}",
    "$input.x",
    "$(input.x)",
    "{input.x}",
    "{ input.x }",
    "{x}",
    "<input.x>",
    "Deploy @input.x now",
    "Deploy @build.v now",
    "@build.v ",
    "“@input.x”",
    "@input.x.",
    "@input.targets[*]",
    "@input.targets[0",
    "@Input.x",
    "{{input.x | upper}}",
    "{{input.x",
    "{{input.x}",
    "input.x}}",
    "{{{input.x}}}",
    "{{}}",
    "{% if x %}",
    "input.x",
    "$.input.x",
    "$.x",
    "@(input.x)",
    "@input?.x",
]
ONLY_IN_A_CONDITION = ["inputs.x", "Input.X", "input['x']", "run.input.x", "@.x", "%x%", "<x>"]


def flow(*steps, **more):
    first = {"type": "send", "outputKey": "build"}
    return {"name": "flow", "inputs": INPUTS, "definition": {"actions": [first, *steps]}, **more}


def asking(condition):
    return {
        "type": "PbotApproval",
        "filter": {"condition": condition},
        "properties": {"comment": "Go?"},
    }


def dialog(goal):
    task = {"id": "talk", "steps": [{"id": "one", "goal": goal}]}
    return {"inputs": INPUTS, "context": {"task": task}}


def save(*definitions, action=HTTP, settings=SETTINGS):
    return Config.of(settings, actions=[action], definitions=definitions)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("@input.targets[0]", "prod"),
        ("@input.targets[-1]", "eu"),
        ("@input[\"a b\"]['c.d']", 1),
        (" @input.x \n", "prod"),
        ("to {{input.targets[1]}}, {{ @input.x }}", "to eu, prod"),
        ('{{"${HOME} and {{input.x}}"}} {{input.x}}', "${HOME} and {{input.x}} prod"),
        ("@@input.x", "@input.x"),
        ("Pay ${{build.v}}", "Pay $2"),
        ('{"a":{"b":{{build.v}}}}', '{"a":{"b":2}}'),
    ],
)
def test_a_spelling_with_one_meaning_is_resolved(written, value):
    save(flow({"type": "send", "properties": {"v": written}}))
    assert Template(written).render(SCOPE) == value


@pytest.mark.parametrize("written", MISTAKEN)
def test_any_other_is_refused_in_an_argument_and_in_a_condition(written):
    for step in (
        {"type": "send", "properties": {"v": [written]}},
        asking({"equal": [written, "@input.x"]}),
    ):
        with pytest.raises(Invalid, match=r"Write|Did you mean") as refused:
            save(flow(step))
        assert refused.value.problems[0].at[:3] == ("definition", "actions", 1)


@pytest.mark.parametrize("written", [*MISTAKEN, *ONLY_IN_A_CONDITION, "${{input.x}}"])
def test_a_stored_comparison_with_one_opens_and_never_counts_as_false(written):
    condition = {"equal": [written, "@input.x"]}
    stored = {"actions": {}, "definitions": {"flow": flow(asking(condition))}, "policies": {}}
    assert Catalog.from_source(stored).has("flow")
    with pytest.raises(Invalid, match="cannot be judged"):
        Condition(condition).holds(SCOPE, Limits())


def test_an_approval_filtered_by_an_indexed_value_is_asked():
    assert Condition({"equal": ["@input.targets[0]", "@input.x"]}).holds(SCOPE, Limits())
    assert Condition({"equal": [{"length": '@input["a b"]["c.d"]'}, 1]}).references[0].path == (
        ("input", "a b", "c.d", "length")
    )
    with pytest.raises(Invalid, match="has no value"):
        Condition({"equal": ["@input.targets[-3]", "prod"]}).holds(SCOPE, Limits())


@pytest.mark.parametrize(
    "text",
    [
        "Write to ops@input.com or {{input.x}}@example.com, cc @finance and @jo.doe",
        '{"a": {"b": [1, {}]}}',
        "query($x: ID!) { user(id: $x) { name } }",
        "It costs $5 (50% off) :-} See input.csv, <b>now</b>",
        r"^\p{L}{2,3}$",
    ],
)
def test_ordinary_text_stays_text(text):
    save(flow({"type": "send", "properties": {"v": text, "@type": 1}}, started_by=["@finance"]))


@pytest.mark.parametrize(
    "definition",
    [
        flow(started_by=["@input.owner"]),
        flow(description="Deploys {{input.x}}"),
        flow(inputs={"properties": {"x": {"default": "@now"}}}),
        flow({"type": "send", "properties": {"v": {"{{input.x}}": 1}}}),
        flow({"type": "slack_post", "properties": {"text": "Done with $input.x"}}),
        {"name": "a", "objective": "Refund @input.x now"},
        {"name": "a", "objective": "Go", "model": "@input.model"},
        {"name": "a", "objective": "Go", "on_stuck": {"hint": "Try {{input.x}}"}},
        {"name": "s", "script": "1", "started_by": ["@__requester.id"]},
        dialog("Ask about @input.x"),
        dialog("Ask about {{input.x}}"),
        dialog("Ask about {{targets[0]}}"),
    ],
)
def test_every_field_of_every_kind_is_searched(definition):
    with pytest.raises(Invalid, match=r"as text|only text|left blank"):
        save(definition)


@pytest.mark.parametrize(
    "action",
    [
        HTTP | {"url": "https://example.com/orders/{id}"},
        HTTP | {"url": "https://example.com/orders/@input.id"},
        HTTP | {"headers": {"Authorization": "Bearer ${TOKEN}"}},
        HTTP | {"title": "Pay {input.amount}?"},
        HTTP
        | {"approval": [{"when": {"hasKey": "@Input.x"}, "policy": "default"}, {"policy": "none"}]},
        {"name": "q", "kind": "db", "datasource": "sqlite:///x", "query": "SELECT {{a[0]}}"},
        {"name": "q", "kind": "db", "datasource": "sqlite:///x", "query": "SELECT @input.a"},
        {"name": "l", "kind": "llm", "template": "Sum up {{text | trim}}"},
        {"name": "m", "kind": "matcher", "matchOn": ["${key}"]},
    ],
)
def test_an_action_with_one_is_refused_but_opens_once_stored(action):
    with pytest.raises(Invalid, match="Write"):
        save(action=action)
    assert Catalog.from_source({"actions": {"a": action}, "definitions": {}, "policies": {}}).has(
        "a"
    )


def test_approvers_cannot_come_from_the_input():
    with pytest.raises(Invalid, match=r"approvers.*@input\.manager is not filled in"):
        save(settings={"policies": {"default": {"approvers": ["@input.manager"]}}})


def test_a_dialog_keeps_its_own_placeholders_and_can_quote():
    goal = '{{x}} ${x} ${y=none} {x} {{"@input.x"}}'
    save(dialog(goal))
    assert fill(goal, {"x": 1}) == "1 1 none 1 @input.x"


@pytest.mark.parametrize("written", ONLY_IN_A_CONDITION)
def test_an_operand_that_points_at_a_value_is_refused_unless_quoted(written):
    with pytest.raises(Invalid, match=r'Did you mean "@input\.x"'):
        save(flow(asking({"equal": [written, "@input.x"]})))
    save(flow(asking({"equal": ['{{"' + written + '"}}', "@input.x"]})))


@pytest.mark.parametrize("text", ["x", "input.csv", "data/input/x", "$5", "^x$"])
def test_an_ordinary_operand_stays_text(text):
    save(flow(asking({"equal": ["@input.x", text]})))


@pytest.mark.parametrize("text", ["${HOME}/x", "Hi {{name}}"])
def test_a_default_may_hold_another_tools_placeholder(text):
    inputs = {"properties": {"name": {}, "x": {"default": text, "enum": [text]}}}
    save(flow(inputs=inputs))
    stored = {"actions": {}, "definitions": {"flow": flow(inputs=inputs)}, "policies": {}}
    assert Catalog.from_source(stored).definition("flow").accept({}, Limits()) == {"x": text}


@pytest.mark.parametrize("text", ["{{input.y}}", "On {{now}}", '{{"${HOME}"}}'])
def test_a_default_may_not_hold_one_of_ours(text):
    with pytest.raises(Invalid, match="Write the value itself"):
        save(flow(inputs={"properties": {"x": {"default": text}}}))


def test_a_secret_in_braces_is_told_so():
    action = {"name": "pay", "kind": "http", "url": "https://a.test/{{orgconfig:bank}}"}
    with pytest.raises(Invalid, match="A secret takes no braces"):
        Config.of(SETTINGS, actions=[action])
