"""What follows a dot: the fields and methods of agents, actions, memories and models."""

from collections.abc import Callable

from sayso.base.specs import unknown
from sayso.kinds.script import operators
from sayso.kinds.script.call_site import LATER, CallSite
from sayso.kinds.script.errors import ScriptError
from sayso.kinds.script.heap import Heap, Object, Value
from sayso.kinds.script.tasks import ENDED
from sayso.kinds.script.values import KEY, key_of, type_of

_FIELDS = {
    "agent": ("status", "name", "pause_reason", "doc"),
    "prepared": ("state", "name", "kind", "approved"),
    "answer": ("value", "confidence", "source"),
    "memory": ("name", "kind"),
    "model": ("name",),
    "future": ("done",),
}


def member(heap: Heap, owner: Value, name: str) -> Value:
    if (kind := heap.kind(owner)) == "record":
        return operators.index(heap, owner, name)
    fields, methods = _FIELDS.get(kind or "", ()), METHODS.get(kind or "", {})
    if name in fields:
        return heap[owner]["status"] in ENDED if name == "done" else heap[owner].get(name)
    if name in methods:
        label = f"{heap[owner]['name']}.{name}"
        heap.reserve(len(label))
        return heap.new({"is": "builtin", "name": label, "owner": owner, "method": name})
    if kind == "agent" and (names := heap.holder(heap[owner].get("top"), name)):
        return names[name]
    raise ScriptError(
        unknown(f"member of this {type_of(heap, owner)} called", name, [*fields, *methods])
    )


def _in_state(site: CallSite, reference: Value, verb: str, *states: str) -> Object:
    action = site.heap[reference]
    if action["state"] not in states:
        wanted = " or ".join(states)
        raise ScriptError(
            f"To {verb}, {action['name']} must be {wanted}, but it is {action['state']}."
        )
    return action


def _verify(site: CallSite, reference: Value) -> Value:
    action = _in_state(site, reference, "verify", "prepared")
    action["state"] = "denied"
    site.permit(action, action["capability"])
    action["state"] = "verified"
    site.audit(action, "verified")
    return reference


def _approve(site: CallSite, reference: Value) -> Value:
    _in_state(site, reference, "approve", "prepared", "verified")["approved"] = True
    return reference


def _commit(site: CallSite, reference: Value) -> object:
    action = _in_state(site, reference, "commit", "verified")
    action["state"] = "denied"
    site.permit(action, action["capability"], lined=False)
    if action["approval"] and not action["approved"]:
        site.audit(action, "denied (requires approval)", lined=False)
        raise ScriptError(f"{action['name']} requires approval. Call approve() before commit().")
    # Its body may pause, and nobody may commit it a second time meanwhile.
    action["state"] = "committing"
    return site.enter(reference, "commit", action["entry"], action["scope"])


def _rollback(site: CallSite, reference: Value) -> object:
    action = _in_state(site, reference, "roll back", "committed")
    if "undo" not in action:
        raise ScriptError(f"{action['name']} is irreversible.")
    site.permit(action, action["capability"])
    action["state"] = "rolling_back"
    return site.enter(reference, "rollback", action["undo"], action["scope"])


def conclude(site: CallSite, action: Object, why: str, fault: ScriptError | None) -> None:
    """The body of a commit or a rollback has ended."""
    states = {"commit": ("committed", "failed"), "rollback": ("rolled_back", "committed")}
    action["state"] = states[why][fault is not None]
    event = f"failed ([line {fault.line}] {fault.cause})" if fault else action["state"]
    site.audit(action, event, lined=why == "rollback")


def _entries(site: CallSite, memory: Value) -> Object:
    entries: Object = site.heap[memory].setdefault("entries", {})
    return entries


def _key(site: CallSite, key: Value) -> str:
    return key_of(site.heap, key, "A memory's key")


def _remember(site: CallSite, memory: Value, key: Value, value: Value) -> None:
    _entries(site, memory)[_key(site, key)] = value


def _forget(site: CallSite, memory: Value, key: Value) -> None:
    _entries(site, memory).pop(_key(site, key), None)


def _keys(site: CallSite, owner: Value) -> Value:
    site.heap.spend(len(entries := _entries(site, owner)))
    site.heap.reserve(sum(map(len, entries)))
    return site.heap.array([key.removeprefix(KEY) for key in entries])


def ask(site: CallSite, reference: Value, prompt: Value) -> Value:
    model, prompt = site.heap[reference], site.expect(prompt, "String", "The prompt")
    if model["provider"] == "mock":
        template = model["template"]
        site.heap.reserve(len(template) + template.count("{prompt}") * len(prompt))
        return answer(site.heap, reference, template.replace("{prompt}", prompt))
    site.permit(model, f"model.{model['provider']}")
    settings = {key: model[key] for key in ("temperature", "max_tokens")}
    request = {"model": model["id"], "prompt": prompt, **settings}
    site.tasks.need("model", asked=reference, request=request, line=site.line)
    return LATER


def answer(heap: Heap, model: Value, text: str) -> Value:
    source, confidence = heap[model]["name"], heap[model]["confidence"]
    return heap.new({"is": "answer", "value": text, "confidence": confidence, "source": source})


METHODS: dict[str, dict[str, Callable[..., Value]]] = {
    "prepared": {"verify": _verify, "approve": _approve, "commit": _commit, "rollback": _rollback},
    "memory": {
        "remember": _remember,
        "recall": lambda site, memory, key: _entries(site, memory).get(_key(site, key)),
        "forget": _forget,
        "keys": _keys,
    },
    "model": {"ask": ask},
}
