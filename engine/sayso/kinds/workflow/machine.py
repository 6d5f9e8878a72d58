"""The workflow's state machine.

Each transition walks the frames from the top. A frame goes as far as it can, and stops at a step
whose effect has no outcome yet.
"""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from sayso.base.errors import Place, SaysoError
from sayso.kinds.definition import Definition, policy_for
from sayso.kinds.model_calls import record_step
from sayso.kinds.transition import STARTED_SEQ, Ending, Events, Transition, Undone
from sayso.kinds.workflow import results, retrying
from sayso.kinds.workflow.body import Body
from sayso.kinds.workflow.declared import Declared
from sayso.kinds.workflow.rehearsal import Known, Rehearsal
from sayso.kinds.workflow.scope import Pointer, StepScope, follow
from sayso.kinds.workflow.state import Frame, Loop, State, Stop
from sayso.kinds.workflow.step import Foreach, Step, address, inside
from sayso.kinds.workflow.steps.approval import EXPORTS, UNDECIDED, Approval
from sayso.kinds.workflow.steps.base import Done, StepContext
from sayso.language.templates import Reference
from sayso.records.effects import Outcome, Wait

# After this many items that needed no effect, let other runs and clicks have the processor.
_ITEMS_PER_TRANSITION = 200


class Block(Struct):
    """A list of steps, and what surrounds it."""

    steps: list[Step]
    at: Place
    outer: Sequence[dict[str, Pointer]]
    """The values of the frames around it, the innermost first."""
    label: str = ""
    top_step: int | None = None
    policy: str | None = None
    cleanup: bool = False


class Machine:
    def __init__(
        self,
        workflow: Definition,
        body: Body,
        declared: Declared,
        state: State,
        events: Events,
        now: Transition,
    ):
        self.workflow, self.body, self.declared = workflow, body, declared
        self.state, self.events, self.now = state, events, now
        self.items_left = _ITEMS_PER_TRANSITION

    def start(self) -> None:
        main = self.state.main
        main.values["input"] = (STARTED_SEQ, ("input",))
        if self.body.condition is None:
            return
        scope = StepScope(self.now, [main.values], 0, self.declared.is_optional)
        try:
            if not self.body.condition.holds(scope, self.now.limits):
                self.now.end("condition_not_met")
        except SaysoError as error:
            self.now.end("failed", error=f"The workflow's condition: {error}")

    def advance(self) -> None:
        state = self.state
        if state.breather in self.events.outcomes:
            state.breather = None
        if state.cleanup is None:
            if self.events.cancelled_by:
                self.halt(state.main, Stop(status="cancelled", error=self.events.cancellation))
            main = Block(self.body.actions, ("definition", "actions"), ())
            if not self.drive(state.main, main):
                return
            state.cleanup = Frame()
        outer = [state.main.values]
        at = ("definition", "finally")
        if self.drive(state.cleanup, Block(self.body.cleanup, at, outer, "finally ", cleanup=True)):
            self.end(state.main, state.cleanup)

    def end(self, main: Frame, cleanup: Frame) -> None:
        # A failed clean-up matters most: something is left that should have been undone.
        stop = cleanup.stop or main.stop
        if stop is None:
            undone = Undone(items=self.state.failed_items)
            self.now.ending = Ending(
                status="completed",
                result=follow(main.last, self.now) if main.last else None,
                undone=undone if self.state.short_steps else None,
            )
            return
        errors = [frame.stop.error or "" for frame in (main, cleanup) if frame.stop]
        status = "failed" if cleanup.stop or stop.status == "ok" else stop.status
        self.now.end(status, error=" ".join(errors))

    def drive(self, frame: Frame, block: Block) -> bool:
        """Take a frame as far as it can go. True once it has reached its end."""
        while frame.index < len(block.steps):
            # What has been made so far is stored, and leaves memory, before more is made.
            if not frame.busy and self.now.spent > self.now.limits.value_bytes:
                self.breathe(block)
                return False
            try:
                done = self.resume(frame, block) if frame.busy else self.begin(frame, block)
            except SaysoError as error:
                done = Done(Outcome(status="failed", error=str(error), attempted=False))
                self.conclude(frame, block, done)
            if frame.busy:
                return False
            if block.top_step is None:
                self.state.statuses.append(results.step_status(done))
            frame.index, frame.branch = frame.index + 1, 0
        return True

    def begin(self, frame: Frame, block: Block) -> Done | None:
        """Run the step's filters, and start the branch that they choose, if any."""
        first = block.steps[frame.index]
        if frame.stop and not _is_spared(first, frame.stop):
            return None
        scope = self.scope(frame, block)
        for branch, (step, _) in enumerate(first.branches()):
            frame.branch = branch
            if step.filter is None or step.filter.condition.holds(scope, self.now.limits):
                return self.launch(frame, block, scope)
            # Once denied, `@__approved` stays false, so that no later filter can read it as null.
            if isinstance(step.properties, Approval) and not (
                frame.stop and frame.stop.spares == "tests"
            ):
                label = _label(frame, block)
                seq = self.now.record("skipped", {"label": label, "value": UNDECIDED})
                frame.values |= {name: (seq, ("value", key)) for name, key in EXPORTS.items()}
        return None

    def launch(self, frame: Frame, block: Block, scope: StepScope) -> Done | None:
        step, at = self.current(frame, block)
        earlier = None if self.state.earlier is None else self.now.read(self.state.earlier)
        if earlier and (kept := retrying.recall(earlier, _label(frame, block), step)):
            return self.conclude(frame, block, kept)
        if not block.cleanup:
            self.now.require_room()
        self.look_ahead(step, frame, block, scope)
        if isinstance(step.properties, Foreach):
            frame.loop = self.open_loop(step.properties, scope)
            return self.resume(frame, block)
        policy = step.policy or block.policy or self.workflow.policy
        place = address(self.workflow.name, at)
        context = StepContext(scope, step.type, place, policy, policy_for(step.approval, policy))
        begun = step.properties.begin(context)
        if isinstance(begun, Done):
            return self.conclude(frame, block, begun)
        if earlier:
            retrying.take_over(earlier, _label(frame, block), begun)
        frame.effect = self.now.request(begun, cleanup=block.cleanup)
        return None

    def look_ahead(self, step: Step, frame: Frame, block: Block, scope: StepScope) -> None:
        """Before people are asked, rehearse the later steps with what has been learnt so far."""
        # The first step's rehearsal came with the input, and a clean-up does whatever it can.
        first = block.top_step is None and frame.index == 0
        if not (first or block.cleanup or frame.stop) and step.may_ask(self.now.toolbox):
            known = Known(scope, self.declared, unknown={"now", "__step"})
            rehearsal = Rehearsal(self.now.toolbox, self.now.limits)
            rehearsal.go_through(block.steps, known, block.label, frame.index)

    def resume(self, frame: Frame, block: Block) -> Done | None:
        if frame.loop:
            outcome = self.drive_loop(frame, block, frame.loop)
        else:
            outcome = self.events.outcomes.get(frame.effect or "")
        if outcome is None:
            return None
        frame.effect = frame.loop = None
        step, _ = self.current(frame, block)
        return self.conclude(frame, block, step.properties.finish(outcome))

    def conclude(self, frame: Frame, block: Block, done: Done) -> Done:
        step, _ = self.current(frame, block)
        outcome, label = done.outcome, _label(frame, block)
        title = step.properties.title or step.type
        seq = record_step(label, title, outcome, self.now)
        if block.cleanup and block.top_step is None:
            self.state.cleaned.append(seq)
        self.state.seconds += outcome.seconds
        declined = any(each.declined for each in outcome.decisions)
        if outcome.status != "ok" or outcome.fell_short or declined:
            self.state.short_steps = sorted({*self.state.short_steps, self.top_step(block)})
        frame.values |= {name: (seq, ("value", key)) for name, key in done.exports.items()}
        # So that `hasKey` tells a clean-up step whether there can be anything to undo.
        if outcome.attempted and (key := step.key(self.now.toolbox)):
            frame.values[key] = (seq, ("value",))
        if outcome.value is not None:
            frame.last = (seq, ("value",))
        if outcome.status != "ok":
            cause = f"{label.capitalize()} ({title}): {outcome.error}"
            error = outcome.error if isinstance(step.properties, Foreach) else cause
            branches = block.steps[frame.index].branches()
            guards = any(x.guards(self.now.toolbox) for x, _ in branches)
            frame.stop = _stop_after(frame.stop, block, done, error, guards)
        return done

    def open_loop(self, foreach: Foreach, scope: StepScope) -> Loop:
        total = len(foreach.items(scope, self.now.limits))
        return Loop(items=scope.locate(Reference.parse(foreach.items_path)), total=total)

    def drive_loop(self, frame: Frame, block: Block, loop: Loop) -> Outcome | None:
        step, at = self.current(frame, block)
        foreach = step.properties
        assert isinstance(foreach, Foreach)
        scope = self.scope(frame, block)
        each = Block(
            foreach.actions_to_execute,
            inside(at),
            scope.frames,
            _label(frame, block),
            scope.step,
            step.policy or block.policy,
            block.cleanup,
        )
        # A failure is noticed before any other item may take a further step.
        for index in sorted(loop.active, key=lambda index: not self.failing(loop.active[index])):
            self.drive_item(loop, foreach, each, index)
        while not loop.stop and loop.begun < loop.total:
            if len(loop.active) >= foreach.max_concurrency or not self.may_begin_item(block):
                return None
            seq, path = loop.items
            item = (seq, (*path, str(loop.begun)))
            loop.active[loop.begun] = Frame(values={"item": item, foreach.item_variable_name: item})
            loop.begun += 1
            self.drive_item(loop, foreach, each, loop.begun - 1)
        return None if loop.active else results.of_loop(loop, foreach, self.now)

    def drive_item(self, loop: Loop, foreach: Foreach, each: Block, index: int) -> None:
        item = loop.active[index]
        if not self.drive(item, replace(each, label=f"{each.label}, item {index + 1}, ")):
            return
        del loop.active[index]
        results.note_item(loop, foreach, index, item, self.now)
        failed = item.stop and item.stop.status == "failed"
        self.state.failed_items += bool(failed)
        if failed and foreach.failure_strategy == "stop_on_error" and not loop.stop:
            assert item.stop
            self.halt_loop(loop, item.stop)

    def failing(self, frame: Frame) -> bool:
        outcome = self.events.outcomes.get(frame.effect or "")
        return outcome is not None and outcome.status == "failed"

    def may_begin_item(self, block: Block) -> bool:
        self.items_left -= 1
        if self.items_left < 0:
            self.breathe(block)
        return self.items_left >= 0

    def breathe(self, block: Block) -> None:
        """Go on in the next transition."""
        if self.state.breather is None:
            self.state.breather = self.now.request(Wait(until=self.now.now), cleanup=block.cleanup)

    def halt(self, frame: Frame, stop: Stop) -> None:
        """Begin nothing more in a frame, and call off what it waits for."""
        frame.stop = stop
        if frame.effect:
            self.now.withdraw(frame.effect)
        if frame.loop:
            self.halt_loop(frame.loop, stop)

    def halt_loop(self, loop: Loop, stop: Stop) -> None:
        loop.stop = stop
        for item in loop.active.values():
            self.halt(item, Stop(status="cancelled", error="The loop was stopped."))

    def scope(self, frame: Frame, block: Block) -> StepScope:
        return StepScope(
            self.now, [frame.values, *block.outer], self.top_step(block), self.declared.is_optional
        )

    def top_step(self, block: Block) -> int:
        return len(self.state.statuses) if block.top_step is None else block.top_step

    @staticmethod
    def current(frame: Frame, block: Block) -> tuple[Step, Place]:
        step, at = block.steps[frame.index], (*block.at, frame.index)
        return list(step.branches(at))[frame.branch] if frame.branch else (step, at)


def _label(frame: Frame, block: Block) -> str:
    """Names a step in the trace, and tells a retry which step a result belongs to."""
    return f"{block.label}step {frame.index + 1}"


def _stop_after(
    earlier: Stop | None, block: Block, done: Done, error: str | None, guards: bool
) -> Stop:
    stop = Stop(status=done.outcome.status, error=error)
    if earlier and earlier.spares != "all":
        return earlier.replace(spares="none")
    if stop.status == "denied" and "__approved" in done.exports:
        stop.spares = "tests"
    elif block.cleanup and block.top_step is None and not guards:
        stop.spares = "all"  # Every `finally` step gets its turn, but none gets past a question.
    if earlier:
        stop.status, stop.error = earlier.status, f"{earlier.error} {error}"
    return stop


def _is_spared(step: Step, stop: Stop) -> bool:
    return stop.spares == "all" or (stop.spares == "tests" and step.tests("__approved"))
