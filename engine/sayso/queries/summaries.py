"""Questions and runs with all that a message about them needs."""

from dataclasses import dataclass

from sayso.approvals.questions import Questions
from sayso.policies.levels import asked_of
from sayso.policies.policy import Level
from sayso.queries.status import Report, Situation, Status
from sayso.records.notices import Notice
from sayso.records.questions import Question
from sayso.records.runs import Run
from sayso.store import folds
from sayso.store.store import Store


@dataclass(frozen=True)
class QuestionSummary:
    question: Question
    policy: Level
    approvers: list[str]
    """As the policy names them at the question's stage."""
    posted: list[Notice]
    """Its cards, oldest first."""


@dataclass(frozen=True)
class FoldSummary:
    questions: list[Question]
    samples: list[QuestionSummary]
    """An open question for each set of people that they wait for."""
    replaced: bool = False


@dataclass(frozen=True)
class RunSummary:
    run: Run
    situation: Situation
    gist: str
    gist_is_public: bool
    """Its channel has been shown its input."""
    report: Report
    most_urgent: QuestionSummary | None
    posted: list[Notice]
    """Its status messages, oldest first."""
    retried_as: str | None


@dataclass(frozen=True)
class Summaries:
    store: Store
    questions: Questions
    status: Status

    async def question(self, question: Question) -> QuestionSummary:
        approvers, posted = await self.questions.approvers(question), await self.posted(question.id)
        return QuestionSummary(question, approvers.policy, list(approvers.names), posted)

    async def fold(self, fold_id: str) -> FoldSummary:
        if await self.store.mark((folds.REPLACED, fold_id)):
            return FoldSummary([], [], replaced=True)
        members = await folds.members(self.store.database, fold_id)
        alike = {asked_of(each): each for each in members if each.status == "open"}
        return FoldSummary(members, [await self.question(each) for each in alike.values()])

    async def run(self, run: Run) -> RunSummary:
        status, situation = self.status, await self.status.situation(run)
        return RunSummary(
            run,
            situation,
            await status.gist(run),
            bool(run.origin.caller.channel) or (await status.definition(run)).shows_input,
            await status.report(run),
            await self.question(situation.waiting[0]) if situation.waiting else None,
            await self.posted(run.id),
            await status.retried_as(run),
        )

    async def posted(self, *subjects: str) -> list[Notice]:
        """A card that was folded is where its fold is. An alert only points to its subject."""
        found = [x for x in await self.store.outbox.about(*subjects) if x.type != "alert"]
        if fold_ids := [each.folded_into for each in found if each.folded_into]:
            places = {each.key: each.receipt for each in await self.store.outbox.about(*fold_ids)}
            found = [
                each.replace(receipt=places.get(each.folded_into)) if each.folded_into else each
                for each in found
            ]
        return [each for each in found if each.receipt]
