"""Secrets and API keys. A value goes in, and never comes out."""

from sayso.interface.parts import Area
from sayso.registry.keys import Key


class Secrets(Area):
    def stamps(self) -> dict[str, int]:
        """Each key, with a number that is higher the later it was saved."""
        self._rights.require()
        stored = self._parts.resources.of(self._caller.org, "secret")
        return {key: each.stamp for key, each in stored.items()}

    def updated_at(self, key: str) -> float:
        self._rights.require()
        return self._parts.resources.one(self._caller.org, "secret", key).at

    async def set(self, key: str, value: str) -> str:
        """Returns the key, as definitions write it after `orgconfig:`."""
        self._rights.require()
        return await self._parts.secrets.set(self._caller.org, key, value)

    async def delete(self, key: str) -> None:
        self._rights.require()
        await self._parts.resources.delete(self._caller.org, "secret", key)


class Keys(Area):
    def all(self) -> list[Key]:
        self._rights.require_host("Keys")
        return self._parts.keys.all()

    async def create(self, key: Key) -> str:
        """Returns the token, which cannot be shown again."""
        self._rights.require_host("Keys")
        return await self._parts.keys.create(key)

    async def resume(self, name: str) -> None:
        self._rights.require_host("Keys")
        await self._parts.keys.set_suspended(name, False)

    async def revoke(self, name: str) -> None:
        self._rights.require_host("Keys")
        await self._parts.keys.revoke(name)
