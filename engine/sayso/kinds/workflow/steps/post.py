"""`slack_post`: say something, in the run's thread or in a channel."""

from typing import Self

from pydantic import AliasChoices, Field, model_validator

from sayso.base.errors import Invalid
from sayso.base.principals import check_channel, is_channel, is_user
from sayso.kinds.workflow.steps.base import Done, Foresight, StepContext, StepType
from sayso.language.templates import Scope, TextTemplate
from sayso.records.effects import Outcome


class Post(StepType):
    title = "Post a message"

    text: TextTemplate = Field(validation_alias=AliasChoices("text", "message"))
    channel: TextTemplate | None = None

    @model_validator(mode="after")
    def _check_a_written_channel(self) -> Self:
        if self.channel and not self.channel.references:
            self._address({})
        return self

    def begin(self, context: StepContext) -> Done:
        address = self._checked_address(context.scope)
        if text := self.text.text(context.scope):
            context.scope.now.say(text, channel=address)
        return Done(Outcome(status="ok"))

    def rehearse(self, ahead: Foresight) -> None:
        super().rehearse(ahead)
        if self.channel and ahead.tells(self.channel.references):
            self._checked_address(ahead.scope)

    def _checked_address(self, scope: Scope) -> str | None:
        try:
            return self._address(scope)
        except ValueError as error:
            raise Invalid(str(error)) from None

    def _address(self, scope: Scope) -> str | None:
        if not (name := self.channel.text(scope) if self.channel else ""):
            return None
        if is_user(name):
            return name
        return check_channel(name if is_channel(name) else f"#{name}")
