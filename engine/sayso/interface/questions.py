"""Asking, finding and answering questions."""

from typing import Any, NamedTuple

from sayso.base.errors import TooLate
from sayso.commands import ask
from sayso.interface.parts import Area
from sayso.policies.policy import Level
from sayso.records.questions import Answer, Question
from sayso.records.runs import Caller
from sayso.records.views import QuestionView
from sayso.store.listings import MOST_COUNTED, QuestionFilter

_WITHDRAWN_WITHIN = 10


class Rules(NamedTuple):
    """What governs a question now."""

    policy: Level
    approvers: list[str]
    """As the policy writes them, with everyone that the question has been escalated to."""


class Questions(Area):
    async def ask(self, question: ask.NewQuestion, key: str | None = None) -> Question:
        """With the same `key`, the same caller gets the same question again."""
        self._rights.require("run")
        self._rights.require_covers(ask.NAME)
        question = question.model_copy(update={"policy": self._rights.policy(question.policy)})
        return await self._parts.asking.ask(question, self._caller, key)

    async def answer(self, id: str, **said: Any) -> Question:
        """Takes the fields of `Answer`. Returns once it is durable; raises if it does not count."""
        caller = self._rights.acting_in((await self._answerable(id)).org)
        return await self._parts.answering.answer(Answer(question_id=id, caller=caller, **said))

    async def admit(self, id: str, revision: int | None) -> Rules:
        """Raises unless the caller may answer now, so that nobody fills in a form in vain."""
        caller = self._rights.acting_in((await self._answerable(id)).org)
        approvers = await self._parts.answering.admit(id, caller, revision)
        return Rules(approvers.policy, approvers.names)

    async def comment(self, id: str, text: str, key: str | None = None) -> Question:
        """Say something about an open question, which stays open. Its agent, if any, answers.

        With the same `key`, the same caller's comment is added once.
        """
        return await self._parts.commenting.comment(id, await self._commenter(id), text, key)

    async def admit_comment(self, id: str) -> None:
        """Raises unless the caller may comment now, so that nobody types in vain."""
        await self._parts.commenting.admit(id, await self._commenter(id))

    async def _commenter(self, id: str) -> Caller:
        self._rights.require("run", "answer")
        question = await (self.get(id) if self._rights.key else self._parts.questions.get(id))
        return self._rights.acting_in(question.org)

    async def answered_with(self, key: str | None) -> Question | None:
        """The question that the caller has answered under this idempotency key."""
        id = await self._parts.answering.answered_with(self._caller, key)
        return await self._parts.questions.get(id) if id else None

    async def withdraw(self, id: str) -> Question:
        """For a question that was asked from outside."""
        if (question := await self._own(id)).status == "open":
            await self._parts.cancelling.cancel(
                question.run_id, self._rights.acting_in(question.org)
            )
        if (closed := await self.wait(id, _WITHDRAWN_WITHIN)).status in ("settled", "expired"):
            raise TooLate(f"The question is already {closed.status}.")
        return closed

    async def report(self, id: str, ok: bool, text: str) -> Question:
        """Say how the approved work of an outside question ended, on its card and in the audit."""
        caller = self._rights.acting_in((await self._own(id)).org)
        return await self._parts.answering.report(id, caller, ok, text)

    async def get(self, id: str) -> Question:
        return await self._rights.readable_question(await self._parts.questions.get(id))

    async def wait(self, id: str, timeout: float | None = None) -> Question:
        """Until it has closed. After `timeout` seconds, it comes as it stands."""

        async def closed(question: Question) -> bool:
            return question.status != "open"

        await self.get(id)
        return await self._parts.waiting.until(id, self._parts.questions.get, closed, timeout)

    async def rules(self, question: Question) -> Rules:
        question = await self._rights.readable_question(question)
        approvers = await self._parts.questions.approvers(question)
        return Rules(approvers.policy, approvers.names)

    async def view(self, question: Question) -> QuestionView:
        return QuestionView.of(question, approvers=(await self.rules(question)).approvers)

    async def newest(
        self, wanted: QuestionFilter, limit: int, after: str | None = None
    ) -> list[Question]:
        """`after` is the id of the last question of the page before."""
        wanted = await self._rights.narrow(wanted)
        return await self._parts.store.listings.questions(wanted, limit, after)

    async def count(self, wanted: QuestionFilter, most: int | None = MOST_COUNTED) -> int:
        return await self._parts.store.listings.count(await self._rights.narrow(wanted), most)

    async def pending(self) -> tuple[list[Question], bool]:
        """What waits on the caller's answer, the most urgent first, and whether that is all."""
        return await self._rights.pending()

    async def _answerable(self, id: str) -> Question:
        """A person goes straight to the policy, which says why they are refused and records it."""
        self._rights.require("answer")
        return await (self.get(id) if self._rights.key else self._parts.questions.get(id))

    async def _own(self, id: str) -> Question:
        question = await self.get(id)
        run = await self._parts.status.run(question.run_id)
        if run.kind != "question":
            raise TooLate(
                f"This question belongs to a {run.kind}. To stop it: DELETE /runs/{run.root_id}"
            )
        self._rights.require_asked(run)
        return question
