"""A dialog's expressions, in JMESPath or CEL, and its templates."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import jmespath
from jmespath import functions
from jmespath.exceptions import JMESPathError
from pydantic_core import core_schema

from sayso.base import offload
from sayso.base.errors import Invalid
from sayso.base.limits import Limits
from sayso.base.sizes import Room
from sayso.base.specs import Mistake
from sayso.base.values import Json, JsonObject, Written, as_text, plain, shorten
from sayso.language.optional import Declaring
from sayso.language.templates import FILLED, LITERAL, Missing, Reference, strings

_NAME = r"[A-Za-z_][\w.]*"
_SLOT = re.compile(
    rf"{LITERAL}"
    rf"|\{{\{{\s*(?P<blank>{_NAME})\s*\}}\}}"
    rf"|\$\{{(?P<named>{_NAME})(?:=(?P<fallback>[^}}]*))?\}}"
    rf"|\{{(?P<kept>{_NAME})\}}"
)
_INPUT = re.compile(r"(?<![\w.'\"])inputs\.(\w+)")
ABSENT = object()
_QUICK_FUNCTIONS = {
    "length",
    "contains",
    "starts_with",
    "ends_with",
    "not_null",
    "to_number",
    "type",
}

# JMESPath's functions know a number by the name of its class.
functions.TYPES_MAP[Written.__name__] = "number"
functions.REVERSE_TYPES_MAP["number"] += (Written.__name__,)


class StepScope(dict[str, Json], Declaring):
    """A scope that knows the optional inputs of its step."""

    def __init__(self, values: JsonObject, optional: set[str]) -> None:
        super().__init__(values)
        self._optional = optional

    def is_optional(self, path: Sequence[str]) -> bool:
        return len(path) == 2 and path[0] == "inputs" and path[1] in self._optional


class Expression:
    def __init__(self, source: Json) -> None:
        written = source if isinstance(source, dict) else {"type": "jp", "expression": source}
        if "case" in written:
            raise Mistake("`case` expressions are not supported. Use JMESPath or CEL.")
        kind, text = str(written.get("type")).lower(), written.get("expression")
        if kind not in ("jp", "jmespath", "cel") or not isinstance(text, str) or len(written) > 2:
            raise Mistake("is JMESPath in quotes, or {type: cel, expression: …}.")
        self.text, self.is_cel = text, kind == "cel"
        self._program = _compile_cel(text) if self.is_cel else _compile_jmespath(text)
        self._is_quick = not self.is_cel and all(map(_is_quick, _nodes(self._program.parsed)))

    def value(self, scope: JsonObject, limits: Limits) -> Json:
        if self._is_quick:
            return self._evaluate(scope)
        what = f"The expression {shorten(self.text, 60)!r}"
        given = (self.text, self.is_cel, dict(scope), limits.model_dump())
        try:
            return offload.call(_value_apart, *given, what=what, limits=limits)
        except Invalid:
            if self.is_cel and self._reads_left_out(scope):
                return None  # As it is in JMESPath.
            raise

    def _reads_left_out(self, scope: JsonObject) -> bool:
        return isinstance(scope, Declaring) and any(
            scope.is_optional(("inputs", name)) and scope["inputs"].get(name) is None
            for name in _INPUT.findall(self.text)
        )

    def _evaluate(self, scope: JsonObject) -> Json:
        try:
            return _run_cel(self._program, scope) if self.is_cel else self._program.search(scope)
        except (ValueError, TypeError) as error:
            cause = shorten(str(error), 200)
            raise Invalid(f"The expression {self.text!r} cannot be evaluated: {cause}") from None

    def names(self) -> Iterator[str]:
        """The variables that would read as null if nothing set them. CEL fails on such a one."""
        return iter(()) if self.is_cel else _names(self._program.parsed)

    def holds(self, scope: JsonObject, limits: Limits) -> bool:
        """As in JMESPath, where 0 is true."""
        value = self.value(scope, limits)
        return value is not None and value is not False and value not in ("", [], {})

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        return core_schema.no_info_after_validator_function(cls, core_schema.any_schema())


def _is_quick(node: JsonObject) -> bool:
    """Whether it only looks values up and compares them. Loops and copies can multiply."""
    if node["type"] == "function_expression":
        return node["value"] in _QUICK_FUNCTIONS
    return not node["type"].startswith("multi_select") and not node["type"].endswith("projection")


def _value_apart(text: str, is_cel: bool, scope: JsonObject, limits: JsonObject) -> Json:
    value = Expression({"type": "cel" if is_cel else "jp", "expression": text})._evaluate(scope)
    return plain(value, "The expression's value", Limits.model_validate(limits))


def _compile_jmespath(text: str) -> Any:
    try:
        program = jmespath.compile(text)
    except JMESPathError:
        hint = " Put numbers in backticks: n >= `3`." if re.search(r"[=<>]\s*-?\d", text) else ""
        hint += " Use && and ||." if re.search(r"\s(and|or)\s", text) else ""
        raise Mistake(f"{text!r} is not JMESPath.{hint}") from None
    for node in _nodes(program.parsed):
        first = node["children"][0] if node["children"] else {}
        if node["type"] == "field" and node["value"].lower() in ("true", "false", "null"):
            word = node["value"]
            raise Mistake(
                f"In {text!r}, {word} is a field's name. Write `{word.lower()}`, in backticks."
            )
        if node["type"] == "subexpression" and first["type"] == "not_expression":
            raise Mistake(f"In {text!r}, ! takes only the first name. Write !(local.name).")
    if re.search(r'[=!]=\s*"', re.sub(r"`[^`]*`|'[^']*'", "", text)):
        raise Mistake(f"In {text!r}, double quotes name a field. Put text in single quotes.")
    return program


def _nodes(node: Json) -> Iterator[JsonObject]:
    if isinstance(node, dict):
        yield node
        for child in node["children"]:
            yield from _nodes(child)


def _names(node: JsonObject) -> Iterator[str]:
    children = [each for each in node["children"] if isinstance(each, dict)]
    if node["type"] == "field":
        yield node["value"]
    elif node["type"] == "subexpression" and all(each["type"] == "field" for each in children):
        yield ".".join(each["value"] for each in children)
    elif node["type"] != "expref":
        # After a dot, a pipe or a projection, a name belongs to the value on its left.
        leads = node["type"].endswith(("subexpression", "pipe", "projection"))
        for child in children[:1] if leads else children:
            yield from _names(child)


@cache
def _cel() -> Any:
    import celpy  # It takes half a second.

    return celpy.Environment()


def _compile_cel(text: str) -> Any:
    import celpy

    try:
        return _cel().program(_cel().compile(text))
    except celpy.CELParseError as error:
        raise Mistake(f"{text!r} is not CEL: see column {error.column}.") from None


def _run_cel(program: Any, scope: JsonObject) -> Json:
    import celpy

    named = {name: celpy.json_to_cel(value) for name, value in scope.items() if name.isidentifier()}
    try:
        return json.loads(json.dumps(program.evaluate(named), cls=celpy.CELJSONEncoder))
    except celpy.CELEvalError as error:
        # The rest of its message lists every variable, with what the person has said.
        raise ValueError(str(error.args[0]).partition(" (in activation")[0]) from None


def look_up(name: str, scope: JsonObject) -> Json:
    try:
        found = Reference(tuple(name.split("."))).resolve(scope)
    except Missing:
        return ABSENT
    return ABSENT if found is None else found


def fill(text: str, scope: JsonObject, room: Room | None = None) -> str:
    """In one pass, so that what a person said is never expanded."""
    room = room or Room(FILLED)

    def slot(found: re.Match[str]) -> str:
        if found["literal"]:
            return found["literal"][1:-1]
        value = look_up(found["blank"] or found["named"] or found["kept"], scope)
        if value is ABSENT:
            return found[0] if found["kept"] else found["fallback"] or ""
        return room.take(as_text(value))

    return _SLOT.sub(slot, text)


def fill_all(written: Json, scope: JsonObject, room: Room | None = None) -> Json:
    """Text that is only `{{name}}` keeps the value's type, and is left out if there is none."""
    room = room or Room(FILLED)
    if isinstance(written, dict):
        filled = {key: fill_all(item, scope, room) for key, item in written.items()}
        return {key: value for key, value in filled.items() if value is not ABSENT}
    if isinstance(written, list):
        return [value for item in written if (value := fill_all(item, scope, room)) is not ABSENT]
    if not isinstance(written, str):
        return written
    whole = _SLOT.fullmatch(written)
    if not (whole and whole["blank"]):
        return fill(written, scope, room)
    return value if (value := look_up(whole["blank"], scope)) is ABSENT else room.take(value)


def written_text(text: str) -> str:
    """What a template passes on as it stands, with NUL for each part that is filled in."""
    return _SLOT.sub("\0", text)


def slots(written: Json) -> Iterator[str]:
    """The names that a template, or any in a structure, would be left blank without."""
    for _, text, _ in strings(written):
        yield from (found["blank"] for found in _SLOT.finditer(text) if found["blank"])
