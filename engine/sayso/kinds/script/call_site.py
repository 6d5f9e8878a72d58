"""Where a call is made: its task, its scope and its line."""

from dataclasses import dataclass

from sayso.kinds.script.errors import ScriptError
from sayso.kinds.script.heap import Heap, Object, Value
from sayso.kinds.script.tasks import Tasks
from sayso.kinds.script.values import expect

LATER = object()
"""Returned by a call whose value will be put on the stack by someone else."""

VIA = "via "
"""Names a scope in the audit log. With its space it is no variable, like `policy NAME`."""


@dataclass(frozen=True)
class CallSite:
    heap: Heap
    tasks: Tasks
    task: Object
    line: int

    def expect(self, value: Value, wanted: str, what: str) -> Value:
        return expect(self.heap, value, wanted, what)

    def setting(self, name: str) -> Value:
        """The nearest `policy` or `set` of that name, if there is one."""
        return (self.heap.holder(self.task["scope"], name) or {}).get(name)

    def permit(self, subject: Object, capability: str | None, *, lined: bool = True) -> None:
        if capability and self.setting(f"policy {capability}") is False:
            self.audit(subject, f"denied (capability '{capability}' denied by policy)", lined=lined)
            raise ScriptError(f"{subject['name']} requires {capability}, which a policy denies.")

    def audit(self, subject: Object, event: str, *, lined: bool = True) -> None:
        if (log := self.heap.state["audit"]) is None:
            return
        kind = f"{subject['kind']} action" if "kind" in subject else subject["is"]
        around = [names[VIA] for names in self.heap.scopes(self.task["scope"]) if VIA in names]
        via = f" (via {' > '.join(reversed(around))})" if around else ""
        log.append(f"[line {self.line}] " * lined + f"{kind} '{subject['name']}' -> {event}{via}")
        self.heap.visit(log[-1])

    def bind(self, function: Object, arguments: list[Value], via: str | None = None) -> Value:
        """A scope that holds a call's arguments."""
        name, parameters = function["name"], function["parameters"]
        if len(arguments) != len(parameters):
            raise ScriptError(
                f"{name} takes {len(parameters)} argument(s), and got {len(arguments)}."
            )
        names = {VIA: f"{via}:{name}"} if via else {}
        for (parameter, type), value in zip(parameters, arguments, strict=True):
            names[parameter] = self.expect(value, type, f"The argument {parameter} of {name}")
        return self.heap.scope(function["outer"], names)

    def enter(self, subject: Value, why: str, pc: int, scope: Value) -> object:
        task = self.task
        self.heap.limits.check(
            "script_depth", len(task["frames"]) + 1, "Calls are nested too deeply"
        )
        back = {"pc": task["pc"], "scope": task["scope"], "base": len(task["stack"])}
        task["frames"].append({"subject": subject, "why": why, "line": self.line, **back})
        task["pc"], task["scope"] = pc, scope
        return LATER
