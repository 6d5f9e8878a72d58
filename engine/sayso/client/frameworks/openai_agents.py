"""The OpenAI Agents SDK. It takes no edits, and gives a run no id."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic_core import to_jsonable_python

from sayso.base.values import Json, JsonObject, loads
from sayso.client.pending import Decision, PendingCall

_BOOKKEEPING = ("id", "call_id", "type", "status")


def pending(state: Any, key: str | None) -> list[PendingCall]:
    """Two runs can have states that are equal byte for byte, so only `key` tells them apart."""
    pause = None
    if key:
        saved = state.to_json(context_serializer=lambda _: {})
        pause = [key, saved["original_input"], list(_responses(saved))]
    return [
        PendingCall(item.qualified_name or item.name, _arguments(item), pause and [pause, position])
        for position, item in enumerate(state.get_interruptions())
    ]


def resumed(state: Any, decisions: list[Decision]) -> Any:
    for item, decision in zip(state.get_interruptions(), decisions, strict=True):
        if decision.refusal:
            state.reject(item, rejection_message=decision.refusal)
        else:
            state.approve(item)
    return state


def _responses(saved: Json) -> Iterator[Json]:
    """What the models have said so far, also in agents that run as tools."""
    if isinstance(saved, dict):
        for response in saved.get("model_responses", ()):
            yield [response["response_id"], response["output"]]
        for call in (saved.get("last_processed_response") or {}).get("functions", ()):
            yield from _responses(call.get("agent_run_state"))


def _arguments(item: Any) -> JsonObject:
    if item.arguments is None:  # A shell command or a patch.
        raw = to_jsonable_python(item.raw_item, exclude_none=True)
        return {name: value for name, value in raw.items() if name not in _BOOKKEEPING}
    with suppress(ValueError):
        if isinstance(arguments := loads(item.arguments or "{}"), dict):
            return arguments
    return {"input": item.arguments}
