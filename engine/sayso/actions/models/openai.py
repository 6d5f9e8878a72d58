"""OpenAI, or any server that speaks its protocol, through the `openai` package."""

import asyncio
import json
from typing import TYPE_CHECKING

from sayso.actions import network
from sayso.actions.models import chat, responses
from sayso.actions.models.base import GARBLED_RETRIES, Completion, ModelSettings, Prompt
from sayso.base.errors import ActionFailed, NotDone
from sayso.base.values import Json, JsonObject, as_text, shorten

if TYPE_CHECKING:
    from openai import APIStatusError, AsyncOpenAI

_OPENAI = "https://api.openai.com/v1"
_TOOL_FIELDS = ("tool_choice", "parallel_tool_calls")


class OpenAIModel:
    def __init__(self, api_key: str | None = None, base_url: str | None = None) -> None:
        self._api_key, self._base_url = api_key, base_url or _OPENAI
        self._client: AsyncOpenAI | None = None
        self._connecting = asyncio.Lock()

    async def complete(
        self, prompt: Prompt, settings: ModelSettings, key: str | None
    ) -> Completion:
        key = key or self._api_key or (None if self._base_url == _OPENAI else "none")
        if key is None:
            raise ActionFailed(
                "No model is set up. Set OPENAI_API_KEY, or OPENAI_BASE_URL for your own server."
            )
        wire = chat if settings.api == "chat" else responses
        body = wire.request(prompt) | {"model": prompt.model or settings.name}
        body[self._max_tokens_field(settings)] = prompt.max_tokens or settings.max_tokens
        if prompt.must_call:
            body["tool_choice"] = "required"
        if prompt.temperature is not None:
            body["temperature"] = prompt.temperature
        # OpenAI refuses these in a request that has no tools.
        extra = {k: v for k, v in settings.extra.items() if prompt.tools or k not in _TOOL_FIELDS}
        text = await self._post(body, extra, settings, key)
        # The package checks nothing in a reply, so read it as the untrusted JSON that it is.
        try:
            reply = json.loads(text)
            if reply.get("error"):
                raise _failure(reply["error"], None, None)
            completion: Completion = wire.completion(reply)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise NotDone(
                f"The model's server sent something other than a reply: {shorten(text, 200)!r}. "
                "Check OPENAI_BASE_URL.",
                most_retries=GARBLED_RETRIES,
            ) from None
        return completion

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    def _max_tokens_field(self, settings: ModelSettings) -> str:
        if settings.api == "responses":
            return "max_output_tokens"
        usual = "max_completion_tokens" if self._base_url == _OPENAI else "max_tokens"
        return settings.max_tokens_field or usual

    async def _post(
        self, body: JsonObject, extra: JsonObject, settings: ModelSettings, key: str
    ) -> str:
        async with self._connecting:
            # Importing the package takes most of a second, which clicks cannot wait for.
            self._client = self._client or await asyncio.to_thread(self._connect)
        import openai

        client = self._client.with_options(api_key=key)
        api = client.chat.completions if settings.api == "chat" else client.responses
        try:
            raw = await api.with_raw_response.create(**body, extra_body=extra)
        except openai.APIStatusError as error:
            raise _status_failure(error) from None
        except openai.APIConnectionError as error:
            raise NotDone(f"Could not reach the model at {client.base_url.host}: {error}") from None
        return str(raw.text)

    def _connect(self) -> "AsyncOpenAI":
        from openai import AsyncOpenAI

        # The runtime owns retries and deadlines, so that they survive a restart.
        client = AsyncOpenAI(api_key="none", base_url=self._base_url, max_retries=0, timeout=None)
        _ = client.chat.completions, client.responses  # These import more on first use.
        return client


def _status_failure(error: "APIStatusError") -> ActionFailed:
    return _failure(error.body, error.status_code, network.retry_after(error.response.headers))


def _failure(error: Json, status: int | None, retry_after: float | None) -> ActionFailed:
    details = error if isinstance(error, dict) else {"message": error}
    said = shorten(as_text(details.get("message") or error), 1_000)
    message = f"The model's server said: {said}" + (f" (HTTP {status})" if status else "")
    if details.get("param") == "reasoning_effort":
        message += " For this model, set `model: {api: responses}` in sayso.yaml."
    code = details.get("code")
    status = status or (code if isinstance(code, int) else None)
    status = status or {"rate_limit_exceeded": 429, "server_error": 500}.get(str(code), 400)
    # llama.cpp answers a history that it cannot parse with a 500, which no retry will cure.
    hopeless = code == "insufficient_quota" or "Failed to parse tool call" in said
    if not hopeless and (status in (408, 409, 429) or status >= 500):
        return NotDone(message, retry_after)
    return ActionFailed(message)
