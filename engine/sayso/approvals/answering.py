"""The one place where answers are taken. Every route ends here, so the policy cannot be missed."""

from dataclasses import dataclass
from functools import partial

from sayso.approvals import lifecycle
from sayso.approvals.editing import Editing
from sayso.approvals.grants import Grants
from sayso.approvals.questions import Questions
from sayso.approvals.routing import Routing
from sayso.base.clock import Clock
from sayso.base.errors import Invalid, Refused, SaysoError, TooLate, Unavailable
from sayso.base.lockstep import next_section
from sayso.base.values import fingerprint
from sayso.policies import voting
from sayso.policies.approvers import Approvers
from sayso.policies.deadlines import Deadlines
from sayso.records.effects import Person
from sayso.records.events import AnswerRefused, VoteCast, WorkReported
from sayso.records.questions import Answer, Question
from sayso.records.runs import Caller
from sayso.registry.catalogs import Catalogs
from sayso.registry.secrets import Secrets
from sayso.store.change import Change
from sayso.store.store import Once, Store


@dataclass(frozen=True)
class Answering:
    store: Store
    catalogs: Catalogs
    secrets: Secrets
    questions: Questions
    routing: Routing
    grants: Grants
    clock: Clock

    async def answer(self, answer: Answer) -> Question:
        """Returns once the answer is durable. Raises, saying why, if it does not count."""
        if answer.text is not None or answer.data is not None:
            said, secrets = {"text": answer.text, "data": answer.data}, self.secrets
            limits = self.catalogs.limits
            answer = answer.replace(
                **await secrets.of(answer.caller.org).admit(said, "The answer", limits)
            )
        taken = await self.store.transact(partial(self._take, answer), self._once(answer))
        if isinstance(taken, SaysoError):
            raise taken
        return taken

    async def admit(self, question_id: str, caller: Caller, revision: int | None) -> Approvers:
        """Raises unless the caller may answer now, so that nobody fills in a form in vain."""

        async def decide(change: Change) -> Approvers | SaysoError:
            question = await self.questions.get(question_id, caller.org)
            approvers = await self._current(question, change)
            voter = await self._seat(approvers, caller, revision, change)
            return voter if isinstance(voter, SaysoError) else approvers

        if isinstance(admitted := await self.store.transact(decide), SaysoError):
            raise admitted
        return admitted

    async def answered_with(self, caller: Caller, key: str | None) -> str | None:
        """The question that this caller has answered under this key."""
        used = await self.store.mark((_scope(caller), key)) if key else None
        return used["value"]["question"] if used else None

    async def report(self, question_id: str, caller: Caller, ok: bool, text: str) -> Question:
        """Put how the approved work ended onto the card, and into the audit."""
        text = await self.secrets.of(caller.org).admit(text, "The report", self.catalogs.limits)
        note = lifecycle.outcome_note(ok, text)

        async def decide(change: Change) -> Question:
            question, now = await self.questions.get(question_id, caller.org), self.clock.now()
            if question.decision is None or question.decision.declined:
                raise TooLate("This question was not approved, so there is no work to report on.")
            if question.note != note:
                lifecycle.report(change, question, ok, text, now)
                change.record(WorkReported(at=now, question=question, by=caller, ok=ok, text=note))
            return question

        return await self.store.transact(decide)

    def _once(self, answer: Answer) -> Once[Question | SaysoError] | None:
        if not answer.key:
            return None
        # A key that 0.1.0 stored has a fingerprint without `allow`, and must still match.
        left_out = ("caller", "allow") if answer.allow is None else ("caller",)
        given = fingerprint({k: v for k, v in answer.as_dict().items() if k not in left_out})

        def remember(taken: Question | SaysoError) -> tuple[str, object] | None:
            if isinstance(taken, SaysoError):
                return None
            return taken.root_id, {"question": taken.id, "given": given}

        return Once(
            _scope(answer.caller),
            answer.key,
            remember,
            recall=lambda kept: self.questions.get(kept["question"]),
            matches=lambda kept: kept["given"] == given,
            what="answer",
        )

    async def _take(self, answer: Answer, change: Change) -> Question | SaysoError:
        question = await self.questions.get(answer.question_id, answer.caller.org)
        approvers = await self._current(question, change)
        voter = await self._seat(approvers, answer.caller, answer.revision, change)
        if isinstance(voter, SaysoError):
            return voter
        await next_section()
        now, chooses = self.clock.now(), answer.option or answer.approved is not None
        if editing := question.ask.editable and answer.data is not None:
            await Editing(self.store, self.catalogs, change, now).apply(question, answer, voter[0])
            approvers = await self.routing.route(await self.questions.approvers(question), change)
            if chooses:  # Another policy, level or lookup may not list the editor.
                await self.routing.look_up(approvers, change, {})
                voter = await approvers.seat(answer.caller.who)
            if approvers.policy.lookups:
                lifecycle.summon_approvers(question, approvers.policy)
                lifecycle.schedule(question, approvers.policy, now)
        if chooses or not editing:
            question.votes = await approvers.valid_votes()
            vote = voting.read_vote(question, answer, approvers.policy, voter, now)
            if answer.allow is not None:
                vote.allow = await self.grants.read_terms(approvers, vote, answer.allow)
            data = voting.read_data(question, answer, self.catalogs.limits)
            voting.cast(question, vote, data, approvers.policy)
            change.record(VoteCast(at=now, question=question, by=answer.caller, vote=vote))
        elif answer.allow is not None:
            raise Invalid("Only an approval can allow further calls.")
        if question.decision:
            await self.grants.give(change, question, answer.caller, now)
            lifecycle.settle(change, question, answer.caller, now)
        else:
            await self.routing.route(approvers, change)
            # No transition follows, and only a new revision has the vote or the edit indexed.
            change.interrupt_run(question.run_id)
        change.save_question(question, now)
        return question

    async def _current(self, question: Question, change: Change) -> Approvers:
        """Deadlines and the policy decide, not whether a sweep or the click came first."""
        approvers, now = await self.questions.approvers(question), self.clock.now()
        if question.status == "open" and Deadlines(question, approvers.policy).expired(now):
            lifecycle.expire(change, question, now)
        if (routed := await self.routing.route(approvers, change)) is not approvers:
            change.save_question(question, now)
        return routed

    async def _seat(
        self, approvers: Approvers, caller: Caller, revision: int | None, change: Change
    ) -> tuple[Person, str] | SaysoError:
        """The caller and their seat. A refusal is returned, so that its record is committed."""
        question = approvers.question
        try:
            voting.require_open(question, caller.who, revision)
            return await approvers.seat(caller.who)
        except (Refused, TooLate, Unavailable) as refusal:
            now = self.clock.now()
            change.record(AnswerRefused(at=now, question=question, by=caller, why=str(refusal)))
            return refusal


def _scope(caller: Caller) -> str:
    return f"answers:{caller.org}:{caller.key_or_user}"
