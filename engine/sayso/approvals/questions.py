"""Stored questions, and who may answer each of them now."""

from dataclasses import dataclass

from sayso.approvals.covers import Covers
from sayso.base.errors import NotFound
from sayso.policies import levels
from sayso.policies.approvers import Approvers
from sayso.policies.directory import Directory
from sayso.records.questions import Question
from sayso.registry.catalogs import Catalogs
from sayso.store.store import Store


@dataclass(frozen=True)
class Questions:
    store: Store
    catalogs: Catalogs
    directory: Directory
    covers: Covers

    async def get(self, question_id: str, org: str | None = None) -> Question:
        question = await self.store.question(question_id)
        if question is None or org not in (None, question.org):
            raise NotFound(f"There is no question {question_id!r}.")
        return question

    async def approvers(self, question: Question) -> Approvers:
        config = await self.catalogs.for_run(question.org, question.version)
        level = levels.current(config.settings.policy(question.policy), question)
        channel, operators = config.named_channel(level, question.chain), config.settings.operators
        return Approvers(question, level, operators, self.directory, channel, self.covers.current())
