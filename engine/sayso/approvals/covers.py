"""Cover for absence: who answers for whom, and until when."""

from dataclasses import dataclass
from functools import partial

from sayso.base.clock import Clock, iso
from sayso.base.errors import Invalid
from sayso.base.values import JsonObject
from sayso.delivery import notices
from sayso.policies.directory import Directory
from sayso.records.events import CameBack, WentAway
from sayso.records.resources import NO_ORG
from sayso.records.runs import Caller
from sayso.registry.resources import Resources
from sayso.store.change import Change

_LONGEST = 366 * 86_400


@dataclass(frozen=True)
class Covers:
    resources: Resources
    directory: Directory
    clock: Clock

    def current(self) -> dict[str, str]:
        """Who covers for each person who is away."""
        now, stored = self.clock.now(), self.resources.of(NO_ORG, "cover")
        return {who: x.data["by"] for who, x in stored.items() if x.data and x.data["until"] > now}

    async def away(self, caller: Caller, cover: str, until: float) -> None:
        now, directory = self.clock.now(), self.directory
        if not now < until <= now + _LONGEST:
            raise Invalid("The end of an absence must be in the future, and within a year.")
        if cover == caller.who or not (await directory.profile(cover)).full_member:
            raise Invalid("Your cover must be another full member of this workspace.")
        name = (await directory.profile(caller.who)).person.name

        def stored(change: Change) -> JsonObject:
            change.record(WentAway(at=now, by=caller, cover=cover, until=iso(until)))
            text = f"{name} is away, and you may answer for them. /sayso pending shows what waits."
            notices.alert(change, [cover], f"{caller.who}:away:{now}", "", text, now, until=until)
            if (replaced := self.current().get(caller.who, cover)) != cover:
                text = f"{name} has chosen another cover, so you no longer answer for them."
                notices.alert(change, [replaced], f"{caller.who}:replaced:{now}", "", text, now)
            return {"by": cover, "until": until}

        await self.resources.save(NO_ORG, "cover", caller.who, stored)

    async def back(self, caller: Caller) -> None:
        now = self.clock.now()
        name = (await self.directory.profile(caller.who)).person.name

        def ended(change: Change) -> None:
            if (cover := self.current().get(caller.who)) is None:
                raise Invalid("You are not marked as away.")
            change.record(CameBack(at=now, by=caller))
            text = f"{name} is back, so you no longer answer for them."
            notices.alert(change, [cover], f"{caller.who}:back:{now}", "", text, now)

        await self.resources.save(NO_ORG, "cover", caller.who, ended)

    async def end_after_restore(self) -> None:
        """A backup cannot tell who has come back since."""
        now = self.clock.now()
        text = (
            "sayso was restored from a backup, so a cover for absence has ended. "
            "Whoever is still away can set it again with /sayso away."
        )

        def ended(people: list[str], change: Change) -> None:
            notices.alert(change, people, f"{people[0]}:restored:{now}", "", text, now)

        for who, cover in self.current().items():
            await self.resources.save(NO_ORG, "cover", who, partial(ended, [who, cover]))
