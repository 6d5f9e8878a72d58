"""Which of a call's arguments leave the process, and in what form."""

import inspect
import re
from collections.abc import Collection, Iterator
from typing import Any

from pydantic_core import to_jsonable_python

from sayso.base.loaded_types import loaded_types
from sayso.base.masking import MASK, for_display
from sayso.base.values import Json, JsonObject

# What a framework passes to a tool, beside the arguments that the model chose.
_CONTEXTS = (
    "agents.RunContextWrapper",
    "pydantic_ai.RunContext",
    "langchain_core.runnables.RunnableConfig",
    "langchain_core.callbacks.BaseCallbackManager",
    "langgraph.prebuilt.ToolRuntime",
    "langgraph.runtime.Runtime",
    "mcp.server.mcpserver.Context",
    "mcp.server.fastmcp.Context",
    "fastmcp.Context",
)
_NAMED_VALUE = re.compile(r"""\b(\w+)(['"]?(?:=|: ))('[^']*'|"[^"]*"|[^\s,()]+(?![^\s,)]))""")


def own_arguments(
    bound: inspect.BoundArguments, hints: dict[str, Any], hide: Collection[str]
) -> JsonObject:
    """The call's own data as JSON, not yet masked."""
    contexts = loaded_types(_CONTEXTS)

    def is_own(name: str, value: object) -> bool:
        # Not `isinstance`, which a TypedDict refuses.
        kinds = (*type(value).__mro__, hints.get(name))
        return name not in hide and not any(kind in contexts for kind in kinds)

    own = {}
    for name, value in bound.arguments.items():
        if name in ("self", "cls") or not is_own(name, value):
            continue
        match bound.signature.parameters[name].kind:
            case inspect.Parameter.VAR_POSITIONAL:
                value = [each for each in value if is_own(name, each)]
            case inspect.Parameter.VAR_KEYWORD:
                value = {key: each for key, each in value.items() if is_own(key, each)}
        own[name] = _as_json(name, value)
    return own


def _as_json(name: str, value: object) -> Json:
    if isinstance(value, Iterator):  # It would be used up by being shown.
        return _described(value)
    try:
        return to_jsonable_python(value, fallback=_described, bytes_mode="base64")
    except ValueError as error:
        raise TypeError(
            f"The argument {name} cannot be shown ({error}). "
            f"If approvers need not see it, write gate(hide=[{name!r}])."
        ) from None


def _described(value: object) -> str:
    """Its `repr`, without what that names like a secret."""

    def masked(found: re.Match[str]) -> str:
        name, sign, text = found.groups()
        return f"{name}{sign}{MASK}" if for_display({name: text})[name] == MASK else found[0]

    return _NAMED_VALUE.sub(masked, repr(value))
