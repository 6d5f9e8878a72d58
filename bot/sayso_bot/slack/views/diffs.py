"""A replacement of one text by another, as a diff. Coding agents' edits come in this form."""

from collections.abc import Iterator
from itertools import takewhile

from sayso.base.values import Json, JsonObject, as_text

_OLD, _NEW = "old_string", "new_string"


def field_texts(fields: JsonObject) -> list[tuple[str, str]]:
    """Each field's label and text, with a replacement's two fields as one."""
    return list(_texts(fields, ""))


def _texts(fields: JsonObject, prefix: str) -> Iterator[tuple[str, str]]:
    replaces = _is_replacement(fields)
    for name, value in fields.items():
        label = prefix + " ".join(name.split())
        if replaces and name == _OLD:
            yield f"{label} → {_NEW}", _diff(value, fields[_NEW])
        elif isinstance(value, list) and value and all(map(_is_replacement, value)):
            for number, each in enumerate(value, 1):
                yield from _texts(each, f"{label} {number}: ")
        elif not (replaces and name == _NEW):
            yield label, as_text(value) or '""'


def _is_replacement(value: Json) -> bool:
    return isinstance(value, dict) and all(isinstance(value.get(x), str) for x in (_OLD, _NEW))


def _diff(before: str, after: str) -> str:
    """Every line of both. Only the ends are matched up, since difflib's time is not bounded."""
    old, new = before.split("\n"), after.split("\n")
    head = _common(old, new)
    old, new = old[len(head) :], new[len(head) :]
    tail = _common(old[::-1], new[::-1])[::-1]
    removed, added = (lines[: len(lines) - len(tail)] for lines in (old, new))
    parts = ((" ", head), ("-", removed), ("+", added), (" ", tail))
    return "\n".join(f"{sign} {line}" for sign, lines in parts for line in lines)


def _common(old: list[str], new: list[str]) -> list[str]:
    pairs = zip(old, new, strict=False)
    return [line for line, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
