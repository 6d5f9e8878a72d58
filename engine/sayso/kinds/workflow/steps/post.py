"""`slack_post`: say something, in the run's thread or in a channel."""

from typing import Self

from pydantic import AliasChoices, Field, model_validator

from sayso.base.errors import Invalid
from sayso.base.principals import check_channel, is_channel, is_user
from sayso.kinds.workflow.steps.base import Done, StepContext, StepType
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
        try:
            address = self._address(context.scope)
        except ValueError as error:
            raise Invalid(str(error)) from None
        context.scope.now.say(self.text.text(context.scope), channel=address)
        return Done(Outcome(status="ok"))

    def _address(self, scope: Scope) -> str | None:
        if self.channel is None:
            return None
        if is_user(name := self.channel.text(scope)):
            return name
        return check_channel(name if is_channel(name) else f"#{name}")
