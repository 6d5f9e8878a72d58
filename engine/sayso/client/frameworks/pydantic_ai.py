"""Pydantic AI's deferred tools."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from sayso.base.values import Json
from sayso.client.pending import Decision, PendingCall, same_types


def pending(requests: Any, messages: Sequence[Any]) -> list[PendingCall]:
    """A model may reuse a call's id, so a call is known by the response that holds it."""
    if not requests.approvals:
        return []
    response = next((each for each in reversed(messages) if each.kind == "response"), None)
    made = {call.tool_call_id for call in response.tool_calls} if response else set()
    if response is None or any(call.tool_call_id not in made for call in requests.approvals):
        raise ValueError("These messages do not end with these calls. Give result.all_messages().")
    calls = []
    for call in requests.approvals:
        sent = to_jsonable_python(call.args_as_dict())
        validated = requests.validated_args.get(call.tool_call_id, {})
        if len(validated) == 1 and not validated.keys() & sent.keys():
            (validated,) = validated.values()  # A tool's only parameter, if a model, is spread out.
        coerced = _coerced(sent, validated)
        place = [response.run_id, response.timestamp.timestamp(), call.tool_call_id]
        calls.append(PendingCall(call.tool_name, sent, place, same_types(coerced), coerced))
    return calls


def resumed(requests: Any, decisions: list[Decision]) -> Any:
    from pydantic_ai import ToolApproved, ToolDenied

    approvals, answered_by = {}, {}
    for call, decision in zip(requests.approvals, decisions, strict=True):
        approvals[call.tool_call_id] = (
            ToolDenied(decision.refusal)
            if decision.refusal
            else ToolApproved(override_args=decision.edited)
        )
        if people := decision.asked.decided_by:
            answered_by[call.tool_call_id] = ", ".join(person["name"] for person in people)
    return requests.build_results(approvals=approvals, answered_by=answered_by)


def _coerced(sent: Json, validated: Json) -> Json:
    """Only what the model sent, since a validator may add the program's own secrets."""
    if isinstance(sent, dict) and isinstance(validated, dict):
        return {name: _coerced(value, validated.get(name, value)) for name, value in sent.items()}
    if isinstance(sent, list) and isinstance(validated, list) and len(sent) == len(validated):
        return list(map(_coerced, sent, validated))
    return sent if any(isinstance(each, dict | list) for each in (sent, validated)) else validated
