"""Runs and questions as a person is shown them, in lists and on cards."""

from contextlib import suppress

from sayso.base.errors import NotFound, Refused
from sayso.interface.parts import Area
from sayso.queries import overview
from sayso.queries.attention import RunLine, in_trouble, run_lines
from sayso.queries.finding import Finder, RunSearch
from sayso.queries.overview import Overview, Pending, Some, Trouble
from sayso.queries.summaries import QuestionSummary, RunSummary
from sayso.queries.timeline import abridged
from sayso.records.notices import Notice
from sayso.records.questions import Question
from sayso.records.runs import Run
from sayso.store import folds
from sayso.store.listings import RunFilter


class Overviews(Area):
    """`here` has the names of the channel that the caller is in, which their route vouches for.

    Without it, an overview is of all runs, and for operators only.
    """

    async def status(self, here: list[str] | None) -> Overview:
        await self._require(here)
        return await self._overviews.of(here)

    async def trouble(self, seconds: float) -> Trouble:
        await self._require(None)
        return await self._overviews.trouble(None, seconds)

    async def stale(self, here: list[str] | None) -> Some[QuestionSummary]:
        await self._require(here)
        return await self._overviews.stale(here)

    async def stale_for_me(self) -> Some[QuestionSummary]:
        self._require_person()
        found, _ = await self._rights.pending()
        stale = [each for each in found if each.stale]
        return await self._overviews.questions(stale, len(stale))

    async def pending(self, again: list[str], limit: int) -> Pending:
        """Those in `again` keep their places, or a click could answer one that has moved up."""
        self._require_person()
        found, complete = await self._rights.pending()
        questions = []
        for id in again:
            with suppress(NotFound):  # Pruned since, or no longer theirs to see.
                question = await self._parts.questions.get(id)
                questions.append(await self._rights.readable_question(question))
        questions += [each for each in found if each.id not in again]
        first = [await self._parts.summaries.question(each) for each in questions[:limit]]
        return Pending(first, [each.id for each in found], complete)

    async def to_review(self, fold_id: str | None) -> list[Question]:
        """What waits on the caller: of a fold's questions, or of all."""
        self._require_person()
        if fold_id is None:
            return (await self._rights.pending())[0]
        who, found = self._caller.who, []
        for each in await folds.members(self._parts.store.database, fold_id):
            awaited = each.status == "open" and all(vote.by.id != who for vote in each.votes)
            if awaited and await (await self._parts.questions.approvers(each)).may_answer(who):
                found.append(each)
        return found

    async def own_runs(self, limit: int) -> tuple[Some[RunSummary], list[RunSummary]]:
        """Those under way and, if they leave room, the latest that have finished."""
        self._require_person()
        return await self._overviews.requested_by(self._caller.who, limit)

    async def run(self, run: Run) -> tuple[RunSummary, Some[QuestionSummary]]:
        """With the questions that it waits on."""
        summary = await self._parts.summaries.run(await self._rights.readable(run))
        waiting = summary.situation.waiting
        return summary, await self._overviews.questions(waiting, len(waiting))

    async def run_in_brief(self, run: Run) -> RunSummary:
        """Quick however large its result is, since that is abridged."""
        run = await self._rights.readable(run)
        return await self._parts.summaries.run(run.replace(result=abridged(run.result)))

    async def question(self, id: str) -> QuestionSummary:
        question = await self._parts.questions.get(id)
        return await self._parts.summaries.question(await self._rights.readable_question(question))

    async def found(
        self, asked: RunSearch, among: RunFilter, limit: int, after: str | None = None
    ) -> list[RunLine]:
        """What `runs.search` finds."""
        runs = await Finder(self._rights, self._parts.clock.now()).runs(asked, among, limit, after)
        return await run_lines(self._parts.status, runs)

    async def in_trouble(self, among: RunFilter, limit: int) -> list[RunLine]:
        """Of the runs that the caller can find."""
        runs = await in_trouble(Finder(self._rights, self._parts.clock.now()), among, limit)
        return await run_lines(self._parts.status, runs)

    async def posted(self, run: Run) -> list[Notice]:
        """Its status messages, under which its threads are."""
        return await self._parts.summaries.posted((await self._rights.readable(run)).id)

    async def offers(self, run: Run) -> list[Notice]:
        """Its latest messages that offered options."""
        run = await self._rights.readable(run)
        said = await self._parts.store.journal(run.id, ["said"], last=50)
        return await self._parts.summaries.posted(*(f"{run.id}:{each.seq}" for each in said))

    async def _require(self, here: list[str] | None) -> None:
        self._require_person()
        is_there = here is not None and self._caller.channel in here
        if not (is_there or await self._parts.access.is_operator(self._caller)):
            raise Refused("Only operators can see all runs. /sayso status shows this channel's.")

    def _require_person(self) -> None:
        if self._rights.key:
            raise Refused("Overviews are for people. A key can list runs and questions.")

    @property
    def _overviews(self) -> overview.Overviews:
        return overview.Overviews(
            self._parts.store.listings, self._parts.summaries, self._parts.clock
        )
