"""For testing workflows and policies, with no model and no waiting."""

from sayso.actions.models.base import Completion, ModelSettings, Prompt
from sayso.base.clock import Clock, parse_duration
from sayso.base.errors import ActionFailed
from sayso.base.values import Json, dumps
from sayso.records.transcript import Reply, ToolCall


class MovableClock(Clock):
    """Stands still, at the given moment or at the present one, until it is moved."""

    def __init__(self, at: float | None = None) -> None:
        self._now = super().now() if at is None else at

    def now(self) -> float:
        return self._now

    def advance(self, by: str | float) -> None:
        """Move forward by seconds, or by a duration such as `4h`."""
        self._now += parse_duration(by) if isinstance(by, str) else by


def call(name: str, /, **arguments: Json) -> ToolCall:
    return ToolCall(id="", name=name, arguments=dumps(arguments))


class ScriptedModel:
    """Gives its turns in order. A turn is text, a `call`, or a list of calls."""

    def __init__(self, *turns: str | ToolCall | list[ToolCall]) -> None:
        self.turns = list(turns)
        self.prompts: list[Prompt] = []
        """What it has been asked."""

    async def complete(
        self, prompt: Prompt, settings: ModelSettings, key: str | None
    ) -> Completion:
        self.prompts.append(prompt)
        if not self.turns:
            raise ActionFailed("The scripted model has no turn left.")
        if isinstance(turn := self.turns.pop(0), str):
            return Completion(Reply(text=turn))
        return Completion(Reply(calls=turn if isinstance(turn, list) else [turn]))

    async def close(self) -> None:
        pass
