"""The App Home tab: what waits on me, my runs, and for operators what is in trouble."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace

from cachetools import TTLCache
from slack_sdk.web.async_client import AsyncWebClient

from sayso.base.errors import Refused, Unavailable
from sayso.base.tasks import Tasks
from sayso.base.values import JsonObject, fingerprint
from sayso.delivery.outbox import Later
from sayso.records.runs import Caller, Run
from sayso.store.change import Change
from sayso.store.listings import QuestionFilter, RunFilter
from sayso_bot.slack.connection import FAILURES, error_code, retry_after
from sayso_bot.slack.rate_limits import RateLimits
from sayso_bot.slack.views import blocks
from sayso_bot.slack.views.blocks import Block, context, rich
from sayso_bot.slack.views.overviews import Overviews
from sayso_bot.slack.views.pending import listed_in, pending

log = logging.getLogger(__name__)

# Slack takes 100 blocks and 250 kB.
_CARD_BLOCKS, _CARD_ROOM, _LISTED = 60, 40_000, 8
# Slack does not say when someone leaves the tab.
_LATELY_SECONDS, _MOST_VISITS = 12 * 3600, 1_000
# Another process's commits are not announced here.
_LOOK_AGAIN_SECONDS = 60


@dataclass
class _Visit:
    listed: list[str] = field(default_factory=list)
    digest: str = ""
    drawn_at: float = 0
    drawing: asyncio.Lock = field(default_factory=asyncio.Lock)


class Home:
    def __init__(self, overviews: Overviews, client: AsyncWebClient, pace: RateLimits) -> None:
        self.overviews, self._client, self._pace = overviews, client, pace
        self._visits: TTLCache[str, _Visit] = TTLCache(_MOST_VISITS, _LATELY_SECONDS)
        self._changed_at = 0.0

    @asynccontextmanager
    async def kept_current(self) -> AsyncIterator["Home"]:
        engine, tasks = self.overviews.presenter.engine, Tasks[str](self._redraw_outdated)

        async def sweep() -> None:
            tasks.wake("Redrawing Home")

        try:
            with engine.store.listening(self._on_commit), engine.sweeps.including("Home", sweep):
                yield self
        finally:
            await tasks.close(1)

    async def on_opened(self, event: JsonObject) -> None:
        if event.get("tab") == "home":
            await self.publish(event["user"], [])

    async def publish(self, user: str, again: list[str]) -> None:
        """Draw it now, for someone who has just opened it or clicked in it."""
        self._visits[user] = visit = self._visits.get(user) or _Visit()
        async with visit.drawing:
            visit.listed, visit.digest = again, ""
            await self._draw(user, visit)

    def _on_commit(self, change: Change) -> None:
        if change.questions or change.born or change.moved:
            self._changed_at = time.monotonic()

    async def _redraw_outdated(self, _: str) -> None:
        """The pace is taken before drawing, so it bounds the database's work as well as Slack's."""
        since = max(self._changed_at, time.monotonic() - _LOOK_AGAIN_SECONDS)
        with suppress(Later):
            for user, visit in sorted(self._visits.items(), key=lambda each: each[1].drawn_at):
                async with visit.drawing:
                    if visit.drawn_at <= since:
                        self._pace.take("publish", user, urgent=False)
                        await self._draw(user, visit)

    async def _draw(self, user: str, visit: _Visit) -> None:
        visit.drawn_at = time.monotonic()
        try:
            content = await self._content(user, visit.listed)
        except (Refused, Unavailable) as error:
            content = blocks.just_text(str(error)).blocks
        if (digest := fingerprint(content)) == visit.digest:
            return
        now = self.overviews.presenter.engine.clock.now()
        view = {"type": "home", "blocks": [*content, context(f"Updated {blocks.when(now)}")]}
        try:
            await self._client.views_publish(user_id=user, view=view)
        except FAILURES as error:
            log.warning("Slack refused a Home tab: %s", error_code(error))
            if (wait := retry_after(error)) is not None:
                self._pace.limited("publish", wait)
                visit.drawn_at = 0
        else:
            visit.listed, visit.digest = listed_in(content), digest

    async def _content(self, user: str, again: list[str]) -> list[Block]:
        overviews, engine = self.overviews, self.overviews.presenter.engine
        await engine.access.person(user)
        listings = engine.store.listings
        waiting = await pending(overviews.presenter, user, again, _CARD_ROOM, _CARD_BLOCKS)
        content = [
            *_section("For you", waiting.blocks),
            *self._absence(user),
            *_section("Your runs", await self._own_runs(user), "None yet. Try `/sayso list`."),
        ]
        if await engine.access.is_operator(Caller(who=user, route="home")):
            stale = await listings.most_urgent(QuestionFilter(None, stale=True), _LISTED)
            lines = [part for each in await overviews.question_lines(stale) for part in each]
            failed = await listings.latest_ended(RunFilter(None, status="failed"), _LISTED)
            troubled = [*await listings.runs(RunFilter(None, parked=True), _LISTED), *failed]
            content += _section("Stale", lines, "Nothing is stale.")
            content += _section("Failed", await self._runs(troubled), "Nothing has failed.")
        return content

    async def _own_runs(self, user: str) -> list[Block]:
        """Those under way come first."""
        listings = self.overviews.presenter.engine.store.listings
        under_way = RunFilter(None, requester=user, finished=False)
        runs = await listings.runs(under_way, _LISTED)
        unseen = await listings.count(under_way) - len(runs)
        runs += await listings.runs(replace(under_way, finished=True), _LISTED - len(runs))
        return await self._runs(runs) + [context(f"…and {unseen:,} more under way")] * (unseen > 0)

    async def _runs(self, runs: list[Run]) -> list[Block]:
        return [rich(*await self.overviews.run_lines(runs))] if runs else []

    def _absence(self, user: str) -> list[Block]:
        covers = self.overviews.presenter.engine.covers.current()
        absent = [who for who, cover in covers.items() if cover == user]
        notes = [f"You cover for {blocks.mentions(absent)}"] if absent else []
        if user in covers:
            notes.append(f"{blocks.mention(covers[user])} covers for you, until `/sayso back`")
        return [context(*notes)] if notes else []


def _section(title: str, content: list[Block], empty: str = "") -> list[Block]:
    return [{"type": "header", "text": blocks.plain(title, 150)}, *(content or [context(empty)])]
