"""Many runs at a glance: of some channels or, where `channels` is None, of all."""

import asyncio
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from sayso.base.clock import Clock
from sayso.queries.summaries import QuestionSummary, RunSummary, Summaries
from sayso.records.questions import Question
from sayso.records.runs import Run
from sayso.store.listings import MOST_COUNTED, Listings, QuestionFilter, RunFilter
from sayso.store.trouble import WentWrong

T = TypeVar("T")

_QUESTIONS, _HELD_UP, _OTHERS = 10, 6, 4
_DAY = 86_400


@dataclass(frozen=True)
class Some(Generic[T]):
    first: list[T]
    total: int
    """Counted no further than `MOST_COUNTED`."""


@dataclass(frozen=True)
class Pending:
    first: list[QuestionSummary]
    ids: list[str]
    """Of all that wait on the person."""
    complete: bool
    """False if some questions could not be checked."""


@dataclass(frozen=True)
class Trouble:
    parked: int
    retrying: list[Run]
    held_up: Some[RunSummary]
    """Parked or retrying."""
    failed: Some[RunSummary]
    """Outright, or in a part of their work."""


@dataclass(frozen=True)
class Overview:
    trouble: Trouble
    stale: int
    waiting: Some[QuestionSummary]
    running: Some[RunSummary]
    chatting: Some[RunSummary]
    ended: Some[RunSummary]


@dataclass(frozen=True)
class Overviews:
    listings: Listings
    summaries: Summaries
    clock: Clock

    async def of(self, channels: list[str] | None) -> Overview:
        listings, trouble = self.listings, await self.trouble(channels, _DAY)
        asked, runs = QuestionFilter(None, channels), RunFilter(None, channels)
        working = replace(runs, finished=False, waiting=False, parked=False)
        chatting = replace(runs, finished=True, conversing=True)
        stale, fresh, running, ended = await asyncio.gather(
            listings.count(replace(asked, stale=True)),
            listings.count(replace(asked, stale=False)),
            listings.count(working),
            listings.count(replace(runs, ended=True)),
        )
        retrying, failed = trouble.retrying, [each.run for each in trouble.failed.first]
        if running < MOST_COUNTED:
            running -= sum(not each.open_questions for each in retrying)
        if ended < MOST_COUNTED:
            ended -= len(failed)
        under_way = await listings.runs(working, _OTHERS + len(retrying))
        latest = await listings.latest_ended(runs, _OTHERS + len(failed))
        return Overview(
            trouble,
            stale,
            await self.questions(await listings.most_urgent(asked, _QUESTIONS), stale + fresh),
            await self._runs(_without(under_way, retrying), running),
            await self._runs(
                await listings.runs(chatting, _OTHERS), await listings.count(chatting)
            ),
            await self._runs(_without(latest, failed), ended),
        )

    async def trouble(self, channels: list[str] | None, seconds: float) -> Trouble:
        """What is held up now, and what has failed in the last `seconds`."""
        listings, runs = self.listings, RunFilter(None, channels)
        # Parked runs are few. Asked for those of a channel, SQLite would read all that it has.
        parked = await listings.runs(RunFilter(None, parked=True), MOST_COUNTED)
        parked = [each for each in parked if channels is None or each.channel in channels]
        retrying = await listings.retrying(replace(runs, parked=False))
        failed = WentWrong(None, channels, ended_since=self.clock.now() - seconds, not_retried=True)
        return Trouble(
            len(parked),
            retrying,
            await self._runs([*parked, *retrying][:_HELD_UP], len(parked) + len(retrying)),
            await self._runs(
                await listings.latest_ended(failed, _OTHERS), await listings.count(failed)
            ),
        )

    async def stale(self, channels: list[str] | None) -> Some[QuestionSummary]:
        wanted = QuestionFilter(None, channels, stale=True)
        first = await self.listings.most_urgent(wanted, _QUESTIONS)
        return await self.questions(first, await self.listings.count(wanted))

    async def requested_by(self, who: str, limit: int) -> tuple[Some[RunSummary], list[RunSummary]]:
        """Those under way and, if they leave room, the latest that have finished."""
        wanted = RunFilter(None, requester=who, finished=False)
        runs = await self.listings.runs(wanted, limit)
        finished = await self.listings.runs(replace(wanted, finished=True), limit - len(runs))
        under_way = await self._runs(runs, await self.listings.count(wanted))
        return under_way, [await self.summaries.run(each) for each in finished]

    async def questions(self, found: list[Question], total: int) -> Some[QuestionSummary]:
        return Some(await asyncio.gather(*map(self.summaries.question, found[:_QUESTIONS])), total)

    async def _runs(self, found: list[Run], total: int) -> Some[RunSummary]:
        return Some(await asyncio.gather(*map(self.summaries.run, found)), total)


def _without(runs: list[Run], shown: list[Run]) -> list[Run]:
    ids = {each.id for each in shown}
    return [each for each in runs if each.id not in ids][:_OTHERS]
