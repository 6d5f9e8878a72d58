"""A script's objects, by id, so that aliases and closures survive as JSON.

A value is nil, a bool, a number, a string or a reference `{"@": id}`. A script can make no dict,
and every key that it chooses is stored behind a prefix, so nothing can imitate a reference.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias

from sayso.base.limits import Limits

Value: TypeAlias = Any
Object: TypeAlias = dict[str, Any]

CELL = 64
"""What one value counts as, in bytes. Making that many bytes costs one step."""


class Heap:
    def __init__(self, state: Object, limits: Limits) -> None:
        self.state, self.limits = state, limits
        self.objects: dict[str, Object] = state["heap"]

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

    def spend(self, steps: int) -> None:
        self.state["steps"] += steps
        if self.state["steps"] > self.limits.script_steps:
            what = "The script takes too many steps without asking anyone"
            self.limits.check("script_steps", self.state["steps"], what)

    def reserve(self, size: int) -> None:
        """Call it before making something large."""
        self.limits.check("script_bytes", size, "The script needs too much memory")
        self.spend(size // CELL)

    def collect(self) -> int:
        """Drop what nothing can reach any more. Returns the size of the rest."""
        kept: dict[str, Object] = {}
        size, pending = 0, [value for key, value in self.state.items() if key != "heap"]
        while pending:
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
