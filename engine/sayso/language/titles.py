"""The `{{placeholders}}` in the title of a question that is asked from outside."""

import re
from collections.abc import Collection

from sayso.base.errors import Invalid
from sayso.base.masking import for_display
from sayso.base.values import JsonObject, as_text
from sayso.language.templates import Reference

_PLACEHOLDER = re.compile(r"\{\{([^{}]*)\}\}")
_LONGEST_VALUE, _MOST_PLACEHOLDERS = 100, 20


def check_title(title: str, shown: Collection[str]) -> None:
    for text in _PLACEHOLDER.findall(title):
        if (name := Reference.parse(text.strip()).path[0]) not in shown:
            raise TypeError(f"The title names {name!r}, but the card shows: {', '.join(shown)}.")


def filled_title(title: str, fields: JsonObject) -> str:
    """Each value is kept to one short line, since the card's fields show the whole of it."""
    if len(_PLACEHOLDER.findall(title)) > _MOST_PLACEHOLDERS:
        raise Invalid(f"A question can hold at most {_MOST_PLACEHOLDERS} placeholders.")
    shown = for_display(fields)

    def value(found: re.Match[str]) -> str:
        try:
            named = Reference.parse(found[1].strip())
        except ValueError as error:
            raise Invalid(f"A placeholder cannot be read: {error}") from None
        line = " ".join(as_text(named.resolve(shown)).split())
        return line if len(line) <= _LONGEST_VALUE else f"{line[:_LONGEST_VALUE]}…"

    return _PLACEHOLDER.sub(value, title)
