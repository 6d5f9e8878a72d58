"""Values in `/sayso run`, as people type and paste them."""

import pytest

from sayso.base.errors import Invalid
from sayso.language.schemas import from_typed
from tests.kit.definitions import GENERAL, LEAD, REQUESTER, step, workflow

INPUTS = {
    "properties": {
        "note": {"type": "string"},
        "amount": {"type": "number"},
        "tier": {"enum": ["gold", "etc."]},
        "mail": {"type": "string", "format": "email"},
        "people": {"type": "array", "items": {"type": "string"}},
    },
    "required": ["note"],
}
SHIP = workflow(step("do", what="@input"), name="ship", inputs=INPUTS)


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("note=“fix it”.", {"note": "fix it"}),
        ("note=“fix it.”", {"note": "fix it."}),
        ("note=“fix it.”.", {"note": "fix it."}),
        ("note=v1. amount=10.", {"note": "v1.", "amount": 10}),
        ("note=x tier=gold.", {"note": "x", "tier": "gold"}),
        ("note=x tier=etc.", {"note": "x", "tier": "etc."}),
        ("note=x mail=a@example.com.", {"note": "x", "mail": "a@example.com"}),
        ('note=x people=["a"].', {"note": "x", "people": ["a"]}),
        ("note=.", {"note": "."}),
        (f"note=<@{LEAD}|lead>.", {"note": LEAD}),
        (f'note="ask <@{LEAD}|lead> in <#{GENERAL}|>"', {"note": "ask @lead in #general"}),
        (
            f'note="cc <@{LEAD}|lead>" people=<@{LEAD}|lead>,<@{REQUESTER}|me>',
            {"note": "cc @lead", "people": [LEAD, REQUESTER]},
        ),
    ],
)
async def test_what_has_one_meaning_starts_the_run(bot, text, given):
    await bot.up(SHIP)
    assert await bot.type(f"run ship {text}") is None
    assert bot.done == [given]


@pytest.mark.parametrize("text", ['note=""', 'note=" "', "note=… amount=…", "note=x tier=..."])
async def test_a_blank_or_a_pasted_example_opens_the_form(bot, text):
    await bot.up(SHIP)
    await bot.type(f"run ship {text}")
    assert await bot.runs() == []
    await bot.submit({"Note": "real"}, REQUESTER)
    assert bot.done == [{"note": "real"}]


@pytest.mark.parametrize(("text", "cause"), [(" ", "is blank"), ("…", "is only …")])
async def test_the_form_and_the_terminal_refuse_them(bot, text, cause):
    with pytest.raises(Invalid, match=r"note.*Give it a value"):
        from_typed({"note": text}, INPUTS)
    await bot.up(SHIP)
    await bot.type("run ship.")
    await bot.submit({"Note": text}, REQUESTER)
    assert cause in bot.slack.modal(REQUESTER).errors["note"]
    assert await bot.runs() == []


async def test_a_full_stop_that_may_be_part_of_the_value_opens_the_filled_in_form(bot):
    await bot.up(SHIP, workflow(step("do")))
    assert "full stop after 2.4.1" in (await bot.type("run ship amount=3 note=2.4.1.")).content
    assert "Put quotes around" in (await bot.type("run flow version=2.4.1.")).content
    assert await bot.runs() == []
    await bot.submit({"Note": "2.4.1"}, REQUESTER)
    assert bot.done == [{"note": "2.4.1", "amount": 3}]
