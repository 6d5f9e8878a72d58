"""Reads the calls in a model's reply, trusting nothing about them, and records how calls end."""

import re
from dataclasses import dataclass

from sayso.base.errors import SaysoError
from sayso.base.files import described
from sayso.base.json_faults import why_not_json
from sayso.base.sizes import check_json
from sayso.base.values import JsonObject, as_text, loads, plain, shorten
from sayso.kinds.transition import Transition
from sayso.records.effects import Outcome
from sayso.records.transcript import Reply, ToolCall


@dataclass(frozen=True)
class ProposedCall:
    id: str
    name: str
    arguments: JsonObject | None
    fault: str | None = None
    """Why it cannot be run, in words for the model."""


def read_calls(reply: Reply, turn: int, now: Transition) -> list[ProposedCall]:
    most = now.limits.calls_per_turn
    fault = None
    if reply.finish == "cut_off":
        fault = "Not run: your reply was cut off. Make it shorter."
    elif len(reply.calls) > most:
        fault = f"Not run: one turn may make {most} calls at most (limits.calls_per_turn)."
    calls: dict[str, ProposedCall] = {}
    for index, call in enumerate(reply.calls[:most]):
        usable = (
            re.fullmatch(r"(?!sayso_)[\w.:-]{1,64}", call.id, re.ASCII) and call.id not in calls
        )
        call_id = call.id if usable else f"sayso_{turn}_{index}"
        name = re.sub(r"[^\w-]", "_", call.name[:64], flags=re.ASCII) or "_"
        arguments, malformed = _read_arguments(call, now)
        calls[call_id] = ProposedCall(call_id, name, arguments, fault or malformed)
    return list(calls.values())


def _read_arguments(call: ToolCall, now: Transition) -> tuple[JsonObject | None, str | None]:
    try:
        text = check_json(call.arguments.strip() or "{}", "the call")
        arguments = plain(loads(text), "the arguments", now.limits)
    except ValueError as error:
        cause = why_not_json(call.arguments, error)
        return None, f"Not run: the arguments are not valid JSON: {shorten(cause, 200)}"
    except SaysoError as error:
        return None, f"Not run: the arguments are not valid JSON: {shorten(str(error), 200)}"
    if not isinstance(arguments, dict):
        return None, "Not run: the arguments must be a JSON object."
    return arguments, None


def record_turn(reply: Reply, calls: list[ProposedCall], turn: int, now: Transition) -> int:
    made = [{"id": call.id, "name": call.name, "arguments": call.arguments} for call in calls]
    extra = {"extra": reply.extra} if reply.extra else {}
    entry = {"iteration": turn, "text": reply.text, "calls": made, **extra}
    return now.record("turn", entry | ({} if reply.room is None else {"room": reply.room}))


def record_step(label: str, type: str, outcome: Outcome, now: Transition) -> int:
    details = outcome.replace(value=None, seconds=0).to_json()
    return now.record("step", {"label": label, "type": type, "value": outcome.value, **details})


def record_observation(turn_seq: int, index: int, outcome: Outcome, now: Transition) -> None:
    outcome = outcome.replace(value=described(outcome.value))
    details = outcome.replace(seconds=0).to_json()
    entry = {"turn": turn_seq, "index": index, **details}
    text, most = as_text(outcome.value), now.limits.observation_chars
    if len(text) <= most:
        now.record("observation", entry)
    else:
        # The whole is kept apart, because every later turn reads all the observations.
        cut = f"{text[:most]}\n[Cut: {len(text) - most:,} more characters are not shown.]"
        now.record("observation", entry | {"value": cut, "cut": True})
        now.record("whole_observation", entry)
