"""The `{{placeholders}}` in a gate's title."""

import re
from collections.abc import Collection

from sayso.base.values import JsonObject, as_text
from sayso.language.templates import Reference

_PLACEHOLDER = re.compile(r"\{\{\s*([^{}]*?)\s*\}\}")
_LONGEST_VALUE = 100


def check_title(title: str, shown: Collection[str]) -> None:
    for text in _PLACEHOLDER.findall(title):
        if (name := Reference.parse(text).path[0]) not in shown:
            raise TypeError(f"The title names {name!r}, but the card shows: {', '.join(shown)}.")


def filled_title(title: str, fields: JsonObject) -> str:
    """Each value is kept to one short line, since the card's fields show the whole of it."""

    def value(found: re.Match[str]) -> str:
        line = " ".join(as_text(Reference.parse(found[1]).resolve(fields)).split())
        return line if len(line) <= _LONGEST_VALUE else f"{line[:_LONGEST_VALUE]}…"

    return _PLACEHOLDER.sub(value, title)
