"""A JSON Schema as the inputs of a modal, and the submitted inputs as values."""

import re
from dataclasses import dataclass, field

from sayso.base.errors import Invalid
from sayso.base.masking import holds_mask
from sayso.base.values import Json, JsonObject, as_text, fingerprint, is_number
from sayso.language import schemas
from sayso.language.optional import schema_at
from sayso_bot.slack.views import inputs
from sayso_bot.slack.views.blocks import Block, clip, length

_LONGEST_TEXT = 3_000
_MOST_INPUTS = 90
_MOST_CHOICES = 100
# A text too long for one input is edited in parts. Each ends with a line, or else with a word.
_PART = re.compile(r"(\S.{0,1498}\S(?=\r?\n|\Z)|\S.{0,1498}\S(?=\s)|\S{1,1500})", re.DOTALL)
_LONGEST_IN_PARTS = 12_000
_FILE_INPUT = {"type": "file_input", "filetypes": ["csv", "tsv", "xlsx"], "max_files": 1}
_JSON_TYPES = {bool: "boolean", list: "array", dict: "object"}


@dataclass(frozen=True)
class Form:
    schema: JsonObject
    initial: JsonObject = field(default_factory=dict)
    in_parts: bool = False
    """Spread a long value over several inputs. Reading them needs the same `initial`."""
    takes_files: bool = False
    """Ask for a table as a file, and not as JSON."""

    @property
    def fields(self) -> dict[str, JsonObject]:
        """What a modal can hold. A value that is masked, fixed or too long is left as it is."""
        declared = schemas.fields(self.schema)
        found, count = {}, 0
        for name in [*declared, *(name for name in self.initial if name not in declared)]:
            value, spec = self.initial.get(name), declared.get(name, {})
            if name in self.initial and "type" not in spec:
                spec = spec | {"type": _json_type(value)}
            text = as_text(value)
            longest = _LONGEST_IN_PARTS if self.in_parts and text.strip() else _LONGEST_TEXT
            if length(text) > longest or holds_mask(text) or "const" in spec:
                continue
            count += len(self._parts(name)) or 1
            if count <= _MOST_INPUTS:
                found[name] = spec
        return found

    def _pieces(self, name: str) -> list[str]:
        """A long value as white space and parts in turn. Slack may trim what an input holds."""
        text = as_text(self.initial.get(name))
        return _PART.split(text) if length(text) > _LONGEST_TEXT else []

    def _parts(self, name: str) -> list[str]:
        return self._pieces(name)[1::2]

    def inputs(self) -> list[Block]:
        return [each for name, spec in self.fields.items() for each in self._inputs(name, spec)]

    def _inputs(self, name: str, spec: JsonObject) -> list[Block]:
        label = spec.get("title") or name.replace("_", " ").capitalize()
        if self.takes_files and schemas.is_table(spec) and name not in self.initial:
            element, how = _FILE_INPUT, _about_columns(schema_at(self.schema, [name, "*"]))
        else:
            element = _element(spec, self.initial.get(name, spec.get("default")))
            how = _how_to_list(spec)
        hint = " ".join(filter(None, [spec.get("description"), how]))
        if not (parts := self._parts(name)):
            optional = name not in self.schema.get("required", [])
            return [inputs.block(_block_id(name), label, element, hint, optional=optional)]
        return [
            inputs.block(
                _block_id(name, n),
                f"{label}, part {n + 1} of {len(parts)}",
                _element({"type": "string"}, part),
                hint,
                optional=True,
            )
            for n, part in enumerate(parts)
        ]

    def read(self, state: JsonObject) -> JsonObject:
        """What was filled in. A field that was emptied is null."""
        fields, typed = self.fields, {}
        emptied: JsonObject = {}
        for name, spec in fields.items():
            if _block_id(name) not in state:
                continue
            text = self._joined(name, state) or _entered(state, _block_id(name), spec)
            if text:
                typed[name] = text
            elif self.initial.get(name) not in (None, ""):
                emptied[name] = None
        schema = {"properties": fields, "required": self.schema.get("required", [])}
        return schemas.from_typed(typed, schema) | emptied

    def files(self, state: JsonObject) -> dict[str, JsonObject]:
        """Slack's record of the file that was chosen for each table."""
        held = {x: inputs.held(state, _block_id(x)) for x in schemas.tables(self.schema)}
        return {name: each["files"][0] for name, each in held.items() if each.get("files")}

    def _joined(self, name: str, state: JsonObject) -> str:
        pieces = self._pieces(name)
        typed = [state[_block_id(name, n)]["value"].get("value") for n in range(len(pieces) // 2)]
        pieces[1::2] = [text or "" for text in typed]
        return "".join(pieces) if any(typed) else ""

    def errors(self, error: Invalid) -> dict[str, str] | None:
        """Each problem under its input, or None if one of them belongs to no input."""
        if not all(problem.at and problem.at[0] in self.fields for problem in error.problems):
            return None
        found: dict[str, list[str]] = {}
        for each in error.problems:
            found.setdefault(_block_id(str(each.at[0])), []).append(str(each))
        return {block: clip("\n".join(texts), 1_000) for block, texts in found.items()}


def has_files(state: JsonObject) -> bool:
    return any(inputs.held(state, id).get("files") for id in state)


def _about_columns(row: JsonObject) -> str:
    names = ", ".join(row.get("properties", {}))
    return f"CSV or XLSX, with the columns {names}." if names else "CSV or XLSX."


def _json_type(value: Json) -> str:
    return "number" if is_number(value) else _JSON_TYPES.get(type(value), "string")


def _block_id(name: str, part: int = 0) -> str:
    first = name if re.fullmatch(r"\w{1,100}", name) else fingerprint(name)
    return f"{first}-{part}" if part else first


def _how_to_list(spec: JsonObject) -> str:
    items = spec.get("items") if spec.get("type") == "array" else None
    if (
        schemas.is_table(spec)
        or not isinstance(items, dict)
        or items.get("type") in ("object", "array")
    ):
        return ""
    among = ", ".join(map(as_text, items.get("enum", [])))
    return f"Any of: {among}. Put commas between them." if among else "Put commas between them."


def _choices(spec: JsonObject) -> list[Json]:
    choices = spec.get("enum") or ([True, False] if spec.get("type") == "boolean" else [])
    return choices if len(choices) <= _MOST_CHOICES else []


def _element(spec: JsonObject, value: Json) -> Block:
    text, kind = "" if value is None else as_text(value), spec.get("type")
    if choices := _choices(spec):
        labels = [
            ("No", "Yes")[each] if isinstance(each, bool) else as_text(each) for each in choices
        ]
        return inputs.select(labels, choices.index(value) if value in choices else None)
    if spec.get("format") == "date" and re.fullmatch(r"(\d{4}-\d\d-\d\d)?", text):
        return {"type": "datepicker"} | ({"initial_date": text} if text else {})
    element: Block
    if kind in ("number", "integer") and re.fullmatch(r"(-?\d+(\.\d+)?)?", text):
        element = {"type": "number_input", "is_decimal_allowed": kind == "number" or "." in text}
    else:
        roomy = kind in ("object", "array") or "\n" in text or len(text) > 80
        element = {
            "type": "plain_text_input",
            "multiline": roomy or spec.get("maxLength", 0) > 200,
        }
    return element | ({"initial_value": text} if text else {})


def _entered(state: JsonObject, id: str, spec: JsonObject) -> str | None:
    if (chosen := inputs.chosen(state, id)) is not None:
        return as_text(_choices(spec)[chosen])
    return inputs.held(state, id).get("selected_date") or inputs.typed(state, id)
