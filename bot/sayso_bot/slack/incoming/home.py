"""The App Home tab: what waits on me, my runs, and for operators what is in trouble."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from cachetools import TTLCache
from slack_sdk.web.async_client import AsyncWebClient

from sayso.base.errors import Refused, Unavailable
from sayso.base.tasks import Tasks
from sayso.base.values import JsonObject, fingerprint
from sayso.interface import Engine, Session
from sayso.interface.views import RunSummary
from sayso.records.events import Event
from sayso.records.runs import Caller
from sayso_bot.slack.errors import FAILURES, failure_of
from sayso_bot.slack.rate_limits import RateLimits, TooSoon
from sayso_bot.slack.views import blocks
from sayso_bot.slack.views.blocks import Block, context, rich
from sayso_bot.slack.views.overviews import Overviews
from sayso_bot.slack.views.pending import MOST_CARDS, listed_in, pending

log = logging.getLogger(__name__)

# Slack takes 100 blocks and 250 kB.
_CARD_BLOCKS, _CARD_ROOM, _LISTED = 60, 40_000, 8
# Slack does not say when someone leaves the tab.
_LATELY_SECONDS, _MOST_VISITS = 12 * 3600, 1_000
# Another process's events are not announced here, and a retry is no event.
_LOOK_AGAIN_SECONDS = 60
_WEEK = 7 * 86_400


@dataclass
class _Visit:
    listed: list[str] = field(default_factory=list)
    drawn: str = ""
    drawn_at: float = 0
    drawing: asyncio.Lock = field(default_factory=asyncio.Lock)


class Home:
    def __init__(
        self, engine: Engine, overviews: Overviews, client: AsyncWebClient, rate_limits: RateLimits
    ) -> None:
        self._engine, self._overviews = engine, overviews
        self._client, self._rate_limits = client, rate_limits
        self._visits: TTLCache[str, _Visit] = TTLCache(_MOST_VISITS, _LATELY_SECONDS)
        self._changed_at = 0.0

    @asynccontextmanager
    async def kept_current(self) -> AsyncIterator["Home"]:
        engine, tasks = self._engine, Tasks[str](self._redraw_outdated)

        async def sweep() -> None:
            tasks.wake("Redrawing Home")

        try:
            with engine.subscribe(self._on_event), engine.every_second("Home", sweep):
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
            visit.listed, visit.drawn = again, ""
            await self._draw(user, visit)

    def _on_event(self, _: Event) -> None:
        self._changed_at = time.monotonic()

    async def _redraw_outdated(self, _: str) -> None:
        """The rate limit comes before drawing, so it bounds the database's work as well."""
        since = max(self._changed_at, time.monotonic() - _LOOK_AGAIN_SECONDS)
        with suppress(TooSoon):
            for user, visit in sorted(self._visits.items(), key=lambda each: each[1].drawn_at):
                async with visit.drawing:
                    if visit.drawn_at <= since:
                        self._rate_limits.take("publish", user, urgent=False)
                        await self._draw(user, visit)

    async def _draw(self, user: str, visit: _Visit) -> None:
        visit.drawn_at = time.monotonic()
        try:
            content = await self._content(user, visit.listed)
        except (Refused, Unavailable) as error:
            content = blocks.just_text(str(error)).blocks
        if (drawn := fingerprint(content)) == visit.drawn:
            return
        now = self._engine.clock.now()
        view = {"type": "home", "blocks": [*content, context(f"Updated {blocks.when(now)}")]}
        try:
            await self._client.views_publish(user_id=user, view=view)
        except FAILURES as error:
            log.warning("Slack refused a Home tab %s", failure := failure_of(error))
            if failure.retry_after is not None:
                self._rate_limits.limited("publish", failure.retry_after)
                visit.drawn_at = 0
        else:
            visit.listed, visit.drawn = listed_in(content), drawn

    async def _content(self, user: str, again: list[str]) -> list[Block]:
        me, overviews = self._engine.session(Caller(who=user, route="home")), self._overviews
        await me.person()
        found = await me.overviews.pending(again, MOST_CARDS)
        waiting = await pending(overviews.presenter, found, again, _CARD_ROOM, _CARD_BLOCKS)
        content = [
            *_section("For you", waiting.blocks),
            *self._absence(me),
            *_section("Your runs", await self._own_runs(me), "None yet. Try `/sayso list`."),
        ]
        if await me.is_operator():
            stale, trouble = await me.overviews.stale(None), await me.overviews.trouble(_WEEK)
            lines = [x for each in await overviews.question_lines(stale.first) for x in each]
            runs = [*trouble.held_up.first, *trouble.failed.first]
            listed = self._runs(runs, trouble.held_up.total + trouble.failed.total - len(runs))
            content += _section("Stale", lines, "Nothing is stale.")
            content += _section("Failed", listed, "Nothing has failed in the last week.")
        return content

    async def _own_runs(self, me: Session) -> list[Block]:
        under_way, finished = await me.overviews.own_runs(_LISTED)
        unseen = under_way.total - len(under_way.first)
        return self._runs([*under_way.first, *finished], unseen, "more under way")

    def _runs(self, runs: list[RunSummary], unseen: int, more: str = "more") -> list[Block]:
        listed = [rich(*map(self._overviews.run_line, runs))] if runs else []
        return listed + [context(f"…and {unseen:,} {more}")] * (unseen > 0)

    def _absence(self, me: Session) -> list[Block]:
        user, covers = me.caller.who, me.covers.current()
        absent = [who for who, cover in covers.items() if cover == user]
        notes = [f"You cover for {blocks.mentions(absent)}"] if absent else []
        if user in covers:
            notes.append(f"{blocks.mention(covers[user])} covers for you, until `/sayso back`")
        return [context(*notes)] if notes else []


def _section(title: str, content: list[Block], empty: str = "") -> list[Block]:
    return [{"type": "header", "text": blocks.plain(title, 150)}, *(content or [context(empty)])]
