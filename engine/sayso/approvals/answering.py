"""The one place where answers are taken. Every route ends here, so the policy cannot be missed."""

from contextlib import suppress

from sayso.approvals import lifecycle
from sayso.approvals.covers import Covers
from sayso.approvals.gates import Gates
from sayso.base.errors import Invalid, NotFound, Refused, TooLate, Unavailable
from sayso.base.masking import unmasked
from sayso.base.values import JsonObject, fingerprint, with_changes
from sayso.interface.services import Services
from sayso.language.schemas import conform
from sayso.policies import voting
from sayso.policies.approvers import Approvers
from sayso.policies.deadlines import Deadlines
from sayso.records.effects import Person
from sayso.records.questions import Answer, Edit, Question
from sayso.records.runs import Caller
from sayso.store.change import Change, Conflict
from sayso.store.listings import QuestionFilter

_SEARCHED, _PAGE = 5_000, 500


class Answering:
    def __init__(self, services: Services) -> None:
        self._services, self._store = services, services.store

    async def question(self, question_id: str, org: str | None = None) -> Question:
        question = await self._store.question(question_id)
        if question is None or org not in (None, question.org):
            raise NotFound(f"There is no question {question_id!r}.")
        return question

    async def electorate(self, question: Question) -> Approvers:
        services = self._services
        policy = await services.library.policy(question.policy, question.version)
        channel = await services.library.named_channel(policy, question)
        operators, covers = services.settings.operators, Covers(services).current()
        return Approvers(question, policy, operators, services.directory, channel, covers)

    async def awaiting(self, who: str) -> tuple[list[Question], bool]:
        """The open questions that this person may answer, and whether all were looked at."""
        found, allowed = [], dict[object, bool | None]()
        for skip in range(0, _SEARCHED, _PAGE):
            page = await self._store.listings.most_urgent(QuestionFilter(None), _PAGE, skip)
            for each in page:
                alike = (each.policy, each.version, each.stage, *each.chain, *each.requesters)
                if alike not in allowed:
                    allowed[alike] = None
                    with suppress(Unavailable):  # One failed lookup must not hide the others.
                        allowed[alike] = await (await self.electorate(each)).may_answer(who)
                if allowed[alike] and all(vote.by.id != who for vote in each.votes):
                    found.append(each)
            if len(page) < _PAGE or len(found) >= _PAGE:
                return found, len(page) < _PAGE and None not in allowed.values()
        return found, False

    async def admit(
        self, question: Question, caller: Caller, revision: int | None = None
    ) -> tuple[Person, str]:
        """The caller and their seat, if they may answer now. A refusal goes into the audit."""
        electorate, now = await self.electorate(question), self._services.clock.now()
        change = Change()
        # The deadline decides, not whether a sweep or the click came first.
        if question.status == "open" and Deadlines(question, electorate.policy).expired(now):
            lifecycle.expire(self._services, change, question, now)
        try:
            voting.require_open(question, caller.who, revision)
            return await electorate.seat(caller.who)
        except (Refused, TooLate, Unavailable) as refusal:
            change.audit(question.audit("refused", now, caller, why=str(refusal)))
            try:
                await self._store.commit(change)
            except Conflict:
                return await self.admit(await self.question(question.id), caller, revision)
            raise

    async def answer(self, answer: Answer) -> Question:
        """Returns once the answer is durable. Raises, saying why, if it does not count."""
        secrets = self._services.secrets.of(answer.caller.org)
        said = {"text": answer.text, "data": answer.data}
        answer = answer.model_copy(
            update=await secrets.admit(said, "The answer", self._services.limits)
        )
        given = fingerprint(answer.model_dump(exclude={"caller"})) if answer.key else None
        while True:
            if earlier := await self.answered_with(answer.caller, answer.key):
                if earlier["given"] != given:
                    raise TooLate("That idempotency key was used for a different answer.")
                return await self.question(earlier["question"])
            question, change = await self.question(answer.question_id, answer.caller.org), Change()
            await self._take(answer, question, change)
            if answer.key:
                change.claim(
                    _scope(answer.caller),
                    answer.key,
                    question.root_id,
                    {"question": question.id, "given": given},
                )
            try:
                await self._store.commit(change)
            except Conflict:
                continue
            return question

    async def report(self, question_id: str, caller: Caller, ok: bool, text: str) -> Question:
        """Put how the approved work ended onto the card, and into the audit."""
        services = self._services
        text = await services.secrets.of(caller.org).admit(text, "The report", services.limits)
        note = lifecycle.outcome_note(ok, text)
        while (question := await self.question(question_id, caller.org)).note != note:
            if question.decision is None or question.decision.declined:
                raise TooLate("This question was not approved, so there is no work to report on.")
            change, now = Change(), services.clock.now()
            lifecycle.report(change, question, ok, text, now)
            change.audit(question.audit("reported", now, caller, ok=ok, text=note))
            with suppress(Conflict):
                await self._store.commit(change)
        return question

    async def answered_with(self, caller: Caller, key: str | None) -> JsonObject | None:
        """The `question` that this caller has answered under this key, and what was `given`."""
        return (await self._store.marks(_scope(caller), key)).get(key) if key else None

    async def _take(self, answer: Answer, question: Question, change: Change) -> None:
        voter = await self.admit(question, answer.caller, answer.revision)
        now, chooses = self._services.clock.now(), answer.option or answer.approved is not None
        editing = question.ask.editable and answer.data is not None
        if editing and await self._edit(answer, question, voter[0], change) and chooses:
            # The edit may have moved the question to a policy that does not list the editor.
            voter = await (await self.electorate(question)).seat(answer.caller.who)
        electorate = await self.electorate(question)
        policy = electorate.policy
        if chooses or not editing:
            question.votes = await electorate.valid_votes()
            vote = voting.read_vote(question, answer, policy, voter, now)
            data = voting.read_data(question, answer, self._services.limits)
            voting.cast(question, vote, data, policy)
            cast = vote.model_dump(include={"option", "approved", "text"}, exclude_none=True)
            cast |= {"on_behalf_of": vote.seat} if vote.seat != vote.by.id else {}
            change.audit(question.audit("voted", now, answer.caller, name=vote.by.name, **cast))
        if question.decision:
            lifecycle.settle(self._services, change, question, answer.caller, now)
        change.save_question(question, now)

    async def _edit(self, answer: Answer, question: Question, by: Person, change: Change) -> bool:
        """Change the fields, judge the gate again and void every vote. False if nothing changed."""
        before, ask, now = question.shown, question.ask, self._services.clock.now()
        # A masked value that comes back as it was shown is no change.
        given = {
            key: unmasked(value, before.fields.get(key), ask.fields.get(key))
            for key, value in (answer.data or {}).items()
            if value != before.fields.get(key)
        }
        fields, text, policy = await self._revise(question, with_changes(ask.fields, given))
        if fields == ask.fields:
            if answer.option or answer.approved is not None:
                return False
            raise Invalid("Nothing was changed.")
        changes = {
            key: fields.get(key)
            for key in ask.fields | fields
            if fields.get(key) != ask.fields.get(key)
        }
        question.ask = ask.model_copy(update={"fields": fields, "text": text})
        were = {key: ask.fields.get(key) for key in changes}
        question.edits.append(Edit(by=by, changes=changes, before=were, at=now))
        question.votes, question.edited_in = [], question.revision + 1
        if policy != question.policy:
            question.move_to(policy, now)
            change.refresh(question.root_id, now)
            rules = (await self.electorate(question)).policy
            run = await self._store.run(question.run_id)
            assert run
            await lifecycle.present(self._services, change, run, question, rules, now)
        after = question.shown
        versions = {"before": before.fields, "after": after.fields, "text": after.text}
        change.audit(question.audit("edited", now, answer.caller, name=by.name, **versions))
        return True

    async def _revise(self, question: Question, fields: JsonObject) -> tuple[JsonObject, str, str]:
        ask, services = question.ask, self._services
        if ask.action is None:
            return conform(fields, ask.form or {}, services.limits), ask.text, question.policy
        gates = await Gates.of(services, question.org, question.version, ask.action)
        fields = gates.pinned.accept(fields, services.limits)
        # An edit never removes the need for an approval, even if the gate would now let it pass.
        wanted = gates.policies(fields) or [question.policy]
        return (
            fields,
            gates.title(fields),
            question.policy if question.policy in wanted else wanted[0],
        )


def _scope(caller: Caller) -> str:
    return f"answers:{caller.org}:{caller.key or caller.who}"
