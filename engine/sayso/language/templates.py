"""References (`@input.a`), templates (`{{input.a}}`) and secrets (`orgconfig:key`).

A definition's text is compiled once into segments. Rendering only looks values up, so data that
came from a person, a model or a tool is never expanded again.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Self, TypeAlias

from msgspec import Struct
from pydantic_core import core_schema

from sayso.base.errors import Invalid, Place
from sayso.base.files import described
from sayso.base.sizes import Room
from sayso.base.specs import Mistake, nearest
from sayso.base.values import Json, as_text
from sayso.language.optional import Declaring

Scope: TypeAlias = Mapping[str, Json]
View: TypeAlias = Callable[[Json], Json]

_WORD = r"[\w-]+"
_QUOTED = r"""(?:"[^"]*"|'[^']*')"""
_PART = rf"{_WORD}|{_QUOTED}"
_PATH = rf"{_WORD}(?:\.{_WORD}|\[ *(?:-?\d+|{_QUOTED}) *\])*"
LITERAL = rf"\{{\{{\s*(?P<literal>{_QUOTED})\s*\}}\}}"
SECRET_KEY = r"[\w-]+(?:[:.][\w-]+)*"
_SEGMENT = re.compile(
    rf"{LITERAL}|\{{\{{\s*@?(?P<path>{_PATH})\s*\}}\}}|orgconfig:(?P<secret>{SECRET_KEY})"
)
# Spaces around it are a slip only where it cannot be somebody's handle.
_WHOLE = re.compile(rf"@{_PATH}|\s*@(?=input[.\[]|__){_PATH}\s*")
_ESCAPED = re.compile(f"@@{_PATH}")
_LEFT_OUT = object()
FILLED = "A template, once filled in,"
_INDEX = re.compile(r"-?\d{1,18}")


class Missing(Invalid):
    """A reference leads nowhere."""

    def __init__(self, message: str, absent: tuple[str, ...]) -> None:
        super().__init__(message)
        self.absent = absent
        """The start of its path that has no value."""


class Reference(Struct, frozen=True):
    path: tuple[str, ...]

    @classmethod
    def parse(cls, text: object) -> Self:
        if not isinstance(text, str) or not re.fullmatch(f"@?{_PATH}", text.strip()):
            raise ValueError(f"{text!r} is not a reference. Write one like @input.items.")
        return cls(tuple(x[1:-1] if x[0] in "\"'" else x for x in re.findall(_PART, text)))

    def __str__(self) -> str:
        return "@" + "".join(map(_spell, self.path)).removeprefix(".")

    def resolve(self, scope: Scope) -> Json:
        value: Json = scope
        for depth, part in enumerate(self.path):
            if (isinstance(value, dict) or not depth) and part in value:
                value = value[part]
            elif isinstance(value, list) and _is_index(part, value):
                value = value[int(part)]
            elif isinstance(value, list | str) and part == "length":
                value = len(value)
            else:
                raise self._missing(depth, value)
        return value

    def look_up(self, scope: Scope, left_out: Json = None) -> Json:
        """Like `resolve`, but an optional value may be left out."""
        try:
            return self.resolve(scope)
        except Missing as missing:
            if _is_optional(missing.absent, scope):
                return left_out
            raise

    def for_text(self, scope: Scope) -> Json:
        """An optional value that is null or left out is blank."""
        value = self.look_up(scope, "")
        return "" if value is None and _is_optional(self.path, scope) else value

    def _missing(self, depth: int, found: Json) -> Missing:
        part = self.path[depth]
        cause = f"{Reference(self.path[:depth])} has no {part!r}" if depth else "nothing has set it"
        close = nearest(part, found) if isinstance(found, Mapping) else None
        hint = f" Did you mean {close!r}?" if close else ""
        absent = self.path[: depth if found is None else depth + 1]
        return Missing(f"{self} has no value: {cause}.{hint}", absent)

    def write(self, value: Json) -> str:
        """The value, as part of a longer text."""
        return as_text(value)


def _is_optional(path: tuple[str, ...], scope: Scope) -> bool:
    return isinstance(scope, Declaring) and scope.is_optional(path)


def _spell(part: str) -> str:
    if re.fullmatch(_WORD, part):
        return f".{part}"
    return f"['{part}']" if '"' in part else f'["{part}"]'


def _is_index(part: str, items: list[Json]) -> bool:
    return bool(_INDEX.fullmatch(part)) and -len(items) <= int(part) < len(items)


@dataclass(frozen=True)
class Secret:
    key: str

    def __str__(self) -> str:
        return f"[secret {self.key}]"


Segment: TypeAlias = str | Reference | Secret


@dataclass(frozen=True)
class Text:
    segments: tuple[Segment, ...]

    def render(
        self,
        scope: Scope,
        secrets: Mapping[str, str] | None = None,
        view: View | None = None,
        room: Room | None = None,
    ) -> str:
        """Without `secrets`, each one reads as its mask. `view` applies to looked-up data."""
        parts, room = [], room or Room(FILLED)
        for segment in self.segments:
            if isinstance(segment, Reference):
                value = segment.for_text(scope)
                parts.append(segment.write(view(value) if view else value))
            elif isinstance(segment, Secret) and secrets is not None:
                parts.append(secrets[segment.key])
            else:
                parts.append(str(segment))
            room.take(parts[-1])
        return "".join(parts)


class Template:
    """Any JSON from a definition, with its references found. It may hold no secret."""

    holds_secrets = False

    def __init__(self, source: Json) -> None:
        self.source = source
        self._tree = self._compiled(source)
        self.leaves = list(_leaves(self._tree, ()))
        if self.secrets and not self.holds_secrets:
            raise Mistake(
                f"orgconfig:{self.secrets[0]} is a secret, and could be shown from here. Secrets "
                "may stand only in an action's URL, headers, body or datasource."
            )

    @staticmethod
    def _compiled(source: Json) -> Any:
        return _compile(source)

    @property
    def references(self) -> list[Reference]:
        return [each for each in self._segments() if isinstance(each, Reference)]

    @property
    def secrets(self) -> list[str]:
        return [each.key for each in self._segments() if isinstance(each, Secret)]

    def fixed_texts(self) -> Iterator[str]:
        pending = [self._tree]
        while pending:
            if isinstance(node := pending.pop(), str):
                yield node
            elif isinstance(node, dict | list):
                pending += node.values() if isinstance(node, dict) else node

    def _segments(self) -> Iterator[Segment]:
        for _, leaf in self.leaves:
            yield from leaf.segments if isinstance(leaf, Text) else [leaf]

    def render(self, scope: Scope, secrets: Mapping[str, str] | None = None) -> Json:
        if isinstance(self._tree, Reference):  # Nothing is made, so there is nothing to count.
            return self._tree.look_up(scope)
        return _fill(self._tree, scope, secrets, None, Room(FILLED))

    def exactly(self, scope: Scope) -> Json:
        """For a condition, in which nothing may stand in for a value that is left out."""
        return self.render(MappingProxyType(scope))  # The proxy declares nothing optional.

    def text(self, scope: Scope) -> str:
        """For a person or a model to read, so files are described."""
        if isinstance(self._tree, Reference):
            return as_text(described(self._tree.for_text(scope)))
        return as_text(described(_fill(self._tree, scope, None, described, Room(FILLED))))

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        return core_schema.no_info_after_validator_function(cls, core_schema.any_schema())


class TextTemplate(Template):
    """A template that must be written as text."""

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        return core_schema.no_info_after_validator_function(
            cls, core_schema.str_schema(min_length=1)
        )


class TransportTemplate(Template):
    """A template that only ever goes to another server, and so may hold secrets."""

    holds_secrets = True


def written_text(source: str) -> str:
    """What a template's string passes on as it stands, with NUL for each part that is resolved."""
    if _WHOLE.fullmatch(source) or _ESCAPED.fullmatch(source):
        return "\0"
    return _SEGMENT.sub("\0", source)


def strings(source: Json, at: Place = ()) -> Iterator[tuple[Place, str, bool]]:
    """Each string at any depth, with its place and whether it is a mapping's key."""
    if isinstance(source, str):
        yield at, source, False
    elif isinstance(source, dict | list):
        for key, item in source.items() if isinstance(source, dict) else enumerate(source):
            if isinstance(key, str):
                yield (*at, key), key, True
            yield from strings(item, (*at, key))


def _fill(
    node: Any, scope: Scope, secrets: Mapping[str, str] | None, view: View | None, room: Room
) -> Json:
    if isinstance(node, Text):
        return node.render(scope, secrets, view, room)
    if isinstance(node, dict):
        members = ((key, _fill_member(x, scope, secrets, view, room)) for key, x in node.items())
        return {key: value for key, value in members if value is not _LEFT_OUT}
    if isinstance(node, list):
        # Items keep their places, since a query's parameters go by position.
        items = (_fill_member(each, scope, secrets, view, room) for each in node)
        return [None if value is _LEFT_OUT else value for value in items]
    return node


def _fill_member(
    node: Any, scope: Scope, secrets: Mapping[str, str] | None, view: View | None, room: Room
) -> Json:
    """It is left out if it is only a reference, in either spelling, to a value that is."""
    if isinstance(node, Reference):
        value = node.look_up(scope, _LEFT_OUT)
        return value if value is _LEFT_OUT else room.take(value)
    parts = [each for each in node.segments if each] if isinstance(node, Text) else []
    alone = parts[0] if len(parts) == 1 else None
    if isinstance(alone, Reference) and alone.look_up(scope, _LEFT_OUT) is _LEFT_OUT:
        return _LEFT_OUT
    return _fill(node, scope, secrets, view, room)


def _compile(source: Json) -> Any:
    if isinstance(source, dict):
        return {key: _compile(item) for key, item in source.items()}
    if isinstance(source, list):
        return [_compile(item) for item in source]
    if not isinstance(source, str):
        return source
    if _WHOLE.fullmatch(source):
        return Reference.parse(source)
    if _ESCAPED.fullmatch(source):
        return source[1:]
    if re.fullmatch(r"doc:[\w-]+", source):
        raise Mistake(f"{source!r} names a document, and sayso does not support documents (doc:).")
    return _split(source)


def _split(source: str) -> Text | str:
    segments: list[Segment] = []
    end = 0
    for found in _SEGMENT.finditer(source):
        segments += [source[end : found.start()], _segment(found)]
        end = found.end()
    return Text((*segments, source[end:])) if segments else source


def _segment(found: re.Match[str]) -> Segment:
    if found["literal"]:
        return found["literal"][1:-1]
    return Reference.parse(found["path"]) if found["path"] else Secret(found["secret"])


def _leaves(node: Any, at: Place) -> Iterator[tuple[Place, Reference | Text]]:
    if isinstance(node, Reference | Text):
        yield at, node
    elif isinstance(node, dict | list):
        for key, item in node.items() if isinstance(node, dict) else enumerate(node):
            yield from _leaves(item, (*at, key))
