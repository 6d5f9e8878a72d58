"""Long texts as numbered lines, and edits as differences."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from sayso.base.masking import for_display
from sayso.base.values import Json, JsonObject, dumps
from sayso.records.questions import Edit
from sayso_bot.slack.views.diffs import field_texts

MOST_NUMBERED = 5_000
"""Lines. Each is an element, so a longer text is shown as one block."""
_MOST_COMPARED, _CONTEXT = 10_000, 2


@dataclass(frozen=True)
class Field:
    label: str
    text: str
    lines: list[tuple[int, list[str]]]
    """Each number, with its text in parts, of which every second one is what was sought."""
    total: int
    found: int
    """Lines that hold what was sought."""


def fields(values: JsonObject, sought: str) -> list[Field]:
    """As a card has them, but with a line for each part of a list or an object."""
    nested = {name: _lines_of(value) for name, value in values.items() if not _is_edits(value)}
    return [_field(label, text, sought) for label, text in field_texts(values | nested)]


def _is_edits(value: Json) -> bool:
    return isinstance(value, list) and any(isinstance(x, dict) and "old_string" in x for x in value)


def _lines_of(value: Json) -> Json:
    return dumps(value, indent=2) if isinstance(value, dict | list) else value


def _field(label: str, text: str, sought: str) -> Field:
    lines = text.replace("\r\n", "\n").split("\n")
    if not sought:
        numbered = [(n, [x]) for n, x in enumerate(lines, 1)] if len(lines) <= MOST_NUMBERED else []
        return Field(label, text, numbered, len(lines), 0)
    pattern = re.compile(f"({re.escape(sought)})", re.IGNORECASE)
    found = [(n, x) for n, x in enumerate(lines, 1) if pattern.search(x)]
    marked = [(n, pattern.split(x, maxsplit=20)) for n, x in found[:MOST_NUMBERED]]
    return Field(label, text, marked, len(lines), len(found))


def changes(edit: Edit) -> list[tuple[str, list[tuple[str, str]]]]:
    """For each field, its lines with their signs: `-`, `+`, a space, or `…` for many unchanged."""
    before, after = for_display(edit.before), for_display(edit.changes)
    return [
        (name, list(_difference(_split(before.get(name)), _split(value))))
        for name, value in after.items()
    ]


def _split(value: Json) -> list[str]:
    if value is None:
        return []
    return (value if isinstance(value, str) else dumps(value, indent=2)).split("\n")


def _difference(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    if max(len(old), len(new)) > _MOST_COMPARED:
        yield from (("-", "\n".join(old)), ("+", "\n".join(new)))
        return
    # As numbers, since the library would compare hashes, and could take two lines for the same.
    numbers = {line: number for number, line in enumerate({*old, *new})}
    removed, added = list[tuple[str, str]](), list[tuple[str, str]]()
    for part in Indel.opcodes([numbers[x] for x in old], [numbers[x] for x in new]):
        was = old[part.src_start : part.src_end]
        if part.tag != "equal":
            removed += (("-", line) for line in was)
            added += (("+", line) for line in new[part.dest_start : part.dest_end])
            continue
        same = [(" ", line) for line in was]
        if (skipped := len(same) - 2 * _CONTEXT) > 1:
            same[_CONTEXT:-_CONTEXT] = [("…", f"{skipped:,} unchanged lines")]
        yield from (*removed, *added, *same)
        removed, added = [], []
    yield from (*removed, *added)
