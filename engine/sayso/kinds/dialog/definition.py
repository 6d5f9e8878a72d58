"""A dialog, in the format of Syllable's Step Workflows."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from sayso.base.errors import Place, Problem
from sayso.base.limits import Limits
from sayso.base.specs import Duration, Mistake, Name, Spec
from sayso.base.values import Json, JsonObject
from sayso.kinds.definition import Definition, Use
from sayso.kinds.dialog import trace
from sayso.kinds.dialog.checks import Checker
from sayso.kinds.dialog.hooks import Call
from sayso.kinds.dialog.machine import Machine
from sayso.kinds.dialog.state import State
from sayso.kinds.dialog.step_runner import StepRunner
from sayso.kinds.dialog.task import DialogStep, Task
from sayso.kinds.dialog.turn_prompt import TurnPrompt
from sayso.kinds.trace_lines import Line, Told
from sayso.kinds.transition import Events, Toolbox, Transition
from sayso.language.templates import Scope
from sayso.records.effects import Tool
from sayso.records.runs import Entry
from sayso.records.views import StepView

_PERSON = {"type": "string", "description": "Whom to talk to: a Slack id or an e-mail address."}


class Context(Spec):
    task: list[Task] = Field(min_length=1)

    @field_validator("task", mode="before", json_schema_input_type=Task | list[Task])
    @classmethod
    def _as_a_list(cls, task: Any) -> Any:
        return task if isinstance(task, list) else [task]

    @model_validator(mode="after")
    def _tools_must_differ(self) -> Self:
        names = [task.tool_name for task in self.task]
        for index, name in enumerate(names):
            if name in names[:index]:
                raise Mistake(f"Two tasks share the submit tool {name!r}.", "task", index)
        return self


class Dialog(Definition):
    kind = "dialog"
    converses = True

    name: Name = "dialog"
    type: Literal["context"] = "context"
    body: Context = Field(alias="context")
    model: str | None = None
    tools: list[Name] = []
    """Actions for the steps that have no `tools.allow`, beside those that other steps list."""
    idle_timeout: Duration = 86_400
    # The format has these for its own console. They change nothing here.
    tool: JsonObject | None = None
    defaults: Json = None
    static_parameters: Json = None
    result: Json = None
    options: Json = None
    response_display: Json = None

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if (type := data.get("type", "context")) != "context":
            raise Mistake(f"Tools of type {type!r} are not supported. Register an action.", "type")
        data = cls.refusing_keys_outside(cls.spellings(), data)
        ids = _first(data, "context", "task", "id")
        described = {
            "name": ids or _first(data, "tool", "function", "name"),
            "description": _first(data, "tool", "function", "description"),
        }
        if "context" in data and not described["name"] and "name" not in data:
            raise Mistake("The first task needs an `id`, which names the dialog.", "context")
        return {key: value for key, value in described.items() if value} | data

    @model_validator(mode="after")
    def _inputs_may_name_the_person(self) -> Self:
        if self.inputs:
            self.inputs["properties"] = {**self.inputs["properties"], "person": _PERSON}
        return self

    def advance(self, state: JsonObject | None, events: Events, now: Transition) -> JsonObject:
        runner = StepRunner(self.body.task, State.from_json(state or {}), now)
        offered = list(dict.fromkeys(name for name, _ in self._offered()))
        machine = Machine(TurnPrompt(runner, offered), self.model, self.idle_timeout)
        if state is None:
            machine.start()
        machine.advance(events)
        return runner.state.to_json()

    @classmethod
    def trace_lines(cls, entries: Sequence[Entry], told: Told) -> Iterator[Line]:
        return trace.lines(entries, told)

    def reserved_inputs(self) -> set[str]:
        """Input becomes variables, so it could pass for a limit, an answer or a check's result."""
        return self._own_variables() - self._given()

    def problems(self, toolbox: Toolbox, limits: Limits) -> Iterator[Problem]:
        checker = Checker.of(self.body.task, self._given())
        for number, task in enumerate(self.body.task):
            yield from checker.task(task, ("context", "task", number))
        for call, at in self._calls():
            yield from checker.call(call, toolbox.tool(call.name), (*at, "arguments"))

    def _given(self) -> set[str]:
        return set(self.inputs["properties"] if self.inputs else [])

    def _own_variables(self) -> set[str]:
        names = [x.name for task in self.body.task for x in task.variables if x.has_value]
        names += [name for step, _ in self._steps() for name in step.writes()]
        return {name.partition(".")[0] for name in names}

    def needs_model(self) -> bool:
        return True

    def uses(self) -> Iterator[Use]:
        yield from super().uses()
        yield from (Use("action", name, at) for name, at in self._offered())
        yield from (Use("action", call.name, (*at, "name")) for call, at in self._calls())

    def _calls(self) -> Iterator[tuple[Call, Place]]:
        for step, at in self._steps():
            for act, place in step.acts():
                if isinstance(act, Call) and not self._is_submit_tool(act.name):
                    yield act, (*at, *place)

    def _offered(self) -> Iterator[tuple[str, Place]]:
        yield from ((name, ("tools", index)) for index, name in enumerate(self.tools))
        for step, at in self._steps():
            for index, name in enumerate(step.tools.allow or []):
                if not self._is_submit_tool(name):
                    yield name, (*at, "tools", "allow", index)

    def _steps(self) -> Iterator[tuple[DialogStep, Place]]:
        for number, task in enumerate(self.body.task):
            for index, step in enumerate(task.steps):
                yield step, ("context", "task", number, "steps", index)

    def _is_submit_tool(self, name: str) -> bool:
        return any(task.tool_name == name for task in self.body.task)

    def context(self, state: JsonObject, now: Transition) -> Scope:
        return {**State.from_json(state).collected, "input": now.input}

    def progress(self, state: JsonObject | None, finished: bool) -> JsonObject:
        saved, tasks = State.from_json(state or {}), self.body.task
        states = {n: each.shown() for n, each in saved.tasks.items()}
        return {
            "state": states.get(saved.latest),
            "tasks": {tasks[n].id or tasks[n].tool_name: each for n, each in states.items()},
            "collected": saved.collected,
        }

    def outline(self, state: JsonObject, finished: bool) -> list[StepView]:
        steps = []
        for number, progress in State.from_json(state).tasks.items():
            statuses = dict.fromkeys(progress.completed_steps, "completed")
            if not progress.workflow_completed:
                statuses[progress.current_step_id] = "unfinished" if finished else "processing"
            task = self.body.task[number]
            steps += [StepView(title=task.step(id).goal, status=x) for id, x in statuses.items()]
        return steps

    def as_tool(self) -> Tool:
        tool = super().as_tool()
        properties = {"person": _PERSON, **tool.parameters["properties"]}
        return tool.replace(parameters=tool.parameters | {"properties": properties})


def _first(written: Json, *path: str) -> Json:
    """Follow a path through unchecked data, taking the first item of any list."""
    for key in path:
        written = next(iter(written), None) if isinstance(written, list) else written
        written = written.get(key) if isinstance(written, dict) else None
    return written
