"""Moves a dialog's tasks through their steps: hooks, validation and routes. It needs no model."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import assert_never, cast

from sayso.base.errors import Invalid
from sayso.base.sizes import Room, size_of
from sayso.base.values import Json, JsonObject, is_number, plain
from sayso.kinds.dialog import hooks
from sayso.kinds.dialog.expressions import ABSENT, StepScope, fill, fill_all, look_up
from sayso.kinds.dialog.hooks import Act, HookName
from sayso.kinds.dialog.state import Hint, Job, Progress, State
from sayso.kinds.dialog.task import DialogStep, Task
from sayso.kinds.transition import Transition
from sayso.language.schemas import conform
from sayso.records.effects import CallAction


@dataclass(frozen=True)
class StepRunner:
    """Each method does one job, and returns those that must come next."""

    tasks: list[Task]
    state: State
    now: Transition

    def step(self, task: int) -> DialogStep:
        return self.tasks[task].step(self.state.tasks[task].current_step_id)

    def scope(self, task: int) -> JsonObject:
        progress, run = self.state.tasks[task], self.now.run
        moment = datetime.fromtimestamp(self.now.now, UTC)
        session = {
            "id": run.id,
            "agent": {"name": run.chain[-1]},
            "datetime": moment.isoformat(timespec="seconds"),
            "date": moment.date().isoformat(),
            "day_of_week": moment.strftime("%A"),
            "timezone": "UTC",
            "language": "en",
            "source": run.partner,
            "target": "sayso",
        }
        own = {"local": progress.local, "inputs": progress.current_step_inputs}
        optional = {each.name for each in self.step(task).inputs if not each.required}
        return StepScope(self.state.variables | own | {"vars": {"session": session}}, optional)

    def instructions(self, task: int) -> list[str]:
        scope, room = self.scope(task), Room("What the model is told")
        return [
            fill(x.text, scope, room)
            for x in self.step(task).instructions
            if x.applies(scope, self.now.limits)
        ]

    def activate(self, task: int) -> list[Job]:
        if task in self.state.tasks:
            return []
        first = self.tasks[task].steps[0].id
        self.state.tasks[task] = Progress(current_step_id=first)
        for declared in self.tasks[task].variables:
            scope = self.scope(task)
            if declared.has_value and look_up(declared.name, scope) is ABSENT:
                self._write(task, declared.name, declared.evaluate(scope, self.now.limits))
        return [*self._hook(task, "start"), Job(do="enter", task=task, step=first)]

    def enter(self, task: int, step: str) -> list[Job]:
        self.count_move()
        progress, self.state.latest = self.state.tasks[task], task
        progress.current_step_id, progress.current_step_inputs = step, {}
        self.now.record("entered", {"step": step})
        return [*self._hook(task, "enter"), Job(do="bridge", task=task)]

    def bridge(self, task: int) -> list[Job]:
        """A step that must call a tool, and has nothing to collect or to call, submits itself."""
        step = self.step(task)
        others = set(step.tools.allow or []) - {self.tasks[task].tool_name}
        itself = step.tools.call and not (step.inputs or others)
        return self.submit(task, {}) if itself else []

    def submit(self, task: int, given: JsonObject) -> list[Job]:
        self.state.tasks[task].current_step_inputs |= given
        return [*self._hook(task, "presubmit"), Job(do="validate", task=task)]

    def validate(self, task: int) -> list[Job]:
        inputs = self.state.tasks[task].current_step_inputs
        if error := self._input_fault(task):
            given = (x for x in error.problems if x.at and x.at[0] in inputs)
            self.state.rejected = [str(each) for each in given]
            known = {each.name for each in self.step(task).inputs}
            for name in {x.at[0] for x in error.problems if x.at} | (inputs.keys() - known):
                inputs.pop(str(name), None)
            self.state.fault = f"The step is still open. {error}"
            return []
        self.state.submitted |= inputs
        return [*self._hook(task, "submit"), Job(do="route", task=task)]

    def _input_fault(self, task: int) -> Invalid | None:
        inputs = self.state.tasks[task].current_step_inputs
        try:
            conform(inputs, self.step(task).form({}), self.now.limits, formats=False)
        except Invalid as error:
            return error
        return None

    def route(self, task: int) -> list[Job]:
        progress, scope = self.state.tasks[task], self.scope(task)
        for route in self.step(task).next:
            if progress.current_step_inputs.keys() >= set(route.requires) and route.applies(
                scope, self.now.limits
            ):
                break
        else:
            progress.completed_steps.append(progress.current_step_id)
            progress.workflow_completed = True
            return []
        if route.id == progress.current_step_id:
            self.count_move()
            return [Job(do="bridge", task=task)]
        progress.completed_steps.append(progress.current_step_id)
        return [Job(do="enter", task=task, step=route.id)]

    def count_move(self) -> None:
        self.state.moves += 1
        what = "The dialog goes round without the person"
        self.now.limits.check("dialog_moves", self.state.moves, what)

    def act_of(self, job: Job) -> Act:
        act: Act = getattr(self.step(job.task).on, job.hook)[job.index]
        return act

    def act(self, job: Job) -> list[Job] | CallAction:
        try:
            return self._act(job)
        except Invalid:
            if job.hook != "presubmit" or not self._input_fault(job.task):
                raise
        # It met inputs that validation will refuse. The hook's other actions may rest on this one.
        agenda = self.state.agenda
        del agenda[1 : agenda.index(Job(do="validate", task=job.task))]
        return []

    def _act(self, job: Job) -> list[Job] | CallAction:
        act, task, scope = self.act_of(job), job.task, self.scope(job.task)
        if not act.applies(scope, self.now.limits):
            return []
        match act:
            case hooks.Set():
                self._write(task, act.name, act.evaluate(scope, self.now.limits))
            case hooks.Inc():
                self._write(task, act.name, _number(act.name, scope) + act.by)
            case hooks.Get():
                self._get(task, act, scope)
            case hooks.Save():
                self._save(task, act)
            case hooks.Say():
                self.say(act.role, fill(act.text, scope))
            case hooks.Call():
                return self._call(job, act, scope)
            case _:
                assert_never(act)
        return []

    def keep_result(self, job: Job, result: Json) -> None:
        act = self.act_of(job)
        assert isinstance(act, hooks.Call)
        for saved in act.result.save:
            body = result if isinstance(result, dict) or not saved.source.is_cel else {}
            self._write(job.task, saved.to, saved.source.value(body, self.now.limits))

    def _hook(self, task: int, hook: HookName) -> list[Job]:
        count = len(getattr(self.step(task).on, hook))
        return [Job(do="act", task=task, hook=hook, index=index) for index in range(count)]

    def _get(self, task: int, act: hooks.Get, scope: JsonObject) -> None:
        inputs = self.state.tasks[task].current_step_inputs
        for name in act.inputs or [each.name for each in self.step(task).inputs]:
            value = (
                act.evaluate(scope, self.now.limits)
                if act.has_value
                else self.state.variables.get(name)
            )
            if value not in (None, "") and (act.overwrite or name not in inputs):
                self._write(task, f"inputs.{name}", value)

    def _save(self, task: int, act: hooks.Save) -> None:
        inputs = self.state.tasks[task].current_step_inputs
        for name in [each for each in act.inputs or inputs if each in inputs]:
            alone = len(act.inputs or []) == 1
            target = (act.name if alone else f"{act.name}.{name}") if act.name else name
            self._write(task, target, inputs[name])

    def say(self, role: str, text: str) -> None:
        self.now.require_room()
        if role == "assistant":
            self.now.say(text, to_partner=True)
            text = f"[You have just told the person this. Do not repeat it: {text}]"
        self.now.record("prompt", {"role": "user", "text": text})

    def _call(self, job: Job, act: hooks.Call, scope: JsonObject) -> list[Job] | CallAction:
        for index, task in enumerate(self.tasks):
            if task.tool_name == act.name:
                return [Job(do="activate", task=index)]
        arguments = fill_all(act.arguments, scope)
        if arguments.keys() >= set(self.now.toolbox.tool(act.name).parameters.get("required", [])):
            return CallAction(action=act.name, arguments=arguments)
        agenda = self.state.agenda
        # The model has to be answered before it can be asked for the call.
        owed = [each for each in agenda[1:] if each.do in ("reply", "take_call")]
        held, agenda[1:] = [each for each in agenda[1:] if each not in owed], owed
        self.state.hint = Hint(name=act.name, arguments=arguments, origin=job, held=held)
        return []

    def _write(self, task: int, name: str, value: Json) -> None:
        progress, path = self.state.tasks[task], name.split(".")
        own = {"local": progress.local, "inputs": progress.current_step_inputs}
        holder = own[path.pop(0)] if path[0] in own and path[1:] else self.state.variables
        if holder is self.state.variables:
            self.state.submitted.pop(path[0], None)
        for part in path[:-1]:
            if not isinstance(holder.get(part), dict):
                holder[part] = {}
            holder = holder[part]
        value = plain(value, f"The variable {name}", self.now.limits)
        # They are all in the checkpoint, which each transition writes.
        others = size_of([self.state.variables, self.state.tasks]) - size_of(holder.get(path[-1]))
        what = f"With {name}, the dialog's variables have too many bytes"
        self.now.limits.check("value_bytes", others + size_of(value), what)
        holder[path[-1]] = value


def _number(name: str, scope: JsonObject) -> float:
    value = look_up(name, scope)
    if value is not ABSENT and not is_number(value):
        raise Invalid(f"{name} is not a number, so `inc` cannot add to it.")
    return 0 if value is ABSENT else cast(float, value)
