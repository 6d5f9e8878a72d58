"""`kind: llm`: one prompt to the model."""

from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

from sayso.actions.base import Action, Call
from sayso.actions.context import ActionContext
from sayso.actions.models.base import MODEL_RETRIES, Prompt
from sayso.base.values import Json
from sayso.language.templates import TextTemplate
from sayso.records.transcript import Message


class LlmAction(Action):
    time_limit = "model_seconds"

    kind: Literal["llm"]
    template: TextTemplate
    model: str | None = None
    max_tokens: PositiveInt | None = None
    temperature: float | None = None
    retries: NonNegativeInt = MODEL_RETRIES

    def harmless(self, approved: bool) -> bool:
        return True

    async def perform(self, call: Call, context: ActionContext) -> Json:
        prompt = Prompt(
            model=self.model,
            messages=[Message(role="user", text=self.template.text(self.scope(call.arguments)))],
            max_tokens=self.max_tokens,
            temperature=self.temperature,
        )
        # Ahead of the runtime's deadline, so that it counts as a slow model.
        return (await context.ask_model(prompt, self.seconds(context.limits) * 0.95)).whole_text()

    def observation(self, result: Json) -> Json:
        return {"llm_result": result}
