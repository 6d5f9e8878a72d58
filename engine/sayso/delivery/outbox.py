"""Delivers the engine's notices. They are rows, so none is lost to a restart or an outage."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Protocol

from sayso.base.errors import Unavailable
from sayso.base.tasks import RUN_ID, Tasks
from sayso.interface.engine import Engine
from sayso.records.events import DeliveryFailed
from sayso.records.notices import Notice
from sayso.store.change import Change
from sayso.store.outbox import Lane

log = logging.getLogger(__name__)


_RETRY_SECONDS = 60


class Later(Exception):
    """Not now. The lane waits, so that its notices stay in order."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class Sender(Protocol):
    async def deliver(self, notice: Notice, change: Change) -> float | None:
        """Deliver a notice and set its receipt or error. Returns when to come back to it."""
        ...


class Delivery:
    def __init__(self, engine: Engine, slack: Sender) -> None:
        self._engine, self._slack = engine, slack
        self._lanes = Tasks[Lane](self._drain)
        self._pauses: dict[Lane, float] = {}
        self._finder = Tasks[str](self._find_lanes)

    @asynccontextmanager
    async def running(self) -> AsyncIterator["Delivery"]:
        # One process delivers, so that nothing is posted twice and Slack's limits hold for all.
        takeover = self._engine.catalogs.limits.takeover_seconds
        async with self._engine.store.database.duty("delivery", takeover) as self._is_mine:
            try:
                with (
                    self._engine.store.listening(self._on_commit),
                    self._engine.sweeps.including("Delivery", self._sweep),
                ):
                    yield self
            finally:
                await self._finder.close(1)
                await self._lanes.close(2)

    async def settle(self) -> None:
        """Return once nothing is due. For a service that is alone on its database."""
        while not await self._is_mine():  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        await self._sweep()
        while self._finder or self._lanes:
            await self._finder.idle()
            await self._lanes.idle()

    def _on_commit(self, change: Change) -> None:
        if change.notices or change.redrawn:
            self._finder.wake("Delivery")

    async def _sweep(self) -> None:
        self._finder.wake("Delivery")

    async def _find_lanes(self, _: str) -> None:
        if not await self._is_mine():
            return
        for lane in await self._engine.store.outbox.lanes(self._engine.clock.now()):
            self._lanes.wake(lane)

    async def _drain(self, lane: Lane) -> None:
        notice = await self._engine.store.outbox.next(lane, self._engine.clock.now())
        if notice is None or not await self._is_mine():
            return
        RUN_ID.set(notice.root_id)
        change, again = Change(), None
        courier = self._engine.webhooks if notice.type == "event" else self._slack
        try:
            again = await courier.deliver(notice, change)
        except Later as wait:
            # Briefly, so that a more urgent notice can be picked in its place.
            await self._pause(lane, min(wait.seconds, 1))
            return
        except Unavailable as error:
            log.warning("%s has to wait: %s", notice.key, error)
            self._pauses[lane] = min(self._pauses.get(lane, 0.5) * 2, _RETRY_SECONDS)
            await self._pause(lane, self._pauses[lane])
            return
        except Exception as error:
            log.exception("Could not deliver %s", notice.key)
            notice.error, again = repr(error), self._engine.clock.now() + _RETRY_SECONDS
        self._pauses.pop(lane, None)
        change.delivered(notice, again)
        if notice.error:
            change.record(DeliveryFailed(at=self._engine.clock.now(), notice=notice))
        await self._engine.store.commit(change)
        self._lanes.wake(lane)
        self._finder.wake("Delivery")  # A card that changed meanwhile is now due in another lane.

    async def _pause(self, lane: Lane, seconds: float) -> None:
        await asyncio.sleep(seconds)
        self._lanes.wake(lane)
