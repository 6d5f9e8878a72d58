"""The language's values: their types, how they print, and how they cross to and from JSON."""

from collections.abc import Iterator

from sayso.base.values import Written
from sayso.kinds.script.errors import ScriptError
from sayso.kinds.script.heap import CELL, Heap, Object, Value

KEY = "."
"""Stands before each key of a memory or a record."""

_DEEPEST = 100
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
    if type(value) is str and value and start_of(value) in heap.state["answers"]:
        raise ScriptError(
            'An answer is text, so even "no" would count as true. Compare it: == or !=.'
        )
    return bool(heap[value].get("items", True) if type(value) is dict else value)


def expect(heap: Heap, value: Value, wanted: str | None, what: str) -> Value:
    if wanted and not _conforms(heap, value, wanted):
        raise ScriptError(f"{what} must be {wanted}, but is {type_of(heap, value)}.")
    return value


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
    pieces, size = [], 0
    for piece in _pieces(heap, value, 0):
        pieces.append(piece)
        size += len(piece) + 4
        heap.limits.check("script_bytes", size, "The script needs too much memory")
    heap.spend(len(pieces) + size // CELL)
    return "".join(pieces)


def _pieces(heap: Heap, value: Value, depth: int) -> Iterator[str]:
    if (kind := heap.kind(value)) not in ("array", "record"):
        yield _show_flat(heap[value]) if kind else _show_scalar(value)
        return
    yield "[" if kind == "array" else "{"
    for index, (key, item) in enumerate(_parts(heap[value], depth)):
        yield ", " * bool(index) + (f"{key}: " if kind == "record" else "")
        yield from _pieces(heap, item, depth + 1)
    yield "]" if kind == "array" else "}"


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


def _parts(found: Object, depth: int) -> Iterator[tuple[str, Value]]:
    if depth > _DEEPEST:
        raise ScriptError(f"An array holds itself, or is nested more than {_DEEPEST} deep.")
    if found["is"] == "array":
        return (("", item) for item in found["items"])
    return ((key.removeprefix(KEY), item) for key, item in found["entries"].items())


def equal(heap: Heap, one: Value, other: Value, depth: int = 0) -> bool:
    if type(one) is not dict or type(other) is not dict:
        # Inside an array the language lets true equal 1.
        return bool(one == other and (depth or (type(one) is bool) == (type(other) is bool)))
    a, b = heap[one], heap[other]
    if a is b or a["is"] != b["is"] or a["is"] not in ("array", "record"):
        return a is b or (a["is"] in ("answer", "builtin") and a == b)
    left, right = (sorted(_parts(each, depth), key=lambda part: part[0]) for each in (a, b))
    heap.spend(len(left) + len(right))
    pairs = zip(left, right, strict=False)
    return len(left) == len(right) and all(
        x[0] == y[0] and equal(heap, x[1], y[1], depth + 1) for x, y in pairs
    )


def from_json(heap: Heap, data: Value) -> Value:
    if isinstance(data, list):
        return heap.array([from_json(heap, item) for item in data])
    if not isinstance(data, dict):
        return data
    entries = {KEY + key: from_json(heap, item) for key, item in data.items()}
    return heap.new({"is": "record", "entries": entries})


def to_json(heap: Heap, value: Value) -> Value:
    """A memory becomes an object, which is how a script makes one."""
    size = 0

    def convert(value: Value, depth: int) -> Value:
        nonlocal size
        size += CELL + (len(value) if type(value) is str else 0)
        heap.limits.check("script_bytes", size, "The script needs too much memory")
        if (kind := heap.kind(value)) is None:
            return value
        if kind not in ("array", "record", "memory"):
            raise ScriptError(f"{type_of(heap, value)} is not data, and cannot leave the script.")
        parts = [
            (key, convert(x, depth + 1)) for key, x in _parts({"entries": {}} | heap[value], depth)
        ]
        return [item for _, item in parts] if kind == "array" else dict(parts)

    return convert(value, 0)
