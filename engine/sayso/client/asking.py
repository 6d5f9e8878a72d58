"""The clients. The one for plain code runs the one for async code in a thread."""

import functools
import hashlib
import inspect
import math
import uuid
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from typing import Any, Literal, ParamSpec, TypedDict, TypeVar, Unpack, cast
from urllib.parse import quote

import anyio
from anyio.from_thread import start_blocking_portal

from sayso.client.frameworks import langchain, openai_agents, pydantic_ai
from sayso.client.gating import GatedCall, NotApproved, hidden_names
from sayso.client.pending import Decision, PendingCall
from sayso.client.wire import Asked, ServiceError, Wire
from sayso.language.titles import check_title

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])
ResultT = TypeVar("ResultT")
Given = ParamSpec("Given")

_POLL_SECONDS = 25
_WITHDRAWAL_SECONDS = 5


class Details(TypedDict, total=False):
    """The rest of `POST /questions`."""

    summary: str
    options: list[str]
    fields: dict[str, Any]
    schema: dict[str, Any]
    policy: str
    channel: str
    requested_by: str
    callback_url: str
    expire_after: str
    urgency: Literal["low", "medium", "high"]
    by_model: bool
    action: str
    placeholders: bool


class AsyncClient:
    def __init__(
        self, url: str | None = None, key: str | None = None, *, patience: float = 60
    ) -> None:
        """By default from `SAYSO_URL` and `SAYSO_API_KEY`.

        A request is retried for `patience` seconds. A wait for an answer outlasts any outage.
        """
        self._wire, self._patience = Wire(url, key), patience

    async def post(
        self, question: str, *, key: str | None = None, **details: Unpack[Details]
    ) -> Asked:
        """Ask, and return at once."""
        # Hashed, so that any text can be a key.
        header = hashlib.sha256(key.encode()).hexdigest() if key else uuid.uuid4().hex
        body = {"question": question, **details}
        return await self._wire.send("POST", "/questions", self._patience, body, header)

    async def get(self, id: str, *, wait: float = 0) -> Asked:
        """Read a question, after waiting up to 25 seconds for it to close."""
        return await self._wire.send(
            "GET", f"{_path(id)}?wait={min(wait, _POLL_SECONDS)}", self._patience
        )

    async def ask(
        self, question: str, *, key: str | None = None, **details: Unpack[Details]
    ) -> Asked:
        """Ask, and wait until it closes. The same `key` gives the same question, and one card."""
        (asked,) = await self._ask_all([(question, key, details)])
        return asked

    async def _ask_all(self, questions: Sequence[tuple[str, str | None, Details]]) -> list[Asked]:
        """All are posted before any is waited for, so they can be answered in any order."""
        posted: list[Asked] = []
        try:
            for question, key, details in questions:
                posted.append(await self.post(question, key=key, **details))
            for position, asked in enumerate(posted):
                posted[position] = await self.wait(asked.id)
        finally:
            with anyio.move_on_after(_WITHDRAWAL_SECONDS, shield=True):
                for asked, (_, key, _) in zip(posted, questions, strict=False):
                    # Whoever gave a key will come back for the answer.
                    if asked.status == "open" and key is None:
                        with suppress(ServiceError):
                            await self.withdraw(asked.id)
        return posted

    async def wait(self, id: str) -> Asked:
        path = f"{_path(id)}?wait={_POLL_SECONDS}"
        while (asked := await self._wire.send("GET", path, math.inf)).status == "open":
            pass
        return asked

    async def withdraw(self, id: str) -> Asked:
        return await self._wire.send("DELETE", _path(id), self._patience)

    async def comment(self, id: str, text: str) -> Asked:
        """Say something in its card's thread, such as the answer to one of its `comments`."""
        path, once = f"{_path(id)}/comments", uuid.uuid4().hex
        return await self._wire.send("POST", path, self._patience, {"text": text}, once)

    async def report(self, id: str, *, ok: bool, text: str = "") -> Asked:
        """Say how the approved work ended."""
        body = {"ok": ok, "text": text}
        return await self._wire.send("POST", f"{_path(id)}/outcome", self._patience, body)

    async def review_openai_agents(
        self,
        state: Any,
        *,
        key: str | None = None,
        hide: str | Collection[str] = (),
        **details: Unpack[Details],
    ) -> Any:
        """Ask about a `RunState`'s pending calls, and return it ready for `Runner.run`.

        `key` names this one run. With it, a program that restarts finds its cards again.
        """
        decisions = await self._review(openai_agents.pending(state, key), hide, details)
        return openai_agents.resumed(state, decisions)

    async def review_pydantic_ai(
        self,
        requests: Any,
        messages: Sequence[Any],
        *,
        hide: str | Collection[str] = (),
        **details: Unpack[Details],
    ) -> Any:
        """Ask about the approvals in `DeferredToolRequests`, and return `DeferredToolResults`."""
        decisions = await self._review(pydantic_ai.pending(requests, messages), hide, details)
        return pydantic_ai.resumed(requests, decisions)

    async def review_langchain(
        self,
        interrupts: Sequence[Any],
        *,
        hide: str | Collection[str] = (),
        **details: Unpack[Details],
    ) -> Any:
        """Ask about the interrupts of `HumanInTheLoopMiddleware`, and return a `Command`."""
        decisions = await self._review(langchain.pending(interrupts), hide, details)
        return langchain.resumed(interrupts, decisions)

    async def _review(
        self, calls: list[PendingCall], hide: str | Collection[str], details: Details
    ) -> list[Decision]:
        shown = [call.fields([hide] if isinstance(hide, str) else hide) for call in calls]
        questions = []
        for call, fields in zip(calls, shown, strict=True):
            card = Details(by_model=True) | details | Details(fields=fields)
            if schema := call.schema(fields):
                card["schema"] = schema
            questions.append((f"Run {call.tool}?", call.key, card))
        answers = await self._ask_all(questions)
        return list(map(PendingCall.decide, calls, answers, shown))

    def gate(
        self,
        question: str | None = None,
        *,
        hide: str | Collection[str] = (),
        on_deny: Literal["raise", "return"] = "raise",
        **details: Unpack[Details],
    ) -> Callable[[FunctionT], FunctionT]:
        """Make a function, plain or async, run only on approval, with any edits applied.

        Otherwise it raises `NotApproved`, or with `on_deny="return"` returns that error's text.
        `{{name}}` in the question is filled from the arguments. How the call ended goes onto
        the card.
        The arguments named in `hide`, and an agent framework's context, are never sent.
        """
        if callable(question):
            raise TypeError("Write @client.gate(), with parentheses.")
        if on_deny not in ("raise", "return"):
            raise TypeError(f'on_deny is {on_deny!r}. Write "raise" or "return".')

        def decorate(function: FunctionT) -> FunctionT:
            hidden = hidden_names(function, hide)
            title = question or f"Run {function.__name__}?"
            check_title(
                title, [x for x in inspect.signature(function).parameters if x not in hidden]
            )

            async def approve(call: GatedCall) -> Asked:
                shown = (
                    Details(fields=call.fields, schema=call.schema) if call.fields else Details()
                )
                shown |= Details(placeholders=True) if "{{" in title else Details()
                asked = await self.ask(title, **details | shown)
                if asked or on_deny == "raise":
                    call.settle(asked)
                return asked

            @functools.wraps(function)
            async def gated_async(*args: Any, **kwargs: Any) -> Any:
                asked = await approve(call := GatedCall(function, args, kwargs, hidden))
                if not asked:
                    return str(NotApproved(asked))
                try:
                    result = await function(*call.bound.args, **call.bound.kwargs)
                except Exception as error:
                    await self._tell_outcome(asked, error)
                    raise
                await self._tell_outcome(asked, None)
                return result

            @functools.wraps(function)
            def gated(*args: Any, **kwargs: Any) -> Any:
                asked = _blocking(approve)(call := GatedCall(function, args, kwargs, hidden))
                if not asked:
                    return str(NotApproved(asked))
                try:
                    result = function(*call.bound.args, **call.bound.kwargs)
                except Exception as error:
                    _blocking(self._tell_outcome)(asked, error)
                    raise
                _blocking(self._tell_outcome)(asked, None)
                return result

            return cast(FunctionT, gated_async if inspect.iscoroutinefunction(function) else gated)

        return decorate

    async def _tell_outcome(self, asked: Asked, error: Exception | None) -> None:
        """Only the error's type, since its message may hold a secret."""
        with suppress(ServiceError):
            await self.report(
                asked.id, ok=error is None, text=type(error).__name__ if error else ""
            )


class Client:
    """The same as `AsyncClient`, for code that is not async."""

    def __init__(self, url: str | None = None, key: str | None = None, *, patience: float = 60):
        inner = AsyncClient(url, key, patience=patience)
        self.ask, self.post = _blocking(inner.ask), _blocking(inner.post)
        self.get, self.wait = _blocking(inner.get), _blocking(inner.wait)
        self.withdraw, self.report = _blocking(inner.withdraw), _blocking(inner.report)
        self.comment = _blocking(inner.comment)
        self.review_openai_agents = _blocking(inner.review_openai_agents)
        self.review_pydantic_ai = _blocking(inner.review_pydantic_ai)
        self.review_langchain = _blocking(inner.review_langchain)
        self.gate = inner.gate


def _path(id: str) -> str:
    return f"/questions/{quote(id, safe='')}"


def _blocking(work: Callable[Given, Awaitable[ResultT]]) -> Callable[Given, ResultT]:
    """It works even where an event loop is already running, as in a notebook."""

    @functools.wraps(work)
    def blocking(*args: Given.args, **kwargs: Given.kwargs) -> ResultT:
        with start_blocking_portal() as portal:
            return portal.call(functools.partial(work, *args, **kwargs))

    return blocking
