"""The language's values: their types, how they print, and how they cross to and from JSON."""

from collections.abc import Iterable, Iterator
from itertools import islice

from sayso.base.specs import unknown
from sayso.base.values import Written
from sayso.kinds.script.errors import ScriptError
from sayso.kinds.script.heap import Heap, Object, Value, length

KEY = "."
"""Stands before each key of a memory or a record."""

_DEEPEST = 100
_MOST_SUGGESTED = 200
_SCALARS = {type(None): "Nil", bool: "Bool", int: "Int", float: "Float", str: "String"}
_SCALARS[Written] = "Float"
_ALIASES = {"def": "Function", "builtin": "Function", "prepared": "Action", "registered": "Tool"}
_CHECKED = {
    *_SCALARS.values(),
    *("Array", "Function", "Model", "Answer", "Agent", "Action", "Tool", "Memory", "Future"),
    *("Record", "Skill", "McpServer", "Python"),
}
_FORMS = {
    "def": "<fn {name}>",
    "builtin": "<builtin {name}>",
    "agent": "<agent {name} status={status}>",
    "tool": "<tool {name}>",
    "registered": "<tool {name}>",
    "action": "<{kind} action {name}>",
    "prepared": "<action {name} ({kind}) state={state}>",
    "model": "<model {name}>",
    "answer": "answer<{confidence:.2f}>({value})",
}


def type_of(heap: Heap, value: Value) -> str:
    if (kind := heap.kind(value)) is None:
        return _SCALARS[type(value)]
    return _ALIASES.get(kind, kind.capitalize())


def start_of(answer: Value) -> str:
    """Enough of an answer to know it again by."""
    return str(answer)[:60]


def truthy(heap: Heap, value: Value) -> bool:
    # By value, so that no variable, function or array can carry an answer past the check.
    if type(value) is str and value:
        heap.reserve(len(heap.state["answers"]))
        if start_of(value) in heap.state["answers"]:
            raise ScriptError(
                'An answer is text, so even "no" would count as true. Compare it: == or !=.'
            )
    return bool(heap[value].get("items", True) if type(value) is dict else value)


def expect(heap: Heap, value: Value, wanted: str | None, what: str) -> Value:
    if wanted and not _conforms(heap, value, wanted):
        raise ScriptError(f"{what} must be {wanted}, but is {type_of(heap, value)}.")
    return value


def key_of(heap: Heap, value: Value, what: str) -> str:
    """How a memory or a record stores the key that a script gives."""
    heap.reserve(len(expect(heap, value, "String", what)))
    return KEY + str(value)


def misspelt(heap: Heap, what: str, name: str, known: Iterable[str]) -> ScriptError:
    some = {each[:100] for each in islice(known, _MOST_SUGGESTED)}
    heap.spend(len(some) * min(len(name), 100) // 10)
    return ScriptError(unknown(what, name, some))


def _conforms(heap: Heap, value: Value, wanted: str) -> bool:
    name, _, inner = wanted.partition("<")
    found = type_of(heap, value)
    if name not in _CHECKED or (name, found) == ("Float", "Int"):
        return True
    if found != name or not inner or name not in ("Array", "Answer"):
        return found == name
    parts = heap[value]["items"] if name == "Array" else [heap[value]["value"]]
    heap.spend(len(parts))
    return all(_conforms(heap, part, inner[:-1]) for part in parts)


def show(heap: Heap, value: Value) -> str:
    pieces: list[str] = []

    def add(value: Value, depth: int) -> None:
        if (kind := heap.kind(value)) not in ("array", "record"):
            pieces.append(_show_flat(heap[value]) if kind else _show_scalar(value))
            return heap.visit(pieces[-1])
        heap.spend(1)
        pieces.append("[" if kind == "array" else "{")
        for index, (key, item) in enumerate(_parts(heap, heap[value], depth)):
            pieces.append(", " * bool(index) + (f"{key}: " if kind == "record" else ""))
            add(item, depth + 1)
        return pieces.append("]" if kind == "array" else "}")

    add(value, 0)
    return "".join(pieces)


def _show_scalar(value: Value) -> str:
    if value is None or type(value) is bool:
        return {None: "nil", True: "true", False: "false"}[value]
    return str(value)


def _show_flat(found: Object) -> str:
    if found["is"] == "memory":
        return f"<memory {found['name']} ({len(found.get('entries', ()))} entries)>"
    if found["is"] == "future":
        state = "ready" if found["status"] in ("completed", "failed") else "pending"
        return f"<future tool '{found['name']}' ({state})>"
    return _FORMS[found["is"]].format_map(found)


def _check_depth(depth: int) -> None:
    if depth > _DEEPEST:
        raise ScriptError(f"An array holds itself, or is nested more than {_DEEPEST} deep.")


def _parts(heap: Heap, found: Object, depth: int) -> Iterator[tuple[str, Value]]:
    _check_depth(depth)
    if found["is"] == "array":
        return (("", item) for item in found["items"])
    entries = found.get("entries", {})
    heap.reserve(sum(map(len, entries)))
    return ((key.removeprefix(KEY), item) for key, item in entries.items())


def equal(heap: Heap, one: Value, other: Value, depth: int = 0) -> bool:
    if type(one) is not dict or type(other) is not dict:
        if type(one) is str and length(other) == len(one):
            heap.reserve(len(one))
        # Inside an array the language lets true equal 1.
        return bool(one == other and (depth or (type(one) is bool) == (type(other) is bool)))
    a, b = heap[one], heap[other]
    if a is b or a["is"] != b["is"] or a["is"] not in ("array", "record", "answer", "builtin"):
        return a is b
    if a["is"] in ("answer", "builtin"):
        heap.reserve(sum(map(length, a.values())))
        return a == b
    _check_depth(depth)
    left, right = (each["items" if each["is"] == "array" else "entries"] for each in (a, b))
    if len(left) != len(right):
        return False
    heap.spend(len(left))
    if a["is"] == "record":
        heap.reserve(sum(map(len, left)))
        if left.keys() != right.keys():
            return False
        left, right = left.values(), map(right.get, left)
    return all(equal(heap, x, y, depth + 1) for x, y in zip(left, right, strict=True))


def from_json(heap: Heap, data: Value) -> Value:
    heap.visit(data)
    if isinstance(data, list):
        return heap.array([from_json(heap, item) for item in data])
    if not isinstance(data, dict):
        return data
    entries = {KEY + key: from_json(heap, item) for key, item in data.items()}
    return heap.new({"is": "record", "entries": entries})


def to_json(heap: Heap, value: Value, depth: int = 0) -> Value:
    """A memory becomes an object, which is how a script makes one."""
    heap.visit(value)
    if (kind := heap.kind(value)) is None:
        return value
    if kind not in ("array", "record", "memory"):
        raise ScriptError(f"{type_of(heap, value)} is not data, and cannot leave the script.")
    parts = _parts(heap, heap[value], depth)
    if kind == "array":
        return [to_json(heap, item, depth + 1) for _, item in parts]
    return {key: to_json(heap, item, depth + 1) for key, item in parts}
