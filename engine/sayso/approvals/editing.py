"""What an edit does: it changes the fields, voids every vote, and has the gate judged again."""

from dataclasses import dataclass

from sayso.approvals import lifecycle
from sayso.approvals.gates import Gates
from sayso.base.errors import Invalid, TooLate
from sayso.base.masking import unmasked
from sayso.base.sizes import LIMITS
from sayso.base.values import JsonObject, with_changes
from sayso.kinds.transition import STARTED_SEQ
from sayso.language.schemas import conform
from sayso.language.titles import filled_title
from sayso.records.effects import CallAction, Person
from sayso.records.events import QuestionEdited
from sayso.records.questions import Answer, Edit, Question
from sayso.registry.catalogs import Catalogs
from sayso.store.change import Change
from sayso.store.store import Store


@dataclass(frozen=True)
class Editing:
    store: Store
    catalogs: Catalogs
    change: Change
    now: float

    async def apply(self, question: Question, answer: Answer, by: Person) -> None:
        LIMITS.set(self.catalogs.limits)
        shown, ask = question.shown.fields, question.ask
        # A masked value that comes back as it was shown is no change.
        given = {
            key: unmasked(value, shown.get(key), ask.fields.get(key))
            for key, value in (answer.data or {}).items()
            if value != shown.get(key)
        }
        fields = with_changes(ask.fields, given)
        if ask.purpose == "gate":
            await self._revise_call(question, fields)
        else:
            await self._revise_outside_question(question, fields)
        fields = question.ask.fields
        changed = [key for key in ask.fields | fields if fields.get(key) != ask.fields.get(key)]
        if changed:
            after, before = ({key: x.get(key) for key in changed} for x in (fields, ask.fields))
            question.edits.append(Edit(by=by, changes=after, before=before, at=self.now))
            question.votes, question.edited_in = [], question.revision + 1
            question.passed = []
            question.forget_lookups()
            self.change.record(
                QuestionEdited(at=self.now, question=question, by=answer.caller, before=shown)
            )
        elif not answer.option and answer.approved is None:
            raise Invalid("Nothing was changed.")

    async def _revise_outside_question(self, question: Question, fields: JsonObject) -> None:
        fields = conform(fields, question.ask.form or {}, self.catalogs.limits)
        question.ask = question.ask.replace(fields=fields)
        (started,) = await self.store.entries(question.run_id, [STARTED_SEQ])
        if template := started.data["input"].get("template"):
            try:
                question.ask.text = filled_title(template, fields)
            except Invalid:  # It names a value that the edit has removed.
                question.ask.text = template

    async def _revise_call(self, question: Question, fields: JsonObject) -> None:
        loaded = await self.store.load(question.run_id)
        if loaded is None or not isinstance(call := loaded.request_behind(question.id), CallAction):
            raise TooLate("This question has just closed, so nothing was changed.")
        config = await self.catalogs.for_run(question.org, question.version)
        gates = Gates.of(config, call.action)
        if (fields := gates.pinned.accept(fields, config.limits)) == question.ask.fields:
            return
        question.ask = question.ask.replace(fields=fields, text=gates.title(fields))
        required = gates.required(call.replace(arguments=fields))
        # An edit never removes the need for an approval, even if the gate would now let it pass.
        others = [each for each in required if each != call.approval]
        if others and question.policy not in required:
            question.move_to(others[0], self.now)
            lifecycle.present(self.change, config, loaded.run, question, self.now)
            self.change.refresh(question.root_id, self.now)
