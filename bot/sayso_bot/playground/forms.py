"""What Slack's client does with inputs: holds their values, and checks them before sending."""

import re
from collections.abc import Mapping
from typing import Any

from .blockkit import controls
from .protocol import Json, length

# For each type of element: the field that holds its value, and the one that presets it.
FIELDS = {
    "plain_text_input": ("value", "initial_value"),
    "number_input": ("value", "initial_value"),
    "static_select": ("selected_option", "initial_option"),
    "radio_buttons": ("selected_option", "initial_option"),
    "checkboxes": ("selected_options", "initial_options"),
    "datepicker": ("selected_date", "initial_date"),
    "users_select": ("selected_user", "initial_user"),
    "file_input": ("files", ""),
}


def fill(blocks: list[Json], entries: Mapping[str, Any]) -> Json:
    """The `state.values` of a surface, given entries by label or block id."""
    values: Json = {}
    unused = set(entries)
    for block, element in controls(blocks):
        if element["type"] not in FIELDS:
            continue
        names = (block["block_id"], block.get("label", {}).get("text"))
        name = next((name for name in names if name in entries), None)
        unused.discard(name)
        state = _initial(element) if name is None else entered(element, entries[name])
        values.setdefault(block["block_id"], {})[element["action_id"]] = state
    if unused:
        labels = [block["label"]["text"] for block in blocks if block["type"] == "input"]
        raise LookupError(f"no input {sorted(unused)}; there are {labels}")
    return values


def entered(element: Json, entry: Any) -> Json:
    """The state of an element after a person's entry. An option goes by its value or its label."""
    field, _ = FIELDS[element["type"]]
    value: Any
    if field == "selected_options":
        value = [_option(element, e) for e in ([entry] if isinstance(entry, str) else entry or [])]
    elif field == "files":
        value = entry or []
    elif entry is None or entry == "":
        value = None
    else:
        value = _option(element, entry) if field == "selected_option" else str(entry)
    return {"type": element["type"], field: value}


def objections(blocks: list[Json], values: Json) -> dict[str, str]:
    """What stops the form from being sent, by block id."""
    found = {}
    for block, element in controls(blocks):
        if block["type"] == "input":
            field, _ = FIELDS[element["type"]]
            value = values[block["block_id"]][element["action_id"]][field]
            if objection := _objection(block, element, value):
                found[block["block_id"]] = objection
    return found


def _initial(element: Json) -> Json:
    field, preset = FIELDS[element["type"]]
    empty: list[Json] | None = [] if field in ("selected_options", "files") else None
    return {"type": element["type"], field: element.get(preset) or empty}


def _option(element: Json, entry: Any) -> Json:
    options: list[Json] = [
        option for group in element.get("option_groups", [element]) for option in group["options"]
    ]
    by_name = {o["text"]["text"]: o for o in options} | {o["value"]: o for o in options}
    if str(entry) not in by_name:
        raise LookupError(f"no option {entry!r}; there are {list(by_name)}")
    return by_name[str(entry)]


def _objection(block: Json, element: Json, value: Any) -> str | None:
    if not value:
        return None if block.get("optional") else "Please complete this required field."
    if element["type"] == "number_input":
        return _number_objection(element, value)
    if element["type"] == "file_input":
        return _file_objection(element, value)
    if element["type"] == "plain_text_input":
        least, most = element.get("min_length", 1), element.get("max_length", 3000)
        if not least <= length(value) <= most:
            return f"Enter between {least} and {most} characters."
    return None


def _number_objection(element: Json, text: str) -> str | None:
    if not re.fullmatch(r"-?([0-9]+|[0-9]*\.[0-9]+)", text):
        return "Enter a number."
    if "." in text and not element["is_decimal_allowed"]:
        return "Enter a whole number."
    if float(text) < float(element.get("min_value", "-inf")):
        return f"Enter {element['min_value']} or more."
    if float(text) > float(element.get("max_value", "inf")):
        return f"Enter {element['max_value']} or less."
    return None


def _file_objection(element: Json, files: list[Json]) -> str | None:
    if len(files) > (most := element.get("max_files", 10)):
        return f"Choose at most {most}."
    if (types := element.get("filetypes")) and any(x["filetype"] not in types for x in files):
        return f"Choose a file of one of these types: {', '.join(types)}."
    return None
