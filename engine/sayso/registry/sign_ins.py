"""Signing people in to the console: a link that works once, and the token that it is traded for.

Both are marks, so they hold across restarts and machines. Only their hashes are stored.
"""

import hashlib
import secrets
from dataclasses import dataclass

from sayso.base.clock import Clock
from sayso.base.errors import Unauthorized
from sayso.store.change import Change
from sayso.store.store import Store

LINK_SECONDS, SIGNED_IN_SECONDS = 5 * 60, 12 * 3_600
_SCOPE = "sign-ins"


@dataclass(frozen=True)
class SignIns:
    store: Store
    clock: Clock

    async def offer(self, who: str) -> str:
        """The token of a new link."""
        change, now = Change(), self.clock.now()
        for key, mark in (await self.store.marks(_SCOPE)).items():
            if mark["until"] <= now:
                change.release(_SCOPE, key)
        link = self._issue(change, "link", who, LINK_SECONDS)
        await self.store.commit(change)
        return link

    async def offered_to(self, link: str) -> str:
        who = await self._holder("link", link)
        if who is None or await self._holder("used", link):
            raise Unauthorized("This link was used already, or has expired.")
        return who

    async def accept(self, link: str) -> str:
        """Use a link up. Returns the token that proves its person from now on."""

        async def decide(change: Change) -> str:
            who = await self.offered_to(link)
            # Of two rivals only one can claim this. It outlasts the link.
            used = {"who": who, "until": self.clock.now() + SIGNED_IN_SECONDS}
            change.claim(_SCOPE, _key("used", link), "", used)
            return self._issue(change, "token", who, SIGNED_IN_SECONDS)

        return await self.store.transact(decide)

    async def signed_in(self, token: str) -> str:
        if who := await self._holder("token", token):
            return who
        raise Unauthorized("You are not signed in.")

    async def end(self, token: str) -> None:
        if await self._holder("token", token):
            (change := Change()).release(_SCOPE, _key("token", token))
            await self.store.commit(change)

    async def end_after_restore(self) -> None:
        """A backup cannot tell who has signed out since, or which link has been used."""
        change = Change()
        for key in await self.store.marks(_SCOPE):
            change.release(_SCOPE, key)
        await self.store.commit(change)

    def _issue(self, change: Change, kind: str, who: str, seconds: float) -> str:
        secret, until = secrets.token_hex(32), self.clock.now() + seconds
        change.claim(_SCOPE, _key(kind, secret), "", {"who": who, "until": until})
        return secret

    async def _holder(self, kind: str, secret: str) -> str | None:
        mark = await self.store.mark((_SCOPE, _key(kind, secret)))
        return mark["value"]["who"] if mark and self.clock.now() < mark["value"]["until"] else None


def _key(kind: str, secret: str) -> str:
    return f"{kind}:{hashlib.sha256(secret.encode(errors='replace')).hexdigest()}"
