"""The App Home tab: what waits on me, my runs, and for operators what is in trouble."""

from dataclasses import dataclass, replace

from sayso.errors import Refused, Unavailable
from sayso.runs import Caller, Run
from sayso.store.listings import QuestionFilter, RunFilter
from sayso.values import JsonObject
from sayso_bot.slack import blocks
from sayso_bot.slack.blocks import Block, context, rich
from sayso_bot.slack.overviews import Overviews
from sayso_bot.slack.pending import pending
from sayso_bot.slack.replies import Replies

# Slack takes 100 blocks and 250 kB.
_CARD_BLOCKS, _CARD_ROOM, _LISTED = 60, 40_000, 8


@dataclass(frozen=True)
class Home:
    overviews: Overviews
    replies: Replies

    async def on_opened(self, event: JsonObject) -> None:
        if event.get("tab") == "home":
            await self.publish(event["user"], [])

    async def publish(self, user: str, again: list[str]) -> None:
        try:
            content = await self._content(user, again)
        except (Refused, Unavailable) as error:
            content = blocks.just_text(str(error)).blocks
        view = {"type": "home", "blocks": content}
        await self.replies.quietly(self.replies.client.views_publish(user_id=user, view=view))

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
