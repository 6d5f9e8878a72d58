"""Lists for people: the status of runs, what waits on someone, and what they can start."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace

from sayso.base.clock import format_duration
from sayso.base.errors import Unavailable
from sayso.base.principals import CHANNEL, is_channel, worth_naming
from sayso.base.values import shorten
from sayso.language.schemas import fields
from sayso.records.questions import Question
from sayso.records.runs import Caller, Run
from sayso.store.listings import MOST_COUNTED, QuestionFilter, RunFilter
from sayso_bot.slack.views import blocks, cards, run_messages
from sayso_bot.slack.views.blocks import Block, Cutter, Message, bold, code, context, line, rich
from sayso_bot.slack.views.presenter import Presenter

_WAITING_SHOWN, _TROUBLE_SHOWN, _OTHERS_SHOWN = 10, 6, 4
_FAILURE_SHOWN_FOR = 86_400

HELP = {
    "run NAME key=value …": "Start a run. Leave the values out to get a form.",
    "list": "What you can run.",
    "status": "This channel's runs, trouble first. Operators can ask for `status all`.",
    "status RUN": "One run's steps.",
    "pending": "The questions that wait on you, ready to answer.",
    "trace RUN": "What a run thought, called and was told.",
    "cancel RUN": "Stop a run that you started.",
    "away @someone until DATE": "Let someone answer for you. `back` ends it early.",
}


def help_message() -> Message:
    lines = [
        line(code(f"/sayso {usage}"), f"  {what.replace('`', '')}") for usage, what in HELP.items()
    ]
    return Message(
        "How to use /sayso", [rich(line(bold("sayso acts only on a person's say-so.")), *lines)]
    )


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

    async def definitions(self, caller: Caller) -> Message:
        engine = self.presenter.engine
        catalog = engine.catalogs.live(caller.org)
        every = [catalog.definition(name) for name in sorted(catalog.definitions)]
        allowed = [each for each in every if await engine.access.may_start(each, caller)]
        if not allowed:
            return blocks.just_text("There is nothing that you can run yet.")

        def build(cutter: Cutter) -> list[Block]:
            lines = []
            for each in (shown := cutter.some(allowed)):
                inputs = "".join(f" {name}=…" for name in list(fields(each.inputs or {}))[:8])
                lines.append(
                    line(
                        code(f"/sayso run {each.name}{inputs}"),
                        f"  {cutter.text(each.description)}",
                    )
                )
            rest = ", ".join(each.name for each in allowed[len(shown) :])
            return [rich(*lines, *([line(f"Also: {shorten(rest, 2_000)}")] if rest else []))]

        return Message("What you can run", blocks.fit(build))

    async def status(self, channels: list[str] | None) -> Message:
        """The runs of one channel, or of all. It names people without notifying them."""
        listings = self.presenter.engine.store.listings
        asked, runs = QuestionFilter(None, channels), RunFilter(None, channels)
        working = replace(runs, finished=False, waiting=False, parked=False)
        # Parked runs are few. Asked for those of a channel, SQLite would read all that it has.
        parked = await listings.runs(RunFilter(None, parked=True), MOST_COUNTED)
        parked = [each for each in parked if channels is None or each.channel in channels]
        retrying = await listings.retrying(replace(runs, parked=False))
        stale, fresh, running, ended = await asyncio.gather(
            listings.count(replace(asked, stale=True)),
            listings.count(replace(asked, stale=False)),
            listings.count(working),
            listings.count(replace(runs, ended=True)),
        )
        if running < MOST_COUNTED:
            running -= sum(not each.open_questions for each in retrying)
        counts = {
            "🅿️ {} parked": len(parked),
            "⚠️ {} retrying": len(retrying),
            "🔴 {} stale": stale,
            "🟠 {} waiting": fresh,
            "🔵 {} running": running,
        }
        summary = "   ".join(text.format(_count(n)) for text, n in counts.items() if n > 0)
        summary = summary or "Nothing is running or waiting" + (" here." if channels else ".")
        held_up = [*parked, *retrying]
        since = self.presenter.engine.clock.now() - _FAILURE_SHOWN_FOR
        lately_failed = replace(runs, status="failed", ended_since=since)
        failed = await listings.latest_ended(lately_failed, _OTHERS_SHOWN)
        failures = await listings.count(lately_failed)
        chatting = replace(runs, finished=True, ended=False)
        groups = [
            await self._listed(held_up[:_TROUBLE_SHOWN], len(held_up), "held up"),
            await self._listed(failed, failures, "failed in the last day"),
            _Listed(
                await self.question_lines(await listings.most_urgent(asked, _WAITING_SHOWN)),
                stale + fresh,
                "waiting",
                "`/sayso pending` shows yours",
            ),
            await self._listed(
                _without(await listings.runs(working, _OTHERS_SHOWN + len(retrying)), retrying),
                running,
                "running",
            ),
            await self._listed(
                await listings.runs(chatting, _OTHERS_SHOWN),
                await listings.count(chatting),
                "finished conversations",
            ),
            await self._listed(
                _without(await listings.latest_ended(runs, _OTHERS_SHOWN * 2), failed),
                ended - len(failed) if ended < MOST_COUNTED else ended,
                "ended",
            ),
        ]

        def build(cutter: Cutter) -> list[Block]:
            return [rich(line(bold(summary))), *(x for each in groups for x in each.blocks(cutter))]

        return Message(summary, blocks.fit(build))

    async def _listed(self, runs: list[Run], total: int, what: str) -> _Listed:
        lines = await self.run_lines(runs)
        return _Listed([[rich(each)] for each in lines], total, what)

    async def digest(self, address: str) -> Message | None:
        """What is stale, of that which this channel or person may see. None if nothing is."""
        engine, directory = self.presenter.engine, self.presenter.directory
        place = (await directory.channel_id(address) or address) if is_channel(address) else None
        channels = await directory.addresses(place) if place else None
        if channels or await engine.access.is_operator(Caller(who=address, route="digest")):
            wanted = QuestionFilter(None, channels, stale=True)
            count = await engine.store.listings.count(wanted)
            stale = await engine.store.listings.most_urgent(wanted, _WAITING_SHOWN)
        else:
            stale = [each for each in (await engine.access.awaiting(address))[0] if each.stale]
            count = len(stale)
        summary = f"Daily digest: {_count(count)} stale question{'s' * (count != 1)}"
        listed = await replace(self, shown_in=place).question_lines(stale[:_WAITING_SHOWN])
        lines = [part for each in listed for part in each]
        return Message(summary, [rich(line(bold(summary))), *lines]) if count else None

    async def question_lines(self, questions: list[Question]) -> list[list[Block]]:
        links = await self.presenter.links([each.id for each in questions])
        return await asyncio.gather(
            *(self._question_line(each, links.get(each.id)) for each in questions)
        )

    async def _question_line(self, question: Question, url: str | None) -> list[Block]:
        card, directory = await self.presenter.card(question), self.presenter.directory
        people = worth_naming(card.approvers)
        names = [
            await directory.label(who) if who != CHANNEL else "the channel" for who in people[:3]
        ]
        text = shorten(" ".join(question.shown.text.split()), 100)
        text = "A question that was asked in private" if await self._is_private(card) else text
        age = format_duration(self.presenter.engine.clock.now() - question.asked_at)
        several = f"{card.lacking} of " if card.lacking > 1 else ""
        more = f"{card.lacking} more of " if question.votes else several
        small_print = context(
            f"`{question.chain[0]}`",
            question.root_id,
            f"<{url}|Open the card>" if url else "",
            words=f"waiting {age} for {more}{shorten(', '.join(names), 120)}",
        )
        return [rich(line(f"{cards.icon(question)} {text}")), small_print]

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

    async def run_lines(self, runs: list[Run]) -> list[Block]:
        links, now = (
            await self.presenter.links([run.id for run in runs]),
            self.presenter.engine.clock.now(),
        )
        lines = []
        for run in runs:
            found = await self.presenter.engine.status.situation(run)
            icon, words = run_messages.headline(found.phase)
            ago = format_duration(now - (run.ended_at or run.created_at))
            named = blocks.link(links[run.id], run.id) if run.id in links else run.id
            timing = f"{ago} ago" if run.finished else f"started {ago} ago"
            if until := found.delay.until:
                timing = f"waits another {format_duration(until - now)}"
            gist = shorten(await self._gist(run), 80)
            about: list[blocks.Span] = [" ", code(gist)] if gist else []
            lines.append(line(f"{icon} ", bold(run.name), *about, f" {words} · {timing} · ", named))
        return lines

    async def _gist(self, run: Run) -> str:
        """What a whole channel sees repeats only what was posted there before."""
        engine = self.presenter.engine
        posted = run.origin.caller.channel or (await engine.status.definition(run)).shows_input
        return await engine.status.gist(run) if posted or not self.shown_in else ""

    async def one_run(self, run: Run) -> Message:
        engine = self.presenter.engine
        heading = await self.presenter.status(run, await self._gist(run))
        steps, report = await engine.status.outline(run), await engine.status.report(run)
        questions = await engine.open_questions(run)
        waiting = _Listed(await self.question_lines(questions[:5]), len(questions), "waiting")

        def build(cutter: Cutter) -> list[Block]:
            lines = [run_messages.step_line(each, cutter) for each in cutter.some(steps)]
            if unseen := len(steps) - len(lines):
                lines.append(line(f"…and {unseen:,} more steps"))
            lines += run_messages.report_lines(run, report, cutter)
            return [
                *heading.blocks,
                *([rich(*lines)] if lines else []),
                *waiting.blocks(cutter),
            ]

        return Message(heading.text, blocks.fit(build))


def _without(runs: list[Run], shown: list[Run]) -> list[Run]:
    ids = {each.id for each in shown}
    return [each for each in runs if each.id not in ids][:_OTHERS_SHOWN]


def _count(number: int) -> str:
    return f"{number:,}+" if number >= MOST_COUNTED else f"{number:,}"
