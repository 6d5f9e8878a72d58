"""Each org's secrets: stored encrypted, and masked in all that comes from outside."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from sayso.base.errors import Invalid
from sayso.base.limits import Limits
from sayso.base.masking import SHORTEST_SECRET, Masker
from sayso.base.sharing import sharing_if_needed
from sayso.base.values import Json, JsonObject, plain
from sayso.language.templates import SECRET_KEY
from sayso.registry.cipher import Cipher
from sayso.registry.resources import Resources
from sayso.store.change import Change

_LONGEST_SECRET = 20_000


@dataclass(frozen=True)
class OrgSecrets:
    values: dict[str, str]
    masker: Masker

    async def admit(self, value: object, what: str, limits: Limits) -> Json:
        """Outside data as sayso keeps it: plain JSON, within the limits, with no secret in it."""

        async def copy() -> Json:
            return self.masker.mask(plain(value, what, limits))

        return await sharing_if_needed(copy)


class Secrets:
    def __init__(self, resources: Resources, secret_key: str | None, hidden: Iterable[str]) -> None:
        self._resources, self._hidden = resources, list(hidden)
        self.cipher = Cipher(secret_key)
        self._opened: dict[str, tuple[int, OrgSecrets]] = {}

    def of(self, org: str) -> OrgSecrets:
        stamp, secrets = self._opened.get(org, (0, None))
        if secrets is None or stamp != self._resources.stamp:
            values = {
                key: self.cipher.open(each.data["sealed"], f"{org}:{key}")
                for key, each in self._resources.of(org, "secret").items()
                if each.data
            }
            passwords = filter(None, map(_password_in, values.values()))
            secrets = OrgSecrets(values, Masker([*self._hidden, *values.values(), *passwords]))
            self._opened[org] = (self._resources.stamp, secrets)
        return secrets

    def require_readable(self) -> None:
        for org in self._resources.orgs("secret"):
            self.of(org)

    async def set(self, org: str, key: str, value: str) -> str:
        """Returns the key, as definitions write it after `orgconfig:`."""
        key = key.removeprefix("orgconfig:")
        if not re.fullmatch(SECRET_KEY, key) or len(key) > 200:
            raise Invalid(f"{key[:100]!r} cannot name a secret. Write it like api:crm_token.")
        if not SHORTEST_SECRET <= len(value) <= _LONGEST_SECRET:
            raise Invalid(
                f"A secret has {SHORTEST_SECRET} to {_LONGEST_SECRET:,} characters. "
                "A shorter one could not be masked: write it into the action instead."
            )

        def sealed(_: Change) -> JsonObject:
            self.require_readable()  # Or the database would end up under two keys.
            return {"sealed": self.cipher.seal(value, f"{org}:{key}")}

        await self._resources.save(org, "secret", key, sealed)
        return key


def _password_in(secret: str) -> str | None:
    """A server may echo only a URL's password. Masking one like "postgres" would garble words."""
    found = re.match(r"[\w+]+://[^/:@]*:([^/]+)@", secret)
    password = unquote(found[1]) if found else ""
    return password if len(password) >= (16 if password.isalpha() else 8) else None
