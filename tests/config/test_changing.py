import json

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from sayso_bot import starter
from sayso_bot.cli import editor_schemas
from sayso_bot.service.reloading import Source
from tests.kit.definitions import LEAD, approval, settings, step, workflow
from tests.kit.pages import PAGES, ROOT


async def test_a_change_is_taken_up_and_a_wrong_one_is_reported_and_left_out(bot, terminal):
    async def save(*steps, **options):
        terminal.configure(settings(**options), [], [workflow(*steps)])
        for _ in range(2):
            await bot.settle()

    terminal.configure(settings(), [], [workflow(approval("Old?"))])
    bot.config = (source := Source(terminal.folder / "config")).load()
    await bot.restart()
    bot.service.reload_from(source)
    await save(approval("Newer?"))
    await save(step("PbotAproval"))
    await save(approval("Elsewhere?"), channel="#random")
    await bot.type("run flow")
    assert bot.card().text == "Newer?"
    misspelt, uninvited = (each.content for each in bot.direct(LEAD))
    assert ("0.json:1: " in misspelt, "/invite @sayso" in uninvited) == (True, True)


@pytest.fixture(scope="module")
def validators():
    return {name: Draft202012Validator(each) for name, each in editor_schemas.schemas().items()}


def test_the_editor_schemas_take_the_starter_and_the_manual(validators):
    files = {str(x.relative_to(ROOT)): x.read_text() for x in starter.folder().rglob("*.yaml")}
    written = list(files.items())
    written += [each for page in PAGES for each in page.files.items()]
    for name, text in written:
        if name.endswith(".yaml") and "manifest" not in name:
            kind = "action" if "/actions/" in name else "definition" if "/work" in name else "sayso"
            validators[kind].validate(json.loads(json.dumps(YAML().load(text), default=str)))
    validators["action"].validate({"name": "m", "kind": "matcher", "matchOn": [], "approval": True})


@pytest.mark.parametrize(
    ("kind", "written"),
    [
        ("sayso", settings({"quorom": 2})),
        ("action", {"name": "a", "kind": "http", "url": "https://example.com", "aproval": True}),
        ("definition", workflow(step("PbotApproval", coment="Go?"))),
        ("definition", workflow(step("do", when={"equals": [1, 1]}))),
    ],
)
def test_the_editor_schemas_mark_a_misspelt_key(validators, kind, written):
    assert not validators[kind].is_valid(written)
