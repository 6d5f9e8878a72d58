"""Starts scheduled definitions and sends the digest, once for each slot."""

import logging
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import TypeAlias

from sayso.base.clock import Clock
from sayso.base.errors import SaysoError, Unavailable
from sayso.base.values import JsonObject
from sayso.commands.start import Starter
from sayso.config.settings import Digest
from sayso.delivery import notices
from sayso.language.schedule import Cron, Timetable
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

_Fire: TypeAlias = Callable[[float, Change], Awaitable[None]]


class Schedules:
    def __init__(
        self, store: Store, resources: Resources, catalogs: Catalogs, starter: Starter, clock: Clock
    ) -> None:
        self.store, self.resources, self.catalogs = store, resources, catalogs
        self.starter, self.clock = starter, clock
        self._handled: dict[str, JsonObject] = {}
        self._names: set[str] | None = None

    async def sweep(self) -> None:
        live = dict(self._timetables())
        if live.keys() != self._names:
            await self._forget_all_but(set(live))
        for name, (schedule, fire) in live.items():
            await self._keep(name, schedule, fire)

    def _timetables(self) -> Iterator[tuple[str, tuple[Timetable, _Fire]]]:
        """Each by the name of its mark, which does not depend on its place among the others."""
        if digest := self.catalogs.settings.digest:
            yield "digest", (digest, partial(self._send_digest, digest))
        for org in {DEFAULT_ORG, *self.resources.orgs("definition")}:
            for name, each in self.catalogs.live(org).definitions.items():
                for rule in each.parsed.timetables():
                    which = f":{rule.cron} {rule.timezone}" if isinstance(rule, Cron) else ""
                    yield f"{org}:{name}{which}", (rule, partial(self._start, org, name))

    async def _forget_all_but(self, names: set[str]) -> None:
        """Or one that is put back would take the time between for downtime, and fire at once."""
        if gone := (await self.store.marks(SCHEDULES)).keys() - names:
            change = Change()
            for name in gone:
                change.release(SCHEDULES, name)
            await self.store.commit(change)
        self._handled = {name: x for name, x in self._handled.items() if name in names}
        self._names = names

    async def _keep(self, name: str, schedule: Timetable, fire: _Fire) -> None:
        """Downtime gives one late firing. A new schedule waits for its next slot.

        `fire` must be harmless to repeat for a slot: several machines may each call it.
        """
        slot = schedule.latest_slot(self.clock.now())
        rule, store = schedule.model_dump_json(), self.store
        current, handled = {"rule": rule, "slot": slot}, self._handled.get(name, {})
        if handled == current:
            return
        # A machine that has yet to learn of this timetable may have released its mark.
        last = (await store.mark((SCHEDULES, name)) or {}).get("value", handled)
        if last.get("rule") != rule or slot > last["slot"]:
            change = Change()
            if last.get("rule") == rule:
                await fire(slot, change)
            change.mark(SCHEDULES, name, "", current)
            await store.commit(change)
        self._handled[name] = current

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
