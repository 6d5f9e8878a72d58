"""Who runs next: the top level, agents and async tools take turns in a fixed order.

A task that waits for the outside leaves a need. Whoever drives the machine meets it.
"""

from sayso.kinds.script.heap import Heap, Object, Value

ENDED = ("completed", "failed")


class Tasks:
    def __init__(self, heap: Heap) -> None:
        self.heap, self.state = heap, heap.state
        self.ready: list[Value] = heap.state["ready"]
        """The first is the one that is running."""
        self.needs: dict[str, Object] = heap.state["needs"]

    @property
    def current(self) -> Object:
        return self.heap[self.ready[0]]

    def begin(self, reference: Value, scope: Value) -> None:
        fresh: Object = {"stack": [], "frames": [], "waiters": []}
        self.heap[reference].update(fresh, status="running", scope=scope, top=scope)

    def hand_over(self, reference: Value) -> None:
        """Let a task run. Unless it is async, the current one waits until it pauses or ends."""
        if self.heap[reference]["detached"]:
            self.current["stack"].append(reference)
            self.ready.append(reference)
        else:
            self.wait_for(reference)
            self.ready.insert(0, reference)

    def wait_for(self, reference: Value) -> None:
        self.heap[reference]["waiters"].append(self.ready.pop(0))

    def need(self, type: str, **details: Value) -> None:
        """Stop the current task until this is met."""
        self.state["made"] += 1
        task, number = self.current, str(self.state["made"])
        task["need"], self.needs[number] = (
            number,
            {"type": type, "task": self.ready.pop(0), **details},
        )

    def release(self, reference: Value, value: Value) -> None:
        """Give a stopped task the value that it waits for. The caller says when it runs."""
        task = self.heap[reference]
        del self.needs[task.pop("need")]
        task["status"] = "running"
        task["stack"].append(value)

    def pause(self, reason: Value, **question: Value) -> None:
        task, reference = self.current, self.ready[0]
        task["status"], task["pause_reason"] = "paused", reason
        self.need("question", **question)
        if task["is"] == "agent":
            self._wake_waiters(task, reference)

    def finish(self, result: Value) -> None:
        task, reference = self.current, self.ready.pop(0)
        task.update(status="completed", result=result, stack=[], scope=None)
        self._wake_waiters(task, reference if task["is"] == "agent" else result)

    def fail(self, error: Object) -> None:
        """Those who wait for the current task are next, and fail in their turn."""
        task = self.current
        del self.ready[0]
        task.update(status="failed", error=error, stack=[], scope=None)
        self.state["error"] = self.state["error"] or error
        for waiter in task["waiters"]:
            self.heap[waiter]["doomed"] = error
        self._wake_waiters(task, None)

    def _wake_waiters(self, task: Object, value: Value) -> None:
        for waiter in task["waiters"]:
            self.heap[waiter]["stack"].append(value)
        self.ready[:0], task["waiters"] = task["waiters"], []
