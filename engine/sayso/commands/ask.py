"""Questions that are asked from outside. Each is a run, so it has all that a run's questions do."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field, model_validator

from sayso.approvals.questions import Questions
from sayso.base.errors import Invalid, Unavailable
from sayso.base.principals import Channel
from sayso.base.sharing import sharing_plain
from sayso.base.specs import Duration, Mistake, Name, Spec
from sayso.base.values import JsonObject
from sayso.commands.start import Starter
from sayso.delivery.webhooks import Url, Webhooks
from sayso.language.schemas import Schema, conform
from sayso.language.titles import filled_title
from sayso.policies.directory import Directory
from sayso.queries.status import Status
from sayso.queries.waiting import Waiting
from sayso.records.effects import Ask, Callback, Purpose
from sayso.records.questions import Question, verdict
from sayso.records.runs import Caller, Run
from sayso.registry.catalogs import Catalogs
from sayso.store.listings import QuestionFilter
from sayso.store.store import Store

NAME = "question"

_LONGEST_WAIT, _LOOKUP_WAIT = 30, 2
_AS_ASKED = {"action", "summary", "fields", "form", "urgency", "by_model", "expire_after"}


class NewQuestion(Spec):
    question: str = Field(pattern=r"\S")
    placeholders: bool = False
    """Fill each `{{name}}` in the question from the `fields`, also after an edit."""
    summary: str = ""
    options: list[str] | None = Field(None, max_length=100)
    """Approve and Deny, unless it is written. With none, the answer is words or a form."""
    fields: JsonObject = {}
    form: Schema | None = Field(None, alias="schema")
    """With `fields`, it lets approvers edit them. Alone, it is a form to fill in."""
    action: Name | None = None
    """What is done with the `fields` once it is approved. Only then can a grant cover it."""
    policy: Name | None = None
    channel: Channel | None = None
    requested_by: str | None = None
    callback_url: Url | None = None
    expire_after: Duration | None = None
    urgency: Literal["low", "medium", "high"] | None = None
    by_model: bool = False
    """A model wrote it, which the card will say."""

    @model_validator(mode="after")
    def _options_must_differ(self) -> Self:
        labels = [each.strip().casefold() for each in self.options or []]
        if "" in labels or len(set(labels)) < len(labels):
            raise Mistake("must each have their own text.", "options")
        return self

    def as_ask(self, caller: Caller) -> Ask:
        usual = [] if self.form and not self.fields else ["Approve", "Deny"]
        options = usual if self.options is None else self.options
        purpose: Purpose = "approval" if any(map(verdict, options)) else "pause"
        callback = Callback(self.callback_url, caller.key or "") if self.callback_url else None
        return Ask(
            purpose="form" if self.form and not options else purpose,
            text=self.question,
            options=options,
            callback=callback,
            **self.model_dump(include=_AS_ASKED),
        )


@dataclass(frozen=True)
class Asking:
    store: Store
    catalogs: Catalogs
    directory: Directory
    webhooks: Webhooks
    questions: Questions
    status: Status
    waiting: Waiting
    starter: Starter

    async def ask(self, new: NewQuestion, caller: Caller, key: str | None = None) -> Question:
        """With the same `key`, the same caller gets the same question again."""
        wanted = new.as_ask(caller)
        if new.placeholders:
            wanted.text = await sharing_plain(filled_title, new.question, new.fields)
        if wanted.form and wanted.editable:
            limits = self.catalogs.limits
            wanted.fields = await sharing_plain(conform, wanted.fields, wanted.form, limits)
        if new.callback_url:
            await self.webhooks.require_reachable(new.callback_url)
        with suppress(Unavailable):  # Delivery reports what cannot be told now.
            if new.channel and (fault := await self.directory.channel_fault(new.channel)):
                raise Invalid(fault)
        placed = new.model_dump(include={"policy", "channel"}, exclude_none=True)
        source = {"name": NAME, "asks": "input", **placed}
        input: JsonObject = {
            "ask": {name: x for name, x in wanted.to_json().items() if name != "type"}
        }
        if new.placeholders:
            input["template"] = new.question
        run = await self.starter.start(source, input, caller, new.requested_by, key)

        async def looked_up(question: Question) -> bool:
            return not question.summons or question.status != "open"

        # So that the asker hears at once if nobody may approve.
        id = (await self._question_of(run)).id
        return await self.waiting.until(id, self.questions.get, looked_up, _LOOKUP_WAIT)

    async def _question_of(self, run: Run) -> Question:
        async def has_asked(run: Run) -> bool:
            return run.status != "running"

        run = await self.waiting.until(run.id, self.status.run, has_asked, _LONGEST_WAIT)
        its_own = QuestionFilter(None, root_id=run.id, status=None)
        found = await self.store.open_questions(run.id)
        if found := found or await self.store.listings.questions(its_own, 1):
            return found[0]
        if run.error:
            raise Invalid(run.error)
        raise Unavailable(
            f"{run.id} is stored, but has not asked yet. Send the same request again."
        )
