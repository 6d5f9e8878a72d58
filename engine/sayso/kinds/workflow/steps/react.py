"""`loop` with `mode: react`: an agent, run as a child."""

from collections.abc import Iterator
from typing import Literal

from sayso.base.errors import Place
from sayso.base.specs import ContextKey
from sayso.kinds.agent.definition import Agent
from sayso.kinds.agent.settings import AgentSettings
from sayso.kinds.definition import Use
from sayso.kinds.transition import Toolbox
from sayso.kinds.workflow.steps.base import StepContext, StepType
from sayso.language.templates import TextTemplate
from sayso.records.effects import StartChild


class React(StepType, AgentSettings):
    title = "Let the agent work"
    asks = True
    may_call = True

    mode: Literal["react"]
    result_key: ContextKey | None = None

    def begin(self, context: StepContext) -> StartChild:
        objective = self.objective.text(context.scope)
        return StartChild(definition=context.address, input={"objective": objective})

    def as_agent(self, name: str, policy: str | None, channel: str | None) -> Agent:
        """The child's definition. Its objective arrives as data, so it is not expanded twice."""
        settings = {field: getattr(self, field) for field in AgentSettings.model_fields}
        settings["objective"] = TextTemplate("{{input.objective}}")
        return Agent.model_construct(name=name, policy=policy, channel=channel, **settings)

    def default_key(self, type: str, toolbox: Toolbox) -> str | None:
        return self.result_key

    def uses(self, type: str, at: Place) -> Iterator[Use]:
        return self.tool_uses((*at, "properties"))
