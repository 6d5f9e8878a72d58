"""Delivers notices. They are rows, so none is lost to a restart or an outage."""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from sayso.base.clock import Clock, backoff
from sayso.base.errors import Unavailable
from sayso.base.tasks import RUN_ID, Tasks
from sayso.base.values import JsonObject
from sayso.delivery import notices
from sayso.records.events import DeliveryFailed
from sayso.records.notices import Notice
from sayso.records.sending import Alert, Later, Refused, SendResult, Sent, Spread
from sayso.registry.catalogs import Catalogs
from sayso.store.change import Change
from sayso.store.outbox import Audience, Lane, audience_of
from sayso.store.store import Store

log = logging.getLogger(__name__)

_LONGEST_PAUSE = 60
_TURNS_REMEMBERED = 20
_DUTIES: dict[Audience, str] = {"people": "delivery", "programs": "webhooks"}


class Outbox:
    """One audience's notices. The store chooses what goes next, and `send` how fast."""

    def __init__(
        self,
        store: Store,
        catalogs: Catalogs,
        clock: Clock,
        audience: Audience,
        send: Callable[[Notice], Awaitable[SendResult]],
    ) -> None:
        self._store, self._catalogs, self._clock = store, catalogs, clock
        self._audience, self._send = audience, send
        self._finder, self._lanes = Tasks[str](self._find_lanes), Tasks[Lane](self._send_next)
        self._outages = Counter[Lane]()
        self._served: dict[Lane, deque[str]] = {}
        self._unrecorded: dict[Lane, tuple[Notice, Sent | Refused | Spread]] = {}
        """Results that the database has not taken. Their lanes send nothing until it has."""

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        # One process delivers, so that nothing is sent twice and Slack's limits hold for all.
        duty, takeover = _DUTIES[self._audience], self._catalogs.limits.takeover_seconds
        async with self._store.database.duty(duty, takeover) as self._is_mine:
            try:
                with self._store.listening(self._on_commit):
                    yield
            finally:
                await self._finder.close(1)
                await self._lanes.close(2)

    async def sweep(self) -> None:
        self._finder.wake("Delivery")

    async def flush(self) -> None:
        while not await self._is_mine():  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        await self.sweep()
        while self._finder or self._lanes:
            await self._finder.idle()
            await self._lanes.idle()

    def _on_commit(self, change: Change) -> None:
        redrawn = change.redrawn and self._audience == "people"
        if redrawn or self._audience in map(audience_of, change.notices):
            self._finder.wake("Delivery")

    async def _find_lanes(self, _: str) -> None:
        for lane in self._unrecorded:
            self._lanes.wake(lane)
        if await self._is_mine():
            for lane in await self._store.outbox.lanes(self._audience, self._clock.now()):
                self._lanes.wake(lane)

    async def _send_next(self, lane: Lane) -> None:
        if lane in self._unrecorded:
            await self._record_last(lane)
        served = tuple(self._served.get(lane, ()))
        notice = await self._store.outbox.next(lane, self._clock.now(), served)
        if notice is None or not await self._is_mine():
            self._served.pop(lane, None)
            return
        RUN_ID.set(notice.root_id)
        try:
            result = await self._send(notice)
        except Unavailable as error:
            log.warning("%s has to wait: %s", notice.key, error)
            self._outages[lane] += 1
            await self._pause(lane, backoff(self._outages[lane], _LONGEST_PAUSE))
            return
        except Exception as error:
            log.exception("Could not deliver %s", notice.key)
            result = Refused(repr(error), notice.receipt, again_in=_LONGEST_PAUSE)
        if isinstance(result, Later):
            # Briefly, so that a more urgent notice can be picked in its place.
            await self._pause(lane, min(result.seconds, 1))
            return
        del self._outages[lane]
        if self._audience == "people":  # Programs get their events in the order they happened.
            self._served.setdefault(lane, deque(maxlen=_TURNS_REMEMBERED)).append(notice.root_id)
        self._unrecorded[lane] = notice, result
        await self._record_last(lane)
        self._lanes.wake(lane)

    async def _record_last(self, lane: Lane) -> None:
        await self._record(*self._unrecorded[lane])
        del self._unrecorded[lane]
        self._finder.wake("Delivery")  # A card that changed meanwhile is now due in another lane.

    async def _pause(self, lane: Lane, seconds: float) -> None:
        await asyncio.sleep(seconds)
        self._lanes.wake(lane)

    async def _record(self, notice: Notice, result: Sent | Refused | Spread) -> None:
        change, now = Change(), self._clock.now()
        again_in: float | None = None
        match result:
            case Spread(addresses):
                notices.spread(change, notice, addresses, now)
            case Sent(receipt, again_in, shown_by, thread):
                if thread:
                    notices.keep_thread(change, notice, thread)
                if shown_by:
                    change.refresh(shown_by, now)
                notice = notice.replace(receipt=receipt, error=None if receipt else notice.error)
            case Refused(why, receipt, again_in, alert):
                notice = notice.replace(receipt=receipt, error=why)
                change.record(DeliveryFailed(at=now, notice=notice))
                if alert:
                    people = await self._told_of(alert, notice)
                    notices.alert(change, people, alert.key, notice.root_id, alert.text, now)
        change.delivered(notice, None if again_in is None else now + again_in)
        await self._store.commit(change)

    async def _told_of(self, alert: Alert, notice: Notice) -> list[str]:
        run = await self._store.run(notice.root_id) if alert.to_requesters else None
        return [*(run.requesters if run else []), *self._catalogs.settings.operators]


def copy_at(copies: list[Notice], receipt: JsonObject) -> Notice | None:
    return next((each for each in copies if receipt.items() <= (each.receipt or {}).items()), None)


async def adopt(store: Store, subject: str, address: str, receipt: JsonObject, now: float) -> None:
    """Keep current a copy of a message whose posting was never confirmed."""
    copies = await store.outbox.about(subject)
    if copies and not copy_at(copies, receipt):
        # A run is the subject of its status in one place, and of an alert in another.
        beside = copy_at(copies, {"channel": address})
        notices.adopt(change := Change(), beside or copies[0], address, receipt, now)
        await store.commit(change)
