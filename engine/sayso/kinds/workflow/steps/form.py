"""`form`: stop until a person gives some values."""

from typing import Self

from pydantic import AliasChoices, Field, PositiveFloat, model_validator

from sayso.base.specs import ContextKey, Mistake, check_context_key
from sayso.base.values import JsonObject
from sayso.kinds.workflow.steps.base import Done, StepContext, StepType
from sayso.language.schemas import Schema, closed
from sayso.language.templates import TextTemplate
from sayso.records.effects import Ask, Outcome

_ANY_VALUE = {"not": {"type": "null"}}


class Form(StepType):
    title = "Ask for details"
    asks = True

    expected_keys: list[ContextKey] = Field(min_length=1, max_length=90)
    comment: TextTemplate | None = Field(None, validation_alias=AliasChoices("comment", "title"))
    types: Schema | None = Field(None, alias="schema")
    ttl_seconds: PositiveFloat | None = None
    reminder_intervals: list[PositiveFloat] = []

    @model_validator(mode="after")
    def _fields_must_be_fit_for_the_context(self) -> Self:
        for name in self.sets():
            try:
                check_context_key(name)
            except ValueError as error:
                raise Mistake(str(error), "schema", "properties", name) from None
        return self

    @property
    def form(self) -> JsonObject:
        written = self.types or {}
        fields = dict.fromkeys(self.expected_keys, _ANY_VALUE) | written.get("properties", {})
        required = list(dict.fromkeys([*self.expected_keys, *written.get("required", [])]))
        return closed(written | {"properties": fields, "required": required})

    def begin(self, context: StepContext) -> Ask:
        usual = f"Please fill in: {', '.join(self.expected_keys)}"
        return Ask(
            purpose="form",
            text=(self.comment and self.comment.text(context.scope)) or usual,
            form=self.form,
            policy=context.policy,
            expire_after=self.ttl_seconds,
            remind_after=self.reminder_intervals,
            step=context.scope.step,
        )

    def finish(self, outcome: Outcome) -> Done:
        if outcome.status == "expired":
            return Done(Outcome(status="failed", error="The form expired with no answer."))
        if outcome.status != "ok":
            return Done(outcome)
        given = outcome.decisions[-1].data or {}
        # Only declared names reach the context, even if the schema lets others in.
        exports = {name: name for name in self.sets() if name in given}
        return Done(outcome.replace(value=given), exports)

    def sets(self) -> list[str]:
        return list(self.form["properties"])
