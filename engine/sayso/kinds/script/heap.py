"""A script's objects, by id, so that aliases and closures survive as JSON.

A value is nil, a bool, a number, a string or a reference `{"@": id}`. A script can make no dict,
and every key that it chooses is stored behind a prefix, so nothing can imitate a reference.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias

from sayso.base.errors import LimitPassed
from sayso.base.limits import Limits

Value: TypeAlias = Any
Object: TypeAlias = dict[str, Any]

CELL = 64
"""What one value counts as, in bytes. Making or reading that many bytes costs one step."""


def length(value: Value) -> int:
    """Of a text or a whole number, in characters."""
    if type(value) is str:
        return len(value)
    return value.bit_length() // 3 if type(value) is int else 0


class Heap:
    def __init__(self, state: Object, limits: Limits) -> None:
        self.state, self.limits = state, limits
        self.objects: dict[str, Object] = state["heap"]
        self.begin_instruction()

    def __getitem__(self, reference: Value) -> Object:
        return self.objects[reference["@"]]

    def new(self, made: Object) -> Value:
        self.state["made"] += 1
        self.objects[id := str(self.state["made"])] = made
        return {"@": id}

    def array(self, items: list[Value]) -> Value:
        return self.new({"is": "array", "items": items})

    def kind(self, value: Value) -> str | None:
        return self[value]["is"] if type(value) is dict else None

    def scope(self, outer: Value, names: Object) -> Value:
        return self.new({"is": "scope", "outer": outer, "names": names})

    def scopes(self, scope: Value) -> Iterator[Object]:
        """The names of each scope, from the innermost outward."""
        while scope:
            found = self.objects[scope["@"]]
            yield found["names"]
            scope = found["outer"]

    def holder(self, scope: Value, name: str) -> Object | None:
        for names in self.scopes(scope):
            if name in names:
                return names
        return None

    def begin_instruction(self) -> None:
        """Nothing can interrupt one, so it may handle only as much as the script may hold."""
        self._ceiling = self.state["steps"] + 1 + self.limits.script_bytes // CELL

    def spend(self, steps: int) -> None:
        """Whatever takes longer for a larger value calls this, before or as it works."""
        self.state["steps"] = spent = self.state["steps"] + steps
        if spent > self._ceiling:
            what = "The script needs too much memory"
            raise LimitPassed(what, "script_bytes", self.limits.script_bytes)
        if spent > self.limits.script_steps:
            what = "The script takes too many steps without asking anyone"
            raise LimitPassed(what, "script_steps", self.limits.script_steps)

    def reserve(self, size: int) -> None:
        """Call it before making or reading something large."""
        self.spend(size // CELL)

    def visit(self, value: Value) -> None:
        """Call it for each value in a walk, which may meet the same one any number of times."""
        self.spend(1 + length(value) // CELL)

    def collect(self) -> int:
        """Drop what nothing can reach any more. Returns the size of the rest."""
        kept: dict[str, Object] = {}
        size, pending = 0, [value for key, value in self.state.items() if key != "heap"]
        while pending and size <= self.limits.script_bytes:
            value = pending.pop()
            size += CELL
            if type(value) is str:
                size += len(value)
            elif type(value) is int:
                size += value.bit_length() // 3
            elif type(value) is list:
                pending += value
            elif type(value) is dict and "@" not in value:
                pending += value.values()
                size += sum(map(len, value))
            elif type(value) is dict and value["@"] not in kept:
                pending.append(kept.setdefault(value["@"], self[value]))
        self.objects = self.state["heap"] = kept
        self.limits.check("script_bytes", size, "The script needs too much memory")
        return size
