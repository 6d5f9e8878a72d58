"""The inputs of a modal: making one, and reading what it holds."""

from sayso.base.values import JsonObject
from sayso_bot.slack.views.blocks import Block, plain

_ACTION_ID = "value"
"""An input has one element, so its block id is enough to find it."""
_LONGEST_LABEL = 2_000


def block(id: str, label: str, element: Block, hint: str = "", *, optional: bool = False) -> Block:
    return {
        "type": "input",
        "block_id": id,
        "label": plain(label, _LONGEST_LABEL),
        "optional": optional,
        "element": element | {"action_id": _ACTION_ID},
        **({"hint": plain(hint, _LONGEST_LABEL)} if hint else {}),
    }


def options(labels: list[str]) -> list[Block]:
    """Values are positions, because Slack changes labels on their way back."""
    return [{"text": plain(each, 75), "value": str(n)} for n, each in enumerate(labels)]


def select(labels: list[str], chosen: int | None = None) -> Block:
    offered = options(labels)
    initial = {} if chosen is None else {"initial_option": offered[chosen]}
    return {"type": "static_select", "options": offered, **initial}


def held(state: JsonObject, id: str) -> JsonObject:
    """Empty if the modal has no such input."""
    found: JsonObject = state.get(id, {}).get(_ACTION_ID, {})
    return found


def typed(state: JsonObject, id: str) -> str | None:
    text: str | None = held(state, id).get("value")
    return text


def chosen(state: JsonObject, id: str) -> int | None:
    option = held(state, id).get("selected_option")
    return int(option["value"]) if option else None
