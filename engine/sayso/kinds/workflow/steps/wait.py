"""`wait`: go on after a while, or at a time."""

from typing import Self

from pydantic import Field, model_validator

from sayso.base.clock import parse_duration, parse_moment
from sayso.base.errors import Invalid
from sayso.base.specs import Mistake
from sayso.kinds.workflow.steps.base import Foresight, StepContext, StepType
from sayso.language.templates import Scope, Template
from sayso.records.effects import Wait


class Waiting(StepType):
    title = "Wait"

    duration: Template | None = Field(None, alias="for")
    until: Template | None = None

    @model_validator(mode="after")
    def _needs_one_end(self) -> Self:
        if (self.duration is None) == (self.until is None):
            raise Mistake("needs either `for` or `until`.")
        if not list(self.references()):
            self._end({}, 0)
        return self

    def begin(self, context: StepContext) -> Wait:
        now = context.scope.now.now
        try:
            return Wait(until=self._end(context.scope, now), since=now)
        except ValueError as error:
            raise Invalid(str(error)) from None

    def rehearse(self, ahead: Foresight) -> None:
        try:
            if ahead.tells(reference for _, reference in self.references()):
                self._end(ahead.scope, 0)
        except ValueError as error:
            raise Invalid(str(error)) from None

    def _end(self, scope: Scope, now: float) -> float:
        if self.until:
            return parse_moment(self.until.text(scope))
        return now + parse_duration(self.duration and self.duration.text(scope))
