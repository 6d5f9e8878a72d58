"""OpenAI, or any server that speaks its protocol, through the `openai` package."""

import asyncio
import json
import re
from dataclasses import replace
from typing import TYPE_CHECKING

import httpx2

from sayso.actions import network
from sayso.actions.bodies import Garbled, read_body
from sayso.actions.models import chat, responses
from sayso.actions.models.base import (
    GARBLED_RETRIES,
    Completion,
    ModelSettings,
    Prompt,
    RequestRefused,
)
from sayso.actions.models.endpoint import Endpoint
from sayso.actions.models.failures import failure
from sayso.base.errors import ActionFailed, NotDone, SaysoError
from sayso.base.sizes import LIMITS, check_json
from sayso.base.values import JsonObject, shorten

if TYPE_CHECKING:
    from openai import AsyncOpenAI

UNNAMED = "No model is named. Add `model: NAME` to sayso.yaml; `sayso doctor` lists the names."
_LONGEST_ERROR = 100_000
_TOOL_FIELDS = ("tool_choice", "parallel_tool_calls")
_ABOUT_A_NAME = re.compile(
    r"(provide|specify|missing|required)\b.{0,40}model"
    r"|model(?!'s).{0,40}(required|missing|not found)",
    re.IGNORECASE,
)
_ABOUT_FORCING = re.compile(r"tool.?choice|forced (tool|function)", re.IGNORECASE)


class OpenAIModel:
    def __init__(self, api_key: str | None = None, base_url: str | None = None) -> None:
        self._api_key, self._endpoint = api_key, Endpoint.at(base_url)
        self._client: AsyncOpenAI | None = None
        self._connecting = asyncio.Lock()
        self._unforced: set[str | None] = set()
        """The models that have refused to be made to call a tool."""

    async def complete(
        self, prompt: Prompt, settings: ModelSettings, key: str | None
    ) -> Completion:
        key, name = self._key(key), prompt.model or settings.name
        # Without a name the run waits, so that it can go on once the setting is there.
        if not name and self._endpoint.openai:
            raise NotDone(UNNAMED)
        force = prompt.must_call and name not in self._unforced
        try:
            return await self._complete(prompt, settings, key, force)
        except RequestRefused as error:
            if force and _ABOUT_FORCING.search(str(error)):
                # Whoever wants a call also asks for it in words, and checks the reply.
                self._unforced.add(name)
                return await self.complete(prompt, settings, key)
            if not name and _ABOUT_A_NAME.search(str(error)):
                raise NotDone(f"{UNNAMED} {error}") from None
            raise

    async def offered(self, key: str | None) -> list[str]:
        """The names of the server's models, newest first. None, if it will not say."""
        client = await self._connected(self._key(key))
        import openai

        try:
            listed = json.loads((await client.models.with_raw_response.list()).text)["data"]
            return [str(m["id"]) for m in sorted(listed, key=lambda m: -(m.get("created") or 0))]
        except (openai.APIError, SaysoError, ValueError, LookupError, TypeError, AttributeError):
            return []

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    def _key(self, own: str | None) -> str:
        if not (key := own or self._api_key) and self._endpoint.openai:
            raise ActionFailed(
                "No model is set up. Set OPENAI_API_KEY, or OPENAI_BASE_URL for your own server."
            )
        return key or "none"

    async def _complete(
        self, prompt: Prompt, settings: ModelSettings, key: str, force: bool
    ) -> Completion:
        wire = chat if self._endpoint.api(settings) == "chat" else responses
        optional = {
            "model": prompt.model or settings.name,
            self._endpoint.max_tokens_field(settings): prompt.max_tokens or settings.max_tokens,
            "tool_choice": "required" if force else None,
            "temperature": prompt.temperature,
        }
        body = wire.request(prompt) | {k: v for k, v in optional.items() if v is not None}
        # OpenAI refuses these in a request that has no tools.
        extra = {k: v for k, v in settings.extra.items() if prompt.tools or k not in _TOOL_FIELDS}
        text = await self._post(body, extra, settings, key)
        # The package checks nothing in a reply, so read it as the untrusted JSON that it is.
        try:
            reply = json.loads(check_json(text, "The model's reply"))
            if reply.get("error"):
                raise failure(reply["error"])
            completion: Completion = wire.completion(reply)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise NotDone(
                f"The model's server sent something other than a reply: {shorten(text, 200)!r}. "
                "Check OPENAI_BASE_URL.",
                most_retries=GARBLED_RETRIES,
            ) from None
        named = reply.get("model")
        usable = isinstance(named, str) and len(named) <= 200 and named.isprintable()
        return replace(completion, model=named if usable else None, url=self._endpoint.url)

    async def _post(
        self, body: JsonObject, extra: JsonObject, settings: ModelSettings, key: str
    ) -> str:
        client = await self._connected(key)
        import openai

        api = (
            client.responses if self._endpoint.api(settings) != "chat" else client.chat.completions
        )
        fields: JsonObject = {"model": openai.omit} | body
        try:
            raw = await api.with_raw_response.create(**fields, extra_body=extra)
        except openai.APIStatusError as error:
            wait = network.retry_after(error.response.headers)
            raise failure(error.body, error.status_code, wait) from None
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, SaysoError):
                raise error.__cause__ from None
            raise NotDone(f"Could not reach the model at {client.base_url.host}: {error}") from None
        return str(raw.text)

    async def _connected(self, key: str) -> "AsyncOpenAI":
        async with self._connecting:
            # Importing the package takes most of a second, which clicks cannot wait for.
            self._client = self._client or await asyncio.to_thread(self._connect)
        headers = {"api-key": key} if self._endpoint.azure else None
        return self._client.with_options(api_key=key, default_headers=headers)

    def _connect(self) -> "AsyncOpenAI":
        from openai import AsyncOpenAI, DefaultAsyncHttpxClient

        # The runtime owns retries and deadlines, so that they survive a restart.
        client = AsyncOpenAI(
            api_key="none",
            base_url=self._endpoint.url,
            default_query=self._endpoint.query,
            max_retries=0,
            timeout=None,
            http_client=DefaultAsyncHttpxClient(event_hooks={"response": [_read_within_limit]}),
        )
        _ = client.chat.completions, client.responses  # These import more on first use.
        return client


async def _read_within_limit(response: httpx2.Response) -> None:
    """The package would read every body whole, also that of an error or a redirect."""
    raw, encoding = response.stream, response.headers.pop("content-encoding", "")
    assert isinstance(raw, httpx2.AsyncByteStream)
    most = LIMITS.get().value_bytes if response.is_success else _LONGEST_ERROR
    try:
        body = await read_body(response.status_code, encoding, raw, most)
    except Garbled as error:
        said = f"The model's reply cannot be decompressed: {error}"
        raise NotDone(said, most_retries=GARBLED_RETRIES) from None
    finally:
        await raw.aclose()
    response.stream = httpx2.ByteStream(body)
