"""An agent: an objective, and the tools that a model may use to reach it."""

from collections.abc import Iterator, Sequence

from sayso.base.errors import Problem
from sayso.base.limits import Limits
from sayso.base.specs import unknown
from sayso.base.values import Json, JsonObject, as_text
from sayso.kinds.agent import trace
from sayso.kinds.agent.machine import Machine
from sayso.kinds.agent.settings import AgentSettings
from sayso.kinds.agent.state import State
from sayso.kinds.definition import Definition, Moment, Use
from sayso.kinds.trace_lines import Line, Told
from sayso.kinds.transition import Events, Toolbox, Transition
from sayso.records.effects import Explain
from sayso.records.runs import Entry

MODEL_FAILED = "model_failed"
"""The type of the journal's last entry, if that is why the run ended. It can then be retried."""


class Agent(Definition, AgentSettings):
    kind = "agent"
    id_prefix, child_id_prefix = "agent", "agent-wf"
    lists_decisions = True

    @classmethod
    def event_names(cls, moment: Moment, *, embedded: bool = False) -> list[str]:
        return [f"agent.{moment}", *(["loop.started"] if embedded and moment == "started" else [])]

    @classmethod
    def event_ids(cls, run_id: str, parent_id: str | None) -> JsonObject:
        return {"run_id": parent_id or run_id, "agent_run_id": run_id}

    @classmethod
    def trace_lines(cls, entries: Sequence[Entry], told: Told) -> Iterator[Line]:
        return trace.lines(entries, told)

    @classmethod
    def answer(cls, result: Json) -> str | None:
        return as_text(result["answer"]) if result else None

    def advance(self, state: JsonObject | None, events: Events, now: Transition) -> JsonObject:
        machine = Machine(self, self.policy, State.from_json(state or {}), now)
        if state is None:
            machine.start(self.inputs)
        thought = events.outcomes.get(machine.state.thinking or "")
        machine.advance(events)
        if thought and thought.status == "failed":
            now.record(MODEL_FAILED, {})
        return machine.state.to_json()

    def explanation(self, question_id: str, toolbox: Toolbox) -> Explain:
        declared = self.declared(toolbox).items()
        tools = [name for name, tool in declared if toolbox.is_action(name) and not tool.approval]
        return Explain(question_id=question_id, model=self.model, tools=tools)

    def needs_model(self) -> bool:
        return True

    def uses(self) -> Iterator[Use]:
        yield from super().uses()
        yield from self.tool_uses(())

    def problems(self, toolbox: Toolbox, limits: Limits) -> Iterator[Problem]:
        yield from self.limit_problems(toolbox, limits, ())
        if self.inputs and self.inputs["additionalProperties"] is False:
            for reference in self.objective.references:
                path = reference.path[1:] if reference.path[0] == "input" else reference.path
                if path and path[0] not in self.inputs["properties"]:
                    message = unknown("input", path[0], self.inputs["properties"])
                    yield Problem(message, ("objective",))
