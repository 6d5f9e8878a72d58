"""How runs and questions stand: `/sayso status`, the digest, and the lines of Home."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from sayso.base.clock import format_duration
from sayso.base.errors import Unavailable
from sayso.base.principals import CHANNEL, worth_naming
from sayso.base.values import shorten
from sayso.interface.views import (
    MOST_COUNTED,
    Overview,
    QuestionSummary,
    RunSummary,
    Some,
)
from sayso.records.views import StepView
from sayso_bot.slack.views import blocks, cards, run_messages
from sayso_bot.slack.views.blocks import Block, Cutter, Message, bold, code, context, line, rich
from sayso_bot.slack.views.presenter import Presenter
from sayso_bot.slack.views.questions import icon


@dataclass(frozen=True)
class _Listed:
    """Some of a kind, and a count of the rest."""

    shown: list[list[Block]]
    total: int
    what: str
    hint: str = ""

    def blocks(self, cutter: Cutter) -> list[Block]:
        shown = cutter.some(self.shown)
        unseen = self.total - len(shown)
        more = f"{unseen:,}{'+' * (self.total >= MOST_COUNTED)}"
        rest = [context(f"…and {more} more {self.what}", self.hint)] if unseen > 0 else []
        return [*(block for each in shown for block in each), *rest]


@dataclass(frozen=True)
class Overviews:
    presenter: Presenter
    shown_in: str | None = None
    """The channel whose members will all see it, if it is not for one person alone."""

    async def status(self, found: Overview, *, everywhere: bool) -> Message:
        """It names people without notifying them."""
        trouble = found.trouble
        counts = {
            "🅿️ {} parked": trouble.parked,
            "⚠️ {} retrying": len(trouble.retrying),
            "🔴 {} stale": found.stale,
            "🟠 {} waiting": found.waiting.total - found.stale,
            "🔵 {} running": found.running.total,
        }
        summary = "   ".join(text.format(_count(n)) for text, n in counts.items() if n > 0)
        summary = summary or "Nothing is running or waiting" + ("." if everywhere else " here.")
        waiting = await self.question_lines(found.waiting.first)
        groups = [
            self._listed(trouble.held_up, "held up"),
            self._listed(trouble.failed, "failed in the last day"),
            _Listed(waiting, found.waiting.total, "waiting", "`/sayso pending` shows yours"),
            self._listed(found.running, "running"),
            self._listed(found.chatting, "finished conversations"),
            self._listed(found.ended, "ended"),
        ]

        def build(cutter: Cutter) -> list[Block]:
            return [rich(line(bold(summary))), *(x for each in groups for x in each.blocks(cutter))]

        return Message(summary, blocks.fit(build))

    def _listed(self, runs: Some[RunSummary], what: str) -> _Listed:
        return _Listed([[rich(self.run_line(each))] for each in runs.first], runs.total, what)

    async def digest(self, stale: Some[QuestionSummary]) -> Message | None:
        count = stale.total
        summary = f"Daily digest: {_count(count)} stale question{'s' * (count != 1)}"
        lines = [part for each in await self.question_lines(stale.first) for part in each]
        return Message(summary, [rich(line(bold(summary))), *lines]) if count else None

    async def question_lines(self, questions: list[QuestionSummary]) -> list[list[Block]]:
        return await asyncio.gather(*map(self._question_line, questions))

    async def _question_line(self, summary: QuestionSummary) -> list[Block]:
        card, directory = await self.presenter.card(summary), self.presenter.directory
        question, url = summary.question, self.presenter.link(summary.posted)
        people = worth_naming(card.approvers)
        names = [
            await directory.label(who) if who != CHANNEL else "the channel" for who in people[:3]
        ]
        text = shorten(" ".join(question.shown.text.split()), 100)
        text = "A question that was asked in private" if await self._is_private(card) else text
        age = format_duration(self.presenter.clock.now() - question.asked_at)
        several = f"{card.lacking} of " if card.lacking > 1 else ""
        more = f"{card.lacking} more of " if question.votes else several
        small_print = context(
            f"`{question.chain[0]}`",
            question.root_id,
            f"<{url}|Open the card>" if url else "",
            words=f"waiting {age} for {more}{shorten(', '.join(names), 120)}",
        )
        return [rich(line(f"{icon(question)} {text}")), small_print]

    async def _is_private(self, card: cards.Card) -> bool:
        """Whether its card was kept from the channel that is about to read of it."""
        if self.shown_in is None or card.policy.direct:
            return self.shown_in is not None
        directory = self.presenter.directory
        with suppress(Unavailable):
            if place := await directory.channel_id(card.question.channel or ""):
                if place == self.shown_in:
                    return False
                return bool((await directory.channel(place)).get("is_private", True))
        return True

    def run_line(self, summary: RunSummary) -> Block:
        run, now = summary.run, self.presenter.clock.now()
        icon, words = run_messages.headline(summary.situation.phase)
        ago = format_duration(now - (run.ended_at or run.created_at))
        url = self.presenter.link(summary.posted)
        named = blocks.link(url, run.id) if url else run.id
        timing = f"{ago} ago" if run.finished else f"started {ago} ago"
        if until := summary.situation.delay.until:
            timing = f"waits another {format_duration(until - now)}"
        gist = shorten(self._gist(summary), 80)
        about: list[blocks.Span] = [" ", code(gist)] if gist else []
        return line(f"{icon} ", bold(run.name), *about, f" {words} · {timing} · ", named)

    def _gist(self, summary: RunSummary) -> str:
        """What a whole channel sees repeats only what was posted there before."""
        return summary.gist if summary.gist_is_public or not self.shown_in else ""

    async def one_run(
        self, summary: RunSummary, steps: list[StepView], asked: Some[QuestionSummary]
    ) -> Message:
        heading = await self.presenter.status(summary, self._gist(summary))
        waiting = _Listed(await self.question_lines(asked.first[:5]), asked.total, "waiting")

        def build(cutter: Cutter) -> list[Block]:
            lines = [run_messages.step_line(each, cutter) for each in cutter.some(steps)]
            if unseen := len(steps) - len(lines):
                lines.append(line(f"…and {unseen:,} more steps"))
            lines += run_messages.report_lines(summary.run, summary.report, cutter)
            return [
                *heading.blocks,
                *([rich(*lines)] if lines else []),
                *waiting.blocks(cutter),
            ]

        return Message(heading.text, blocks.fit(build))


def _count(number: int) -> str:
    return f"{number:,}+" if number >= MOST_COUNTED else f"{number:,}"
