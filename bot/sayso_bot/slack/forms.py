"""A JSON Schema as the inputs of a modal, and the submitted inputs as values."""

import re
from dataclasses import dataclass, field

from sayso import schemas
from sayso.errors import Invalid
from sayso.masking import holds_mask
from sayso.values import Json, JsonObject, as_text, fingerprint
from sayso_bot.slack.blocks import Block, clip, length, plain

_LONGEST_TEXT = 3_000
_MOST_INPUTS = 90
_MOST_CHOICES = 100
_JSON_TYPES = {bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}


@dataclass(frozen=True)
class Form:
    schema: JsonObject
    initial: JsonObject = field(default_factory=dict)

    @property
    def fields(self) -> dict[str, JsonObject]:
        """What a modal can hold. A value that is masked, fixed or too long is left as it is."""
        declared = schemas.fields(self.schema)
        found = {}
        for name in [*declared, *(name for name in self.initial if name not in declared)]:
            value, spec = self.initial.get(name), declared.get(name, {})
            if name in self.initial and "type" not in spec:
                spec = spec | {"type": _JSON_TYPES.get(type(value), "string")}
            text = as_text(value)
            if length(text) <= _LONGEST_TEXT and not holds_mask(text) and "const" not in spec:
                found[name] = spec
        return dict(list(found.items())[:_MOST_INPUTS])

    def inputs(self) -> list[Block]:
        return [self._input(name, spec) for name, spec in self.fields.items()]

    def _input(self, name: str, spec: JsonObject) -> Block:
        label = spec.get("title") or name.replace("_", " ").capitalize()
        about = " ".join(filter(None, [spec.get("description"), _how_to_list(spec)]))
        hint = {"hint": plain(about, 2_000)} if about else {}
        return {
            "type": "input",
            "block_id": _block_id(name),
            "label": plain(label, 2_000),
            "optional": name not in self.schema.get("required", []),
            "element": _element(spec, self.initial.get(name, spec.get("default"))),
            **hint,
        }

    def read(self, state: JsonObject) -> JsonObject:
        """What was filled in. A field that was emptied is null."""
        fields, typed = self.fields, {}
        emptied: JsonObject = {}
        for name, spec in fields.items():
            if _block_id(name) not in state:
                continue
            text = _typed(state[_block_id(name)]["value"], spec)
            if text:
                typed[name] = text
            elif self.initial.get(name) not in (None, ""):
                emptied[name] = None
        return schemas.from_typed(typed, {"properties": fields}) | emptied

    def errors(self, error: Invalid) -> dict[str, str] | None:
        """Each problem under its input, or None if one of them belongs to no input."""
        if not all(problem.at and problem.at[0] in self.fields for problem in error.problems):
            return None
        return {_block_id(str(each.at[0])): clip(str(each), 1_000) for each in error.problems}


def _block_id(name: str) -> str:
    return name if re.fullmatch(r"\w{1,100}", name) else fingerprint(name)


def _how_to_list(spec: JsonObject) -> str:
    items = spec.get("items") if spec.get("type") == "array" else None
    if not isinstance(items, dict) or items.get("type") in ("object", "array"):
        return ""
    among = ", ".join(map(as_text, items.get("enum", [])))
    return f"Any of: {among}. Put commas between them." if among else "Put commas between them."


def _choices(spec: JsonObject) -> list[Json]:
    choices = spec.get("enum") or ([True, False] if spec.get("type") == "boolean" else [])
    return choices if len(choices) <= _MOST_CHOICES else []


def select(labels: list[str], chosen: int | None = None) -> Block:
    # Values are positions, because Slack changes labels on their way back.
    options = [{"text": plain(each, 75), "value": str(n)} for n, each in enumerate(labels)]
    initial = {} if chosen is None else {"initial_option": options[chosen]}
    return {"type": "static_select", "action_id": "value", "options": options, **initial}


def _element(spec: JsonObject, value: Json) -> Block:
    text, kind = "" if value is None else as_text(value), spec.get("type")
    if choices := _choices(spec):
        labels = [
            ("No", "Yes")[each] if isinstance(each, bool) else as_text(each) for each in choices
        ]
        return select(labels, choices.index(value) if value in choices else None)
    element: Block = {"action_id": "value"}
    if spec.get("format") == "date" and re.fullmatch(r"(\d{4}-\d\d-\d\d)?", text):
        return element | {"type": "datepicker"} | ({"initial_date": text} if text else {})
    if kind in ("number", "integer") and re.fullmatch(r"(-?\d+(\.\d+)?)?", text):
        element |= {"type": "number_input", "is_decimal_allowed": kind == "number" or "." in text}
    else:
        roomy = kind in ("object", "array") or "\n" in text or len(text) > 80
        element |= {
            "type": "plain_text_input",
            "multiline": roomy or spec.get("maxLength", 0) > 200,
        }
    return element | ({"initial_value": text} if text else {})


def _typed(state: JsonObject, spec: JsonObject) -> str | None:
    if chosen := state.get("selected_option"):
        return as_text(_choices(spec)[int(chosen["value"])])
    text: str | None = state.get("selected_date") or state.get("value")
    return text
