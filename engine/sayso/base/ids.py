"""Ids that people can read aloud and type."""

import hashlib
import secrets

_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
_SPELLING = _ALPHABET.encode() * 8
_LENGTH = 10


def new_id(prefix: str) -> str:
    return _spell(prefix, secrets.token_bytes(_LENGTH))


def derived_id(prefix: str, seed: str) -> str:
    """The same id for the same seed, so that a transition computed twice names one thing."""
    return _spell(prefix, hashlib.sha256(seed.encode()).digest()[: _LENGTH + 2])


def _spell(prefix: str, data: bytes) -> str:
    return f"{prefix}-" + data.translate(_SPELLING).decode()
