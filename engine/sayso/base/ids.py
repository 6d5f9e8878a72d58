"""Ids that people can read aloud and type.

Ids that are made one after another begin alike. So a batch of new rows changes a few neighbouring
pages of each index, and not one page for each row.
"""

import hashlib
import itertools
import secrets
from functools import lru_cache

_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
_SPELLING = _ALPHABET.encode() * 8
_LENGTH, _SHARED = 10, 2
_ALIKE_IN_A_ROW = 256
_made = itertools.count()


def new_id(prefix: str) -> str:
    beginning = _beginning(next(_made) // _ALIKE_IN_A_ROW)
    return f"{prefix}-{beginning}{_spell(secrets.token_bytes(_LENGTH - _SHARED))}"


def derived_id(prefix: str, seed: str, beside: str = "") -> str:
    """The same id for the same seed, so that a transition computed twice names one thing.

    It begins like the id that it is `beside`.
    """
    beginning = beside.rpartition("-")[2][:_SHARED]
    rest = hashlib.sha256(seed.encode()).digest()[: _LENGTH + 2 - len(beginning)]
    return f"{prefix}-{beginning}{_spell(rest)}"


@lru_cache(maxsize=1)
def _beginning(group: int) -> str:
    """Drawn afresh for each group."""
    return _spell(secrets.token_bytes(_SHARED))


def _spell(data: bytes) -> str:
    return data.translate(_SPELLING).decode()
