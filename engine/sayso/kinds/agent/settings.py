"""An agent's settings, the same in a file of its own and in a workflow's `loop` step."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import AliasChoices, Field, PositiveInt, field_validator

from sayso.base.errors import LimitPassed, Place, Problem
from sayso.base.limits import Limits
from sayso.base.specs import Name, Spec
from sayso.base.values import JsonObject
from sayso.kinds.agent.builtins import BUILT_INS
from sayso.kinds.definition import Use, policy_for
from sayso.kinds.transition import Toolbox
from sayso.language.templates import TextTemplate


class ToolChoice(Spec):
    name: str = Field(validation_alias=AliasChoices("name", "id"))
    type: Literal["action", "workflow"] | None = None
    approval: bool | Name = False


class OnStuck(Spec):
    iterations: int = Field(3, ge=2, le=20)
    action: Literal["fail", "escalate", "retry_with_hint"] = "fail"
    hint: str = "You are repeating yourself. Try something else, ask a person, or finish."


class AgentSettings(Spec):
    objective: TextTemplate
    tools: list[ToolChoice] = []
    model: str | None = None
    max_iterations: PositiveInt = 25
    timeout_ms: PositiveInt | None = None
    max_cost: float | None = Field(None, gt=0, allow_inf_nan=False)
    """In US dollars. Once it has spent that much, a person is asked whether it may go on."""
    on_stuck: OnStuck = Field(default_factory=OnStuck)

    @field_validator("tools", mode="before", json_schema_input_type=list[str | ToolChoice])
    @classmethod
    def _spell_out_bare_names(cls, tools: Any) -> Any:
        if not isinstance(tools, list):
            return tools
        return [{"name": tool} if isinstance(tool, str) else tool for tool in tools]

    def declared(self, toolbox: Toolbox) -> dict[str, ToolChoice]:
        """The tools by name. Built-ins are always offered, so listing one changes nothing."""
        gated_last = sorted(self.tools, key=lambda tool: bool(tool.approval))
        chosen = (tool for tool in gated_last if tool.name not in BUILT_INS)
        return {name: tool for tool in chosen for name in toolbox.expand(tool.name)}

    def unnamed(self, input: JsonObject) -> JsonObject:
        """The part of an input that the objective does not already spell out."""
        paths = {each.path for each in self.objective.references}
        if ("input",) in paths:
            return {}
        return {k: v for k, v in input.items() if not paths & {(k,), ("input", k)}}

    def tool_uses(self, at: Place) -> Iterator[Use]:
        for index, tool in enumerate(self.tools):
            place = (*at, "tools", index)
            if policy := policy_for(tool.approval, None):
                yield Use("policy", policy, (*place, "approval"))
                yield Use("action", tool.name, place, many=True)
            elif tool.type == "workflow":
                yield Use("definition", tool.name, place)
            elif tool.name not in BUILT_INS:
                yield Use("action" if tool.type else "tool", tool.name, place, many=True)

    def limit_problems(self, toolbox: Toolbox, limits: Limits, at: Place) -> Iterator[Problem]:
        if self.max_iterations > limits.agent_turns:
            passed = LimitPassed("Too many turns", "agent_turns", limits.agent_turns)
            yield Problem(str(passed), (*at, "max_iterations"))
        if (count := len(self.declared(toolbox)) + len(BUILT_INS)) > limits.agent_tools:
            passed = LimitPassed("Too many tools", "agent_tools", limits.agent_tools)
            fix = 'Choose some by glob, like "SOURCE__list_*". `sayso tools` lists the names.'
            yield Problem(f"{passed} These are {count:,}. {fix}", (*at, "tools"))
