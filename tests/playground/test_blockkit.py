import pytest

from sayso_bot.playground.blockkit import accept_blocks, accept_view
from sayso_bot.playground.protocol import SlackError
from tests.playground.kit import actions, button, field, modal, options, plain, rich, section


def texts(count):
    return [plain("x")] * count


def numbered(count):
    return options(*map(str, range(count)))


def confirm(text):
    return {"title": plain("Sure?"), "text": plain(text), "confirm": plain("Y"), "deny": plain("N")}


LIMITS = {
    "blocks": (50, lambda n: [{"type": "divider"}] * n),
    "section text": (3000, lambda n: [section("x" * n)]),
    "emoji count twice": (1500, lambda n: [section("🟠" * n)]),
    "fields": (10, lambda n: [{"type": "section", "fields": texts(n)}]),
    "field text": (2000, lambda n: [{"type": "section", "fields": [plain("x" * n)]}]),
    "header": (150, lambda n: [{"type": "header", "text": plain("x" * n)}]),
    "context": (10, lambda n: [{"type": "context", "elements": texts(n)}]),
    "buttons": (25, lambda n: [actions(*(button(str(i)) for i in range(n)))]),
    "label": (75, lambda n: [actions(button("x" * n))]),
    "value": (2000, lambda n: [actions(button("Go", value="x" * n))]),
    "action_id": (255, lambda n: [actions(button("Go", action_id="x" * n))]),
    "block_id": (255, lambda n: [{"type": "divider", "block_id": "x" * n}]),
    "confirm": (300, lambda n: [actions(button("Go", confirm=confirm("x" * n)))]),
    "menu": (100, lambda n: [field("Pick", "static_select", options=numbered(n))]),
    "radios": (10, lambda n: [field("Pick", "radio_buttons", options=numbered(n))]),
    "checkboxes": (10, lambda n: [field("Pick", "checkboxes", options=numbered(n))]),
    "option": (75, lambda n: [field("Pick", "static_select", options=options("x" * n))]),
    "max_length": (3000, lambda n: [field("Why", max_length=n)]),
}

MISTAKES = {
    "empty text": [section("")],
    "empty section": [{"type": "section"}],
    "empty actions": [actions()],
    "empty value": [actions(button("Go", value=""))],
    "empty span": [rich({"type": "text", "text": ""})],
    "null": [actions(button("Go", value=None))],
    "not an object": ["divider"],
    "unknown block": [{"type": "banner"}],
    "unknown field": [section("x", emoji=True)],
    "unknown style": [actions(button("Go", style="default"))],
    "mrkdwn header": [{**section("x"), "type": "header"}],
    "same action_id": [actions(button("Go"), button("Go"))],
    "same block_id": [field("Why"), field("Why")],
    "button as input": [{**field("Why"), "element": button("Go")}],
    "no options": [field("Pick", "static_select")],
    "bad date": [field("When", "datepicker", initial_date="20260101")],
    "number as number": [field("N", "number_input", is_decimal_allowed=True, initial_value=1)],
    "foreign initial option": [
        field("Pick", "radio_buttons", options=options("A"), initial_option=options("B")[0])
    ],
}


@pytest.mark.parametrize(("limit", "build"), LIMITS.values(), ids=LIMITS)
def test_a_limit_is_exact(limit, build):
    accept_blocks(build(limit))
    with pytest.raises(SlackError, match="invalid_blocks"):
        accept_blocks(build(limit + 1))


@pytest.mark.parametrize("blocks", MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_refused(blocks):
    with pytest.raises(SlackError, match="invalid_blocks"):
        accept_blocks(blocks)


def test_a_refusal_points_at_the_mistake():
    with pytest.raises(SlackError) as caught:
        accept_blocks([section("fine"), actions(button("x" * 76))])
    assert caught.value.body["response_metadata"]["messages"] == [
        "[ERROR] must have 1 to 75 characters, not 76 [json-pointer:/blocks/1/elements/0/text]"
    ]


def test_valid_blocks_can_be_too_long_together():
    with pytest.raises(SlackError, match="msg_blocks_too_long"):
        accept_blocks([section("x" * 3000)] * 4)


@pytest.mark.parametrize(
    ("view", "error"),
    [
        (modal(title="x" * 25), "invalid_arguments"),
        (modal(private_metadata="x" * 3001), "invalid_arguments"),
        (modal(*[section("x")] * 101), "invalid_arguments"),
        ({"type": "modal", "title": plain("No submit"), "blocks": [field("Why")]}, "needs submit"),
        (modal(*[section("x" * 3000)] * 90), "view_too_large"),
        (None, "invalid_arguments"),
    ],
)
def test_a_bad_modal_is_refused(view, error):
    with pytest.raises(SlackError, match=error):
        accept_view(view, "modal")
