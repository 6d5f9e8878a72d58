"""Encryption at rest: AES-GCM, under a key derived from `SAYSO_SECRET_KEY`."""

import base64
import os
from functools import cached_property

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from sayso.base.errors import WrongSecretKey

_SHORTEST_KEY = 32
_NONCE = 12


class Cipher:
    def __init__(self, secret_key: str | None) -> None:
        self._secret_key = secret_key or ""

    def seal(self, text: str, place: str) -> str:
        """The result opens only for the same `place`, so it cannot be moved to another org."""
        nonce = os.urandom(_NONCE)
        sealed = self._aes.encrypt(nonce, text.encode(), place.encode())
        return base64.b64encode(nonce + sealed).decode()

    def open(self, sealed: str, place: str) -> str:
        raw = base64.b64decode(sealed)
        try:
            return self._aes.decrypt(raw[:_NONCE], raw[_NONCE:], place.encode()).decode()
        except InvalidTag:
            raise WrongSecretKey(
                f"SAYSO_SECRET_KEY is not the key that {place} was stored under. Restore that "
                "key, or remove the secrets with `sayso secret delete` and set them again. If "
                "`sayso secret rotate` was interrupted, run it again instead."
            ) from None

    @cached_property
    def _aes(self) -> AESGCM:
        if len(self._secret_key) < _SHORTEST_KEY:
            raise WrongSecretKey(
                f"Secrets need SAYSO_SECRET_KEY, a text of {_SHORTEST_KEY} characters or more. "
                "`sayso init` writes one into .env."
            )
        derivation = Scrypt(salt=b"sayso secrets", length=32, n=2**14, r=8, p=1)
        return AESGCM(derivation.derive(self._secret_key.encode()))
