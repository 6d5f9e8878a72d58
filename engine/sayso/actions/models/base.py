"""The one interface through which sayso talks to a model."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

from pydantic import Field, PositiveInt

from sayso.base.errors import ActionFailed
from sayso.base.specs import Spec
from sayso.base.values import Json, JsonObject
from sayso.records.effects import Tool
from sayso.records.transcript import Message, Reply

MODEL_RETRIES = 300
"""With the runtime's longest pause between attempts, about a day of outage."""
SLOW_RETRIES = 5
"""For a reply that does not come in time, since a provider may charge for each."""
GARBLED_RETRIES = 3
"""For a reply that cannot be read, which is more often a wrong address than an outage."""


class RequestRefused(ActionFailed):
    """The server objects to something in the request, such as its model or a tool."""


class TooLong(ActionFailed):
    """A shorter history may get a reply."""


class Price(Spec):
    """In US dollars for a million tokens."""

    input: float = Field(ge=0, allow_inf_nan=False)
    output: float = Field(ge=0, allow_inf_nan=False)
    cached_input: float | None = Field(None, ge=0, allow_inf_nan=False)
    """By default the same as `input`."""


class ModelSettings(Spec):
    name: str | None = None
    """A server that has only one model may do without."""
    api: Literal["chat", "responses"] | None = None
    """By default `responses` for OpenAI itself, and `chat` for other servers."""
    max_tokens: PositiveInt | None = None
    """For one reply, reasoning included. By default the server's own limit."""
    max_tokens_field: Literal["max_completion_tokens", "max_tokens"] | None = None
    """By default the first for OpenAI and Azure, and the second for other servers."""
    extra: JsonObject = {}
    """More fields for each request, such as `reasoning_effort`."""
    prices: dict[str, Price] = {}
    """By a model's name. They come before the list prices."""


@dataclass(frozen=True)
class Prompt:
    model: str | None
    messages: list[Message]
    tools: list[Tool] = field(default_factory=list)
    max_tokens: int | None = None
    temperature: float | None = None
    must_call: bool = False


@dataclass(frozen=True)
class Completion:
    reply: Reply
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    model: str | None = None
    """As the server names it."""
    url: str | None = None
    """The server's, which tells whose prices apply."""


def token_count(reported: Json) -> int:
    """0 stands for a count that is missing, or that no call can have."""
    return int(reported) if reported and 0 < float(reported) < 2**31 else 0


class Model(Protocol):
    async def complete(
        self, prompt: Prompt, settings: ModelSettings, key: str | None
    ) -> Completion:
        """Raises `NotDone` for what may pass, `TooLong`, or another `ActionFailed`.

        `key` is the org's own API key, if it has one.
        """
        ...

    async def close(self) -> None: ...
