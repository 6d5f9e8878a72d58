"""Python functions as actions."""

import asyncio
import functools
import hashlib
import inspect
import threading
import traceback
import typing
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Literal, TypeVar, overload

from pydantic import ConfigDict, PydanticUserError, create_model

from sayso.actions.base import Action, Call
from sayso.actions.context import ActionContext
from sayso.actions.doubt import leaves_doubt
from sayso.base.errors import ActionFailed, BrokeOff, Invalid, OutcomeUnknown, SaysoError
from sayso.base.specs import parse
from sayso.base.threads import in_own_thread, on_second_loop
from sayso.base.values import Json, JsonObject, decode, encode

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])
_SETTINGS = "__sayso_action__"
_FROM_FILE = "__sayso_from_file__"


@overload
def action(function: FunctionT, /) -> FunctionT: ...
@overload
def action(**settings: Json) -> Callable[[FunctionT], FunctionT]: ...
def action(function: Callable[..., Any] | None = None, /, **settings: Json) -> Any:
    """Mark a function as an action. Its signature types the arguments; its docstring describes it.

    The keywords are those of an action's file: `name`, `title`, `approval`, `max_calls`,
    `idempotent`, `timeout` and so on.
    """

    def mark(marked: FunctionT) -> FunctionT:
        setattr(marked, _SETTINGS, settings)
        return marked

    return mark(function) if function else mark


def is_action(value: object) -> bool:
    return inspect.isfunction(value) and hasattr(value, _SETTINGS)


def from_file(function: FunctionT) -> FunctionT:
    """One that a program hands over may share that program's event loop. This one shares none."""
    setattr(function, _FROM_FILE, True)
    return function


def declaration(function: Callable[..., Any]) -> JsonObject:
    """The JSON that stands for a function in a catalog, and that a run pins."""
    settings = dict(getattr(function, _SETTINGS, {}))
    try:
        schema = _arguments_model(function).model_json_schema()
    except (PydanticUserError, NameError) as error:
        cause = str(error).splitlines()[0]
        raise Invalid(
            f"The parameters of {function.__name__} must have JSON types: {cause}"
        ) from None
    del schema["title"]
    return {
        "action_name": settings.pop("name", function.__name__),
        "kind": "python",
        "description": inspect.getdoc(function) or "",
        "parameters": schema,
    } | settings


def code_version(function: Callable[..., Any]) -> str:
    """A hash of its whole file, since that holds what it calls too."""
    try:
        return hashlib.sha256(
            Path(inspect.getfile(inspect.unwrap(function))).read_bytes()
        ).hexdigest()
    except (OSError, TypeError):  # It was typed at a prompt.
        return ""


def _arguments_model(function: Callable[..., Any]) -> Any:
    hints = typing.get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {
        name: (hints.get(name, Any), ... if each.default is each.empty else each.default)
        for name, each in inspect.signature(function).parameters.items()
        if hints.get(name) is not Call and each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
    }
    return create_model("Arguments", __config__=ConfigDict(extra="forbid"), **fields)


class PythonAction(Action):
    kind: Literal["python"]

    async def perform(self, call: Call, context: ActionContext) -> Json:
        function = context.functions.get(self.action_name)
        if function is None:
            raise ActionFailed(f"The Python action {self.action_name} no longer exists.")
        model, wants_call = _signature(function)
        # A copy, since the function may change what it is given, and the journal's cache shares it.
        arguments = vars(parse(model, decode(encode(call.arguments))))
        arguments |= dict.fromkeys(wants_call, call)
        try:
            if not inspect.iscoroutinefunction(function):
                return await in_own_thread(lambda: function(**arguments))
            if hasattr(function, _FROM_FILE):
                return await _apart(lambda: function(**arguments), context)
            return await function(**arguments)
        except SaysoError:
            raise
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise OutcomeUnknown("Something that the function waited for was cancelled.") from None
        except (Exception, SystemExit, KeyboardInterrupt, BaseExceptionGroup) as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            # A TimeoutError from a thread arrives without its own frames.
            place = f" ({Path(frame.filename).name}:{frame.lineno})" * (frame.filename != __file__)
            failure = OutcomeUnknown if leaves_doubt(error) else BrokeOff
            raise failure(f"{type(error).__name__}: {error}{place}") from None


@functools.lru_cache(maxsize=1024)
def _signature(function: Callable[..., Any]) -> tuple[Any, list[str]]:
    hints = typing.get_type_hints(function)
    return _arguments_model(function), [name for name, hint in hints.items() if hint is Call]


async def _apart(work: Callable[[], Awaitable[Json]], context: ActionContext) -> Json:
    """Another function may block that loop. This one then has not begun, and must not later."""
    first = threading.Lock()

    async def begin() -> Json:
        return await work() if first.acquire(blocking=False) else None

    try:
        return await on_second_loop(begin())
    except asyncio.CancelledError:
        context.unsent = first.acquire(blocking=False)
        raise
