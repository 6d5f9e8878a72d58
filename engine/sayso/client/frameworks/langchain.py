"""LangChain's `HumanInTheLoopMiddleware`, in both of its interrupt modes.

A request's `description` is never sent, since it spells out the arguments unmasked.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_jsonable_python

from sayso.base.masking import for_display
from sayso.base.values import JsonObject
from sayso.client.gating import not_approved
from sayso.client.pending import Decision, PendingCall, same_types


@dataclass(frozen=True)
class _Request:
    call: PendingCall
    allowed: Sequence[str]


def pending(interrupts: Sequence[Any]) -> list[PendingCall]:
    return [request.call for interrupt in interrupts for request in _requests(interrupt)]


def resumed(interrupts: Sequence[Any], decisions: list[Decision]) -> Any:
    from langgraph.types import Command

    remaining, resume = iter(decisions), {}
    for interrupt in interrupts:
        answers = [_answer(request, next(remaining)) for request in _requests(interrupt)]
        resume[interrupt.id] = {"decisions": answers} if _is_batch(interrupt) else answers[0]
    return Command(resume=resume)


def _is_batch(interrupt: Any) -> bool:
    return isinstance(interrupt.value, dict) and "action_requests" in interrupt.value


def _requests(interrupt: Any) -> list[_Request]:
    value = interrupt.value
    if _is_batch(interrupt):
        pairs = zip(value["action_requests"], value["review_configs"], strict=True)
        return [
            _request([interrupt.id, position], action, config["allowed_decisions"], None)
            for position, (action, config) in enumerate(pairs)
        ]
    if not isinstance(value, dict) or value.get("type") != "tool_approval":
        raise ValueError(
            f"The interrupt {interrupt.id} is not from HumanInTheLoopMiddleware. "
            "Leave it out, and use ask(…, key=interrupt.id) for it."
        )
    schema = interrupt.response_schema

    def followed(part: JsonObject) -> Any:
        return schema["$defs"][part["$ref"].rpartition("/")[2]] if "$ref" in part else part

    branches = [followed(each)["properties"] for each in schema.get("oneOf", [schema])]
    allowed = {each["type"]["const"]: each for each in branches}
    properties = None
    if "edit" in allowed:
        arguments = followed(followed(allowed["edit"]["edited_action"])["properties"]["args"])
        properties = {name: followed(x) for name, x in arguments.get("properties", {}).items()}
    return [_request([interrupt.id, value["tool_call_id"]], value, list(allowed), properties)]


def _request(
    place: list[Any], action: JsonObject, allowed: Sequence[str], properties: JsonObject | None
) -> _Request:
    name, arguments = action["name"], to_jsonable_python(action["args"])
    if "approve" not in allowed and "edit" not in allowed:
        raise ValueError(f"{name} cannot be approved. Add 'approve' to its allowed_decisions.")
    editable = {}
    if "edit" in allowed:
        editable = _fitting(properties, arguments) if properties else same_types(arguments)
    return _Request(PendingCall(name, arguments, place, editable), allowed)


def _fitting(properties: JsonObject, arguments: JsonObject) -> dict[str, JsonObject]:
    """The tool's own schemas, because an edit that breaks them could never be resumed with."""
    from jsonschema import Draft202012Validator

    return {
        name: schema
        for name, shown in for_display(arguments).items()
        if (schema := properties.get(name))
        and '"$ref"' not in json.dumps(schema)
        and Draft202012Validator(schema).is_valid(shown)
    }


def _answer(request: _Request, decision: Decision) -> JsonObject:
    if decision.refusal:
        for kind in ("reject", "respond"):
            if kind in request.allowed:
                return {"type": kind, "message": decision.refusal}
        raise not_approved(decision.asked)
    if decision.edited is None and "approve" in request.allowed:
        return {"type": "approve"}
    action = {"name": request.call.tool, "args": decision.edited or request.call.arguments}
    return {"type": "edit", "edited_action": action}
