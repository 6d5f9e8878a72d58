"""Splits text into the index's terms. Each database would split `ORD-12345` in its own way."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise

from sayso.base.masking import MASK
from sayso.base.sharing import pause
from sayso.base.values import Json, as_text

_LONGEST = 120
_ACCENT = re.compile("[\u0300-\u036f]")
# Chinese and Japanese have no spaces, so each character counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")


def held(value: Json) -> Iterator[str]:
    """Every term under which a value is found."""
    pause()
    if isinstance(value, dict):
        for name, item in value.items():
            # A field's name would find every run, but a key such as ORD-12345 is data.
            yield from held(item if name.replace("_", "").isalpha() else [name, item])
    elif isinstance(value, list):
        for item in value:
            yield from held(item)
    elif value is not None and not isinstance(value, bool):
        for piece in _pieces(as_text(value).replace(MASK, " ")):
            pause()
            words = _WORD.findall(piece)
            addresses = _ADDRESS.findall(piece) if "@" in piece else []
            yield from (each[:_LONGEST] for each in (*addresses, *_pairs(words), *words))


def sought(text: str) -> list[str]:
    """The terms that a run must all have. Words that were typed joined must be neighbours."""
    found: list[str] = []
    for piece in _pieces(text):
        words = _WORD.findall(piece)
        found += _ADDRESS.findall(piece) or _pairs(words) or words
    return list(dict.fromkeys(each[:_LONGEST] for each in found))


def fact(name: str, value: str) -> str:
    """Such as a run's status. No text gives a term with `=` in it."""
    return f"{name}=" + re.sub(r"[^a-z0-9.@+-]", "_", value.lower())[:_LONGEST]


ENDED = fact("phase", "ended")
"""It has its result, but something was denied or left undone. No column tells that."""


def private(term: str) -> str:
    """The same term where it comes from a dialog, which fewer people may read."""
    return f"={term}"


def stored(terms: Iterable[str]) -> str:
    """As PostgreSQL writes a `tsvector`. To FTS5 the quotes are only more space."""
    return " ".join(f"'{each}'" for each in terms)


def _pieces(text: str) -> list[str]:
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold()).split()


def _pairs(words: list[str]) -> list[str]:
    return [f"{first}_{second}" for first, second in pairwise(words)]
