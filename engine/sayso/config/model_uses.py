"""Which models a configuration asks, and the tools that each is given."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sayso.actions.llm import LlmAction
from sayso.config.catalog import Deferred
from sayso.config.config import Config
from sayso.kinds.agent.builtins import BUILT_INS
from sayso.kinds.agent.definition import Agent
from sayso.kinds.definition import Definition
from sayso.kinds.dialog.definition import Dialog
from sayso.records.effects import Tool


@dataclass(frozen=True)
class ModelUse:
    user: str
    model: str | None
    tools: list[Tool]


def model_uses(config: Config) -> Iterator[ModelUse]:
    catalog, usual = config.catalog, config.settings.model.name

    def within(user: str, definition: Definition) -> Iterator[ModelUse]:
        if isinstance(definition, Agent):
            tools = [*map(catalog.tool, definition.declared(catalog)), *BUILT_INS.values()]
            yield ModelUse(user, definition.model or usual, tools)
        elif isinstance(definition, Dialog):
            yield ModelUse(user, definition.model or usual, list(_dialog_tools(definition, config)))
        elif embedded := definition.embedded():
            for each in embedded.values():
                yield from within(user, each)
        elif definition.needs_model():
            yield ModelUse(user, usual, [])

    for name, action in catalog.actions.items():
        if not isinstance(action, Deferred) and isinstance(action.parsed, LlmAction):
            yield ModelUse(name, action.parsed.model or usual, [])
    for name, written in catalog.definitions.items():
        yield from within(name, written.parsed)


def _dialog_tools(dialog: Dialog, config: Config) -> Iterator[Tool]:
    actions = dict.fromkeys(use.name for use in dialog.uses() if use.what == "action")
    yield from map(config.catalog.tool, actions)
    for task in dialog.body.task:
        for number, step in enumerate(task.steps, 1):
            name = f"{task.tool_name[:55]}_step{number}"
            yield Tool(name=name, description="Submit a step.", parameters=step.form({}))


def users(uses: Iterable[ModelUse]) -> str:
    return ", ".join(dict.fromkeys(each.user for each in uses))
