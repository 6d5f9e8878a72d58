"""Starts scheduled definitions and sends the digest, once for each slot."""

import logging
from collections.abc import Awaitable, Callable
from functools import partial

from sayso.base.clock import Clock
from sayso.base.errors import SaysoError, Unavailable
from sayso.commands.start import Starter
from sayso.config.settings import Digest
from sayso.delivery import notices
from sayso.language.schedule import Timetable
from sayso.records.notices import Notice
from sayso.records.runs import DEFAULT_ORG, Caller
from sayso.registry.catalogs import Catalogs
from sayso.registry.resources import Resources
from sayso.store.change import Change
from sayso.store.listings import RunFilter
from sayso.store.store import Store

log = logging.getLogger(__name__)

_WHO = "key:schedule"
SCHEDULES = "schedules"
"""The scope of the marks that say which slot each has last had."""


class Schedules:
    def __init__(
        self, store: Store, resources: Resources, catalogs: Catalogs, starter: Starter, clock: Clock
    ) -> None:
        self.store, self.resources, self.catalogs = store, resources, catalogs
        self.starter, self.clock = starter, clock
        self._handled: dict[str, tuple[Timetable, float]] = {}

    async def sweep(self) -> None:
        if digest := self.catalogs.settings.digest:
            await self._keep("digest", digest, partial(self._send_digest, digest))
        for org in {DEFAULT_ORG, *self.resources.orgs("definition")}:
            for name, each in self.catalogs.live(org).definitions.items():
                for index, schedule in enumerate(each.parsed.timetables()):
                    mark = f"{org}:{name}:{index}" if index else f"{org}:{name}"
                    await self._keep(mark, schedule, partial(self._start, org, name))

    async def _keep(
        self, name: str, schedule: Timetable, fire: Callable[[float, Change], Awaitable[None]]
    ) -> None:
        """Downtime gives one late firing. A new schedule waits for its next slot.

        `fire` must be harmless to repeat for a slot: several machines may each call it.
        """
        slot = schedule.latest_slot(self.clock.now())
        if self._handled.get(name) == (schedule, slot):
            return
        rule, store = schedule.model_dump_json(), self.store
        last = (await store.mark((SCHEDULES, name)) or {}).get("value", {})
        if last.get("rule") != rule or slot > last["slot"]:
            change = Change()
            if last.get("rule") == rule:
                await fire(slot, change)
            change.mark(SCHEDULES, name, "", {"rule": rule, "slot": slot})
            await store.commit(change)
        self._handled[name] = (schedule, slot)

    async def _send_digest(self, digest: Digest, slot: float, change: Change) -> None:
        people = digest.to or self.catalogs.settings.operators
        notice = Notice(key=f"digest:{slot}", type="digest", root_id="", address="")
        notices.spread(change, notice, people, self.clock.now())

    async def _start(self, org: str, name: str, slot: float, change: Change) -> None:
        earlier = RunFilter(org=org, name=name, requester=_WHO, finished=False)
        if await self.store.listings.count(earlier, 1):
            log.info("%s skips a slot, because its last run has not ended", name)
            return
        caller = Caller(who=_WHO, route="schedule", org=org, operator=True)
        try:
            await self.starter.start(name, {}, caller, None, str(slot))
        except Unavailable:
            raise
        except SaysoError as error:
            key, text = f"{org}:{name}:{slot // 86_400}", f"{name} missed its schedule: {error}"
            notices.alert(change, self.catalogs.settings.operators, key, "", text, self.clock.now())
