"""Questions and runs with all that a message about them needs."""

from dataclasses import dataclass

from sayso.approvals.questions import Questions
from sayso.policies.policy import Policy
from sayso.queries.status import Report, Situation, Status
from sayso.records.notices import Notice
from sayso.records.questions import Question
from sayso.records.runs import Run
from sayso.store.store import Store


@dataclass(frozen=True)
class QuestionSummary:
    question: Question
    policy: Policy
    approvers: list[str]
    """As the policy names them at the question's stage."""
    posted: list[Notice]
    """Its cards, oldest first."""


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


@dataclass(frozen=True)
class Summaries:
    store: Store
    questions: Questions
    status: Status

    async def question(self, question: Question) -> QuestionSummary:
        approvers, posted = await self.questions.approvers(question), await self.posted(question.id)
        return QuestionSummary(question, approvers.policy, list(approvers.names), posted)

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
        )

    async def posted(self, *subjects: str) -> list[Notice]:
        return [each for each in await self.store.outbox.about(*subjects) if each.receipt]
