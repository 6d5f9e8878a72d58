import pytest

from sayso import Config
from sayso.base.errors import Invalid
from sayso_bot import starter

SETTINGS = 'channel: "#approvals"\npolicies:\n  default:\n    approvers: [channel]\n'
FLOW = """\
name: flow
description: Rückerstattung 払い戻し
definition:
  actions:
    - type: PbotApproval
      properties:
        comment: |
          Déployer {{input.what}}?
          Да?
"""
ACTION = '{"action_name": "api", "kind": "http", "url": "https://example.com/{{id}}"}\n'


@pytest.fixture
def load(tmp_path):
    def load(files, encode=str.encode):
        for name, text in ({"sayso.yaml": SETTINGS} | files).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(encode(text))
        return Config.load(tmp_path)

    return load


def test_the_starter_configuration_is_valid():
    assert {"hello", "refund", "deploy"} <= Config.load(starter.folder()).catalog.definitions.keys()


def test_a_bom_and_crlf_change_nothing(load):
    python = 'import sayso\n@sayso.action\ndef f():\n    """Grüße.\n\n    Twice."""\n'
    files = {"workflows/a.yaml": FLOW, "actions/api.json": ACTION, "actions/f.py": python}
    clean = load(files)
    windows = load(files, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert (windows.catalog.source, windows.settings) == (clean.catalog.source, clean.settings)
    assert clean.catalog.definition("flow").description == "Rückerstattung 払い戻し"


def more(*lines):
    return {"workflows/a.yaml": FLOW + "".join(f"    {line}\n" for line in lines)}


@pytest.mark.parametrize(
    ("files", "place", "cause"),
    [
        (more("- type: PbotAproval"), "a.yaml:10", "Did you mean 'approval'?"),
        (more("- type: apj", "  properties: {id: 1}"), "a.yaml:10", "Did you mean 'api'?"),
        (more("- type: api"), "a.yaml:10", "api needs id"),
        (more("  policy: defualt"), "a.yaml:10", "Did you mean 'default'?"),
        (more("  outputKye: x"), "a.yaml:10", "Did you mean 'outputKey'?"),
        (more("  outputKey: input"), "a.yaml:10", "reserved"),
        (more("  outputKey: __approved"), "a.yaml:10", "reserved"),
        (more("- type: api", "  properties: {id: '@inptu.id'}"), "a.yaml:11", "mean @input?"),
        (more("- type: api", "  properties:", "    id: @input.id"), "a.yaml:12", "in quotes"),
        (more("- type: api", "  properties: {id: 'doc:abc'}"), "a.yaml:11", "documents"),
        (more("- type: gmail_send"), "a.yaml:10", "does not support"),
        (more("  filter: {condition: {equals: [1, 1]}}"), "a.yaml:10", "Did you mean 'equal'?"),
        (more("    request_payload: orgconfig:key"), "a.yaml:10", "is a secret"),
        (more("  filter: {condition: {eq: [input.env, prod]}}"), "a.yaml:10", "with the @"),
        (more("  filter: {condition: {eq: ['@input.a', “b”]}}"), "a.yaml:10", "curly quotes"),
        (more("    request_payload: Deploy: now?"), "a.yaml:10", "holds a colon in quotes"),
        ({"workflows/a.yaml.txt": FLOW}, "a.yaml.txt", "Rename it to a.yaml"),
        (
            more("- type: api", "  properties: {id: 1, approval: true}"),
            "a.yaml:11",
            "beside `type`",
        ),
        ({"sayso.yaml": SETTINGS.replace(": ", ":\u00a0", 1)}, "sayso.yaml:1", "no-break space"),
        (more("    request_payload: '@__requester.mail'"), "a.yaml:10", "Did you mean 'email'?"),
        (more("  type: api"), "a.yaml:10", "duplicate key"),
        ({"actions/b.json": ACTION}, "b.json:1", "already used"),
        ({"actions/b.json": '{\n"kind": “http”}'}, "b.json:2", "curly quotes"),
        ({"actions/b.yaml": "name: b\nkind: htp"}, "b.yaml:2", "Did you mean 'http'?"),
        ({"actions/b.py": "\n\nimport nothing_such"}, "b.py:3", "ModuleNotFoundError"),
        ({"sayso.yaml": SETTINGS + "    remind_every: 4"}, "sayso.yaml:5", "with a unit"),
        ({"sayso.yaml": SETTINGS + "    quorom: 2"}, "sayso.yaml:5", "Did you mean 'quorum'?"),
        ({"sayso.yaml": SETTINGS.replace('"', "")}, "sayso.yaml:1", "#approvals as a comment"),
        ({"sayso.yaml": "policies: {default: {}}"}, "sayso.yaml:1", "'approvers' is required"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(load, files, place, cause):
    with pytest.raises(Invalid) as raised:
        load({"actions/api.json": ACTION} | files)
    assert f"{place}: " in str(raised.value)
    assert cause in str(raised.value)


def test_another_encoding_is_named(load):
    with pytest.raises(Invalid, match="Save it as UTF-8"):
        load({}, lambda text: text.encode("utf-16"))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "definition_bytes",
        ),
        ("x: " + "y" * 2**20, "definition_bytes"),
        ("[" * 70 + "]" * 70, "json_depth"),
        ("[" * 5_000, "json_depth"),
    ],
    ids=["aliases", "size", "depth", "great depth"],
)
def test_a_file_past_a_limit_is_refused_by_name(load, text, limit):
    with pytest.raises(Invalid, match=f"limits.{limit}"):
        load({"workflows/a.yaml": text})


def test_one_check_names_every_mistake_once(load):
    files = {
        "workflows/a.yaml": FLOW.replace("comment", "coment")
        + "      outputKye: x\n      polcy: y",
        "workflows/b.yaml": "name: b\npolicy: defualt\ndefinition: {actions: [{type: flow}]}",
        "workflows/c.yaml": FLOW.replace("flow", "c").replace("input.", "inptu.") + "policy: nil",
    }
    with pytest.raises(Invalid) as raised:
        load(files)
    places = [each.source.rpartition("/")[2] for each in raised.value.problems]
    assert places == ["a.yaml:7", "a.yaml:10", "a.yaml:11", "c.yaml:10", "c.yaml:7"]


def test_a_mistake_of_the_default_policy_is_not_repeated_for_those_that_inherit_it(load):
    others = "    remind_every: 8\n  solo: {}\n  large: {quorum: 0}\n"
    with pytest.raises(Invalid) as raised:
        load({"sayso.yaml": SETTINGS + others})
    assert [each.at[1:] for each in raised.value.problems] == [
        ("default", "remind_every"),
        ("large", "quorum"),
    ]
