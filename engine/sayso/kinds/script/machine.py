"""The stack machine. Between any two instructions its state is plain JSON."""

from itertools import chain

from sayso.base.errors import LimitPassed
from sayso.base.limits import Limits
from sayso.kinds.script import members, operators, values
from sayso.kinds.script.builtins import FUNCTIONS
from sayso.kinds.script.call_site import LATER, CallSite
from sayso.kinds.script.calling import call
from sayso.kinds.script.compiler import Instruction, Program
from sayso.kinds.script.errors import ScriptError
from sayso.kinds.script.heap import CELL, Heap, Object, Value
from sayso.kinds.script.tasks import Tasks

_SLICE, _LONGEST_SLICE = 10_000, 40_000
_TURN = 5_000
"""After this many instructions another task gets a turn, so that one may poll another."""


def first_state(program: Program, input: Object, limits: Limits) -> Object:
    state: Object = {"heap": {}, "made": 0, "ready": [], "needs": {}, "output": [], "error": None}
    # The log is kept only if the script can read it.
    state |= {
        "steps": 0,
        "turn": 0,
        "answers": [],
        "size": 0,
        "audit": [] if "audit_log" in program.names else None,
    }
    heap = Heap(state, limits)
    used = [name for name in FUNCTIONS if name in program.names]
    names = {name: heap.new({"is": "builtin", "name": name}) for name in used}
    names |= {"input": values.from_json(heap, input)} if "input" in program.names else {}
    state["main"] = heap.new({"is": "main", "name": "the script", "pc": 0})
    Tasks(heap).begin(state["main"], heap.scope(None, names))
    state["ready"].append(state["main"])
    return state


class Machine:
    """Has one `do_` method for each instruction."""

    def __init__(self, code: list[Instruction], state: Object, limits: Limits) -> None:
        self.code, self.state, self.line = code, state, 0
        self.heap = Heap(state, limits)
        self.tasks = Tasks(self.heap)

    def run(self, steps: int | None = None) -> None:
        """Run one slice. The more there is to save, the longer it is, so saving stays cheap."""
        state, ready = self.state, self.tasks.ready
        end = state["steps"] + (steps or min(max(_SLICE, state["size"] // CELL), _LONGEST_SLICE))
        try:
            while ready and state["steps"] < end:
                self._step(self.heap[ready[0]])
                state["turn"] = (state["turn"] + 1) % _TURN
                if ready and not state["turn"]:
                    ready.append(ready.pop(0))
            state["size"] = self.heap.collect()
        except LimitPassed as passed:
            raise ScriptError(str(passed), self.line) from None

    def needs(self) -> dict[str, Object]:
        """What the outside can do for it. A pause is a question only once all else has stopped."""
        needs = {
            n: each for n, each in self.tasks.needs.items() if each.get("seconds", 0) is not None
        }
        others = {number: each for number, each in needs.items() if each["type"] != "question"}
        return others if others or self.tasks.ready else needs

    def meet(self, number: str, value: Value) -> None:
        need = self.tasks.needs[number]
        if need["type"] == "question":
            self.state["steps"] = 0
            if (start := values.start_of(value)) not in self.state["answers"]:
                self.state["answers"].append(start)
        self.heap.begin_instruction()
        if need["type"] == "model":
            value = members.answer(self.heap, need["asked"], value)
        else:
            value = values.from_json(self.heap, value)
        self.tasks.release(need["task"], value)
        self.tasks.ready.append(need["task"])

    def take_output(self) -> str:
        lines, self.state["output"] = self.state["output"], []
        return "".join(f"{line}\n" for line in lines)

    @property
    def ended(self) -> bool:
        failed = self.heap[self.state["main"]]["status"] == "failed"
        return failed or not (self.tasks.ready or self.needs())

    def result(self) -> Value:
        """What the top level returned. Raises the first fault of any task."""
        main = self.heap[self.state["main"]]
        if error := main.get("error") or self.state["error"]:
            raise ScriptError(**error)
        if main["status"] != "completed":
            line = self.code[main["pc"] - 1][1]
            raise ScriptError("This waits for an agent that waits for ever.", line)
        self.heap.begin_instruction()
        return values.to_json(self.heap, main["result"])

    def _step(self, task: Object) -> None:
        self.heap.begin_instruction()
        try:
            if "doomed" in task:
                raise ScriptError(**task.pop("doomed"))
            name, self.line, *operands = self.code[task["pc"]]
            task["pc"] += 1
            self.heap.spend(1)
            getattr(self, f"do_{name}")(task, task["stack"], *operands)
        except ScriptError as fault:
            fault.line = fault.line or self.line
            self.heap.begin_instruction()
            self.heap.visit(fault.cause)
            while task["frames"]:
                self._leave_frame(task, fault)
            self.tasks.fail({"cause": fault.cause, "line": fault.line})

    def _leave_frame(self, task: Object, fault: ScriptError | None) -> Object:
        frame = task["frames"].pop()
        task["pc"], task["scope"], subject = (
            frame["pc"],
            frame["scope"],
            self.heap[frame["subject"]],
        )
        del task["stack"][frame["base"] :]
        if frame["why"] != "call":
            members.conclude(
                CallSite(self.heap, self.tasks, task, frame["line"]), subject, frame["why"], fault
            )
        return subject

    def do_push(self, task: Object, stack: list[Value], value: Value) -> None:
        stack.append(value)

    def do_pop(self, task: Object, stack: list[Value], count: int) -> None:
        del stack[-count:]

    def do_load(self, task: Object, stack: list[Value], name: str) -> None:
        if (names := self.heap.holder(task["scope"], name)) is None:
            known = (x for names in self.heap.scopes(task["scope"]) for x in names if " " not in x)
            words = chain(FUNCTIONS, ("true", "false", "nil"), known)
            raise values.misspelt(self.heap, "variable", name, words)
        stack.append(names[name])

    def do_store(self, task: Object, stack: list[Value], name: str) -> None:
        names = self.heap.holder(task["scope"], name) or self.heap[task["scope"]]["names"]
        names[name] = stack[-1]

    def do_define(self, task: Object, stack: list[Value], name: str) -> None:
        self.heap[task["scope"]]["names"][name] = stack.pop()

    def do_check(self, task: Object, stack: list[Value], name: str, type: str) -> None:
        values.expect(self.heap, stack[-1], type, name)

    def do_enter(self, task: Object, stack: list[Value]) -> None:
        task["scope"] = self.heap.scope(task["scope"], {})

    def do_leave(self, task: Object, stack: list[Value], count: int) -> None:
        for _ in range(count):
            task["scope"] = self.heap[task["scope"]]["outer"]

    def do_jump(self, task: Object, stack: list[Value], to: int) -> None:
        task["pc"] = to

    def do_unless(self, task: Object, stack: list[Value], to: int) -> None:
        if not values.truthy(self.heap, stack.pop()):
            task["pc"] = to

    def do_keep_if(self, task: Object, stack: list[Value], truth: bool, to: int) -> None:
        if values.truthy(self.heap, stack[-1]) == truth:
            task["pc"] = to
        else:
            stack.pop()

    def do_next(self, task: Object, stack: list[Value], to: int) -> None:
        items, index = operators.sequence(self.heap, stack[-2], "for"), stack[-1]
        if index < len(items):
            stack[-1:] = [index + 1, items[index]]
        else:
            task["pc"] = to

    def do_array(self, task: Object, stack: list[Value], count: int) -> None:
        stack.append(self.heap.array(_take(stack, count)))

    def do_not(self, task: Object, stack: list[Value]) -> None:
        stack[-1] = not values.truthy(self.heap, stack[-1])

    def do_negate(self, task: Object, stack: list[Value]) -> None:
        stack[-1] = -values.expect(self.heap, stack[-1], "Float", "What follows a minus")

    def do_binary(self, task: Object, stack: list[Value], sign: str) -> None:
        stack[-2:] = [operators.binary(self.heap, sign, stack[-2], stack[-1])]

    def do_index(self, task: Object, stack: list[Value]) -> None:
        stack[-2:] = [operators.index(self.heap, stack[-2], stack[-1])]

    def do_set_index(self, task: Object, stack: list[Value]) -> None:
        owner, key = _take(stack, 2)
        items = self.heap[values.expect(self.heap, owner, "Array", "What is assigned into")][
            "items"
        ]
        items[operators.position(self.heap, items, key)] = stack[-1]

    def do_member(self, task: Object, stack: list[Value], name: str) -> None:
        stack[-1] = members.member(self.heap, stack[-1], name)

    def do_make(self, task: Object, stack: list[Value], declared: Object) -> None:
        closure = {"outer": task["scope"]} if "entry" in declared or "pc" in declared else {}
        stack.append(self.heap.new(declared | closure))

    def do_name(self, task: Object, stack: list[Value], name: str) -> None:
        stack[-1] = self.heap.new(self.heap[stack[-1]] | {"name": name})

    def do_call(self, task: Object, stack: list[Value], count: int, labels: list[str]) -> None:
        labelled = dict(zip(labels, _take(stack, len(labels)), strict=True))
        callee, *arguments = _take(stack, count - len(labels) + 1)
        value = call(CallSite(self.heap, self.tasks, task, self.line), callee, arguments, labelled)
        if value is not LATER:
            stack.append(value)

    def do_return(self, task: Object, stack: list[Value]) -> None:
        value, nested = stack.pop(), bool(task["frames"])
        subject = self._leave_frame(task, None) if nested else task
        values.expect(self.heap, value, subject.get("returns"), f"What {subject['name']} returns")
        if nested:
            stack.append(value)
        else:
            self.tasks.finish(value)


def _take(stack: list[Value], count: int) -> list[Value]:
    taken = stack[len(stack) - count :]
    del stack[len(stack) - count :]
    return taken
