"""API keys. Only a hash of each is stored."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import AfterValidator, Field, model_validator

from sayso.actions.source import matching
from sayso.base.errors import Invalid, Unauthorized
from sayso.base.specs import Mistake, Name, Spec, unknown
from sayso.base.values import JsonObject
from sayso.records.resources import NO_ORG
from sayso.records.runs import DEFAULT_ORG, Caller
from sayso.registry.catalogs import Catalogs
from sayso.registry.resources import Resources
from sayso.store.change import Change

Scope: TypeAlias = Literal["run", "read", "answer", "admin"]

_PREFIX = "sayso_"
# The terminal, the demo, timetables and the service itself act under these names.
_RESERVED = ("cli", "demo", "schedule", "sayso")


def _check_glob(glob: str) -> str:
    if not re.fullmatch(r"[\w*?!\[\]-]{1,100}", glob, re.ASCII):
        raise ValueError(f"{glob[:100]!r} is not an action's name, or a glob like 'lookup_*'.")
    return glob


class Key(Spec):
    name: Name
    scopes: list[Scope] = Field(min_length=1)
    org: Name = DEFAULT_ORG
    user: str | None = Field(None, pattern=r"^[UW][A-Z0-9]+$")
    """The Slack user that it acts as."""
    workflows: list[Name] = []
    """If any are named, the only definitions that it may start, read and answer."""
    policies: list[Name] = []
    """If any are named, the only policies that it may choose. The first is its default."""
    actions: list[Annotated[str, AfterValidator(_check_glob)]] = []
    """The actions that it may use outside a definition, by name or glob."""
    suspended: bool = False
    """It comes from a backup, which cannot tell whether it has been revoked since."""

    @model_validator(mode="after")
    def _an_admin_cannot_be_narrowed(self) -> Self:
        if "admin" in self.scopes and (self.workflows or self.policies or self.actions):
            raise Mistake("An admin key can change any definition, so it cannot be narrowed.")
        return self

    def has(self, *scopes: Scope) -> bool:
        return not {"admin", *scopes}.isdisjoint(self.scopes)

    @property
    def covered(self) -> list[str] | None:
        """The definitions that it is narrowed to, in lower case. None if it is not narrowed."""
        named = [*self.workflows, *(["question"] if self.policies else [])]
        named += ["ad-hoc-agent", "single-call"] if self.actions else []
        return [name.lower() for name in named] if self.workflows else None

    def covers(self, definition: str) -> bool:
        return self.covered is None or definition.lower() in self.covered

    def may_use(self, action: str) -> bool:
        """Outside a definition, where no approval step stands before it."""
        named = (each == action or matching(each, [action]) for each in self.actions)
        return self.has("admin") or any(named)

    def caller(self, route: str) -> Caller:
        own = f"key:{self.name}"
        return Caller(
            who=self.user or own, key=own, route=route, org=self.org, operator=self.has("admin")
        )


@dataclass(frozen=True)
class Keys:
    resources: Resources
    catalogs: Catalogs

    def all(self) -> list[Key]:
        stored = self.resources.of(NO_ORG, "key").values()
        return [Key(**each.data["key"]) for each in stored if each.data]

    def find(self, token: str) -> Key | None:
        # A token names its key, so that finding one does not read them all.
        name = token.removeprefix(_PREFIX).rpartition("_")[0]
        stored = self.resources.of(NO_ORG, "key").get(name)
        if stored and stored.data and secrets.compare_digest(stored.data["hash"], _hash(token)):
            if (key := Key(**stored.data["key"])).suspended:
                raise Unauthorized(
                    "This key is suspended, because sayso was restored from a backup. "
                    f"If it is still wanted, run: sayso key resume {key.name}"
                )
            return key
        return None

    async def create(self, key: Key) -> str:
        """Returns the token, which cannot be shown again."""
        token = f"{_PREFIX}{key.name}_{secrets.token_hex(24)}"

        for name in set(key.policies) - (known := self.catalogs.settings.policies).keys():
            raise Invalid(unknown("policy", name, known))

        def stored(_: Change) -> JsonObject:
            if key.name in (*_RESERVED, *self.resources.of(NO_ORG, "key")):
                raise Invalid(f"The key name {key.name!r} is taken. Choose another.")
            return {"hash": _hash(token), "key": key.model_dump()}

        await self.resources.save(NO_ORG, "key", key.name, stored)
        return token

    async def set_suspended(self, name: str, suspended: bool) -> None:
        name = name.removeprefix("key:")

        def stored(_: Change) -> JsonObject:
            data = self.resources.one(NO_ORG, "key", name).data or {}
            return data | {"key": data["key"] | {"suspended": suspended}}

        await self.resources.save(NO_ORG, "key", name, stored)

    async def revoke(self, name: str) -> None:
        await self.resources.delete(NO_ORG, "key", name.removeprefix("key:"))


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
