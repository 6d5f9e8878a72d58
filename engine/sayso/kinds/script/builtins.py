"""The functions that every script has."""

import re
from collections.abc import Callable

from sayso.kinds.script import members, operators, values
from sayso.kinds.script.call_site import LATER, VIA, CallSite
from sayso.kinds.script.errors import ScriptError
from sayso.kinds.script.heap import CELL, Value, length
from sayso.kinds.script.tasks import ENDED

_TRAILING_LIST = re.compile(r"[(\[]([^()\[\]/]{1,40}(?:/[^()\[\]/]{1,40})+)[)\]][\s?:.]*$")
_MOST_OPTIONS = 100
_LONGEST_WAIT = 10 * 365 * 86_400


def _print(site: CallSite, *items: Value) -> None:
    site.heap.state["output"].append(" ".join(values.show(site.heap, item) for item in items))


def _len(site: CallSite, value: Value) -> int:
    return len(operators.sequence(site.heap, value, "len"))


def _range(site: CallSite, first: Value, last: Value = LATER, step: Value = 1) -> Value:
    bounds = [0, first, step] if last is LATER else [first, last, step]
    start, stop, step = (site.expect(each, "Int", "A bound of range") for each in bounds)
    if step == 0:
        raise ScriptError("The step of range cannot be 0.")
    site.heap.reserve(
        max(0, (stop - start) // step) * (CELL + max(length(start), length(stop)) // CELL * CELL)
    )
    return site.heap.array(list(range(start, stop, step)))


def _number(convert: type) -> Callable[[CallSite, Value], Value]:
    def built_in(site: CallSite, value: Value) -> Value:
        site.heap.reserve(length(value))
        try:
            return operators.bounded(site.heap, convert(value))
        except (ValueError, TypeError, OverflowError):
            shown = values.show(site.heap, value)[:40]
            raise ScriptError(
                f"{shown!r} cannot be read as {convert.__name__.capitalize()}."
            ) from None

    return built_in


def _push(site: CallSite, array: Value, item: Value) -> Value:
    site.heap[site.expect(array, "Array", "The first argument of push")]["items"].append(item)
    return array


def _assert(site: CallSite, holds: Value, message: Value = "An assertion failed.") -> None:
    if not values.truthy(site.heap, holds):
        raise ScriptError(values.show(site.heap, message))


def _audit_log(site: CallSite) -> Value:
    site.heap.reserve(len(site.heap.state["audit"]) * CELL)
    return site.heap.array(list(site.heap.state["audit"]))


def _start(site: CallSite, reference: Value) -> object:
    agent = site.heap[site.expect(reference, "Agent", "What is started")]
    if agent["status"] != "created":
        raise ScriptError(f"{agent['name']} can be started only once, and is {agent['status']}.")
    site.tasks.begin(reference, site.heap.scope(agent["outer"], {VIA: f"agent:{agent['name']}"}))
    site.tasks.hand_over(reference)
    return LATER


def _pause(site: CallSite, reason: Value = None, options: Value = None) -> object:
    who = site.task["name"] if site.task["is"] == "agent" else "The script"
    text = f"{who} is paused." if reason in (None, "") else values.show(site.heap, reason)
    if options is not None:
        labels = site.heap[site.expect(options, "Array<String>", "The options")]["items"]
    else:
        listed = _TRAILING_LIST.search(text[-2_000:])
        is_list = listed and not re.fullmatch(r"[\d/ ]+", listed[1])  # Not a date or 1/2.
        labels = [each.strip() for each in listed[1].split("/")] if listed and is_list else []
    if len(labels) > _MOST_OPTIONS:
        raise ScriptError(f"A question can have {_MOST_OPTIONS} options at most.")
    site.heap.reserve(sum(map(len, labels)))
    site.tasks.pause(reason, text=text, options=[x for x in dict.fromkeys(labels) if x.strip()])
    return LATER


def _ask_human(site: CallSite, question: Value, options: Value = None) -> object:
    return _pause(site, site.expect(question, "String", "The question"), options)


def _resume(site: CallSite, reference: Value, value: Value = None) -> object:
    agent = site.heap[site.expect(reference, "Agent", "What is resumed")]
    if agent["status"] != "paused":
        raise ScriptError(f"{agent['name']} is {agent['status']}, so it cannot be resumed.")
    site.tasks.release(reference, value)
    site.tasks.hand_over(reference)
    return LATER


def _await(site: CallSite, reference: Value) -> Value:
    if site.heap.kind(reference) not in ("agent", "future"):
        raise ScriptError(
            f"await needs an Agent or a Future, not {values.type_of(site.heap, reference)}."
        )
    task = site.heap[reference]
    if task["status"] == "created":
        raise ScriptError(f"{task['name']} has not been started.")
    if task["status"] == "failed":
        raise ScriptError(**task["error"])
    if task["is"] == "agent" and task["status"] != "running":
        return reference
    if task["status"] in ENDED:
        return task["result"]
    site.tasks.wait_for(reference)
    return LATER


def _send(site: CallSite, reference: Value, message: Value) -> None:
    agent = site.heap[site.expect(reference, "Agent", "What is sent to")]
    if site.tasks.needs.get(agent.get("need", ""), {}).get("type") == "message":
        site.tasks.release(reference, message)
        site.tasks.ready.append(reference)
    else:
        agent.setdefault("mail", []).append(message)


def _receive(site: CallSite, seconds: Value = None) -> Value:
    if site.task["is"] != "agent":
        raise ScriptError("Only an agent can receive.")
    if site.task.get("mail"):
        return site.task["mail"].pop(0)
    if seconds is not None:
        seconds = min(max(site.expect(seconds, "Float", "The timeout"), 0), _LONGEST_WAIT)
    site.tasks.need("message", seconds=seconds)
    return LATER


def _inference(
    site: CallSite,
    provider: Value,
    id: Value = None,
    *,
    response_template: Value = "(mock reasoning about: {prompt})",
    confidence: Value = 0.5,
    temperature: Value = None,
    max_tokens: Value = None,
) -> Value:
    if provider not in ("mock", "openai"):
        raise ScriptError('The provider is "mock", or "openai" for the configured model.')
    optional = {"id": (id, "String"), "temperature": (temperature, "Float")}
    optional |= {"max_tokens": (max_tokens, "Int")}
    model = {k: v if v is None else site.expect(v, type, k) for k, (v, type) in optional.items()}
    if temperature is not None:
        model["temperature"] = float(temperature)
    model["template"] = site.expect(response_template, "String", "response_template")
    model["confidence"] = _number(float)(site, site.expect(confidence, "Float", "confidence"))
    return site.heap.new({"is": "model", "name": id or provider, "provider": provider, **model})


def _ask(site: CallSite, prompt: Value) -> Value:
    if (model := site.setting("set delegation")) is None:
        raise ScriptError("ask has no model. First write: set delegation = MODEL")
    return members.ask(site, model, prompt)


def _has(site: CallSite, record: Value, key: Value) -> bool:
    entries = site.heap[site.expect(record, "Record", "The first argument of has")]["entries"]
    return values.key_of(site.heap, key, "The key") in entries


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "print": _print,
    "len": _len,
    "range": _range,
    "str": lambda site, value: values.show(site.heap, value),
    "int": _number(int),
    "float": _number(float),
    "type_of": lambda site, value: values.type_of(site.heap, value),
    "push": _push,
    "assert": _assert,
    "audit_log": _audit_log,
    "start": _start,
    "pause": _pause,
    "ask_human": _ask_human,
    "resume": _resume,
    "await": _await,
    "send": _send,
    "receive": _receive,
    "inference": _inference,
    "ask": _ask,
    "has": _has,
}
