"""Questions that are asked from outside. Each is a run, so it has all that a run's questions do."""

from contextlib import suppress
from typing import Literal, Self

from pydantic import Field, model_validator

from sayso.base.errors import Invalid, Unavailable
from sayso.base.principals import Channel
from sayso.base.specs import Duration, Mistake, Name, Spec
from sayso.base.values import JsonObject
from sayso.delivery.webhooks import Url
from sayso.interface.engine import Engine
from sayso.language.schemas import Schema, conform
from sayso.records.effects import Ask, Callback
from sayso.records.questions import Question, verdict
from sayso.records.runs import Caller
from sayso.store.listings import QuestionFilter

NAME = "question"

_LONGEST_WAIT, _LOOKUP_WAIT = 30, 2


class NewQuestion(Spec):
    question: str = Field(pattern=r"\S")
    summary: str = ""
    options: list[str] | None = Field(None, max_length=100)
    """Approve and Deny, unless it is written. With none, the answer is words or a form."""
    fields: JsonObject = {}
    form: Schema | None = Field(None, alias="schema")
    """With `fields`, it lets approvers edit them. Alone, it is a form to fill in."""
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
        purpose = "approval" if any(map(verdict, options)) else "pause"
        callback = self.callback_url and Callback(url=self.callback_url, key=caller.key or "")
        return Ask.model_validate(
            self.model_dump(include={"summary", "fields", "form", "urgency", "by_model"})
            | {"text": self.question, "options": options, "expire_after": self.expire_after}
            | {"purpose": "form" if self.form and not options else purpose, "callback": callback}
        )


async def ask(
    engine: Engine, inquiry: NewQuestion, caller: Caller, key: str | None = None
) -> Question:
    """With the same `key`, the same caller gets the same question again."""
    wanted, services = inquiry.as_ask(caller), engine.services
    if wanted.form and wanted.editable:
        wanted.fields = conform(wanted.fields, wanted.form, services.limits)
    if inquiry.callback_url:
        await engine.webhooks.require_reachable(inquiry.callback_url)
    with suppress(Unavailable):  # Delivery reports what cannot be told now.
        if inquiry.channel and (fault := await services.directory.channel_fault(inquiry.channel)):
            raise Invalid(fault)
    placed = inquiry.model_dump(include={"policy", "channel"}, exclude_none=True)
    source = {"name": NAME, "asks": "input", **placed}
    input = {"ask": wanted.model_dump(exclude_defaults=True)}
    run = await engine.starter.start(source, input, caller, inquiry.requested_by, key)

    async def look() -> Question | None:
        its_own = QuestionFilter(None, root_id=run.id, status=None)
        ended = (await engine.run(run.id, None)).error
        if not (found := await engine.store.listings.questions(its_own, 1)) and ended:
            raise Invalid(ended)
        return found[0] if found else None

    if (question := await engine.watch.until(run.id, look, _LONGEST_WAIT)) is None:
        raise Unavailable(
            f"{run.id} is stored, but has not asked yet. Send the same request again."
        )

    async def looked_up() -> Question | None:
        latest = await engine.desk.question(question.id)
        return None if latest.summons and latest.status == "open" else latest

    # So that the asker hears at once if nobody may approve.
    return await engine.watch.until(question.id, looked_up, _LOOKUP_WAIT) or question
