"""Sends the audit's head to the operators after a day of decisions, and seals it at exit."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from sayso.base.clock import Clock
from sayso.base.errors import Unavailable
from sayso.delivery import notices
from sayso.records.events import QuestionSettled, VoteCast
from sayso.records.grants import GrantUsed
from sayso.registry.catalogs import Catalogs
from sayso.store.change import Change
from sayso.store.store import Store

_DAY = 86_400
_DECISIONS = (VoteCast.name, QuestionSettled.name, GrantUsed.name)
_SENT = ("audit", "head sent")
"""A mark, with the id of the last decision for which a head went out."""
_SECONDS_TO_SEAL = 2


class DailyHead:
    def __init__(self, store: Store, catalogs: Catalogs, clock: Clock) -> None:
        self._store, self._catalogs, self._clock = store, catalogs, clock
        self._handled: float | None = None

    async def sweep(self) -> None:
        """Downtime gives one late message. Several machines give it one key, so it goes once."""
        now, operators = self._clock.now(), self._catalogs.settings.operators
        midnight, chain = now // _DAY * _DAY, self._store.audit_chain
        if midnight == self._handled or not operators:
            return
        sent = (await self._store.mark(_SENT) or {}).get("value", 0)
        if decision := await chain.latest(_DECISIONS, after=sent, before=midnight):
            text = (
                "Today's head of the audit. Nothing needs doing, but keep this message. "
                "To check later that no entry up to now was altered, run: "
                f"sayso audit verify --head {await chain.seal()}"
            )
            notices.alert(change := Change(), operators, f"audit:{decision}", "", text, now)
            change.mark(*_SENT, "", decision)
            await self._store.commit(change)
        self._handled = midnight


@asynccontextmanager
async def sealing_at_exit(store: Store) -> AsyncIterator[None]:
    """For a process that wrote entries, since no service may be running to seal them."""
    wrote = False

    def on_commit(change: Change) -> None:
        nonlocal wrote
        wrote = wrote or any(event.audit() for event in change.events)

    try:
        with store.listening(on_commit):
            yield
    finally:
        # The entries are safe, and whoever seals next takes up the rest.
        with suppress(Unavailable, TimeoutError):
            async with asyncio.timeout(_SECONDS_TO_SEAL):
                if wrote:
                    await store.audit_chain.seal()
