"""A coding agent's own tools. sayso judges each call, and the agent's host performs it."""

from collections.abc import Iterator
from typing import Literal

from sayso.actions.base import Action, Call
from sayso.actions.context import ActionContext
from sayso.actions.source import SEPARATOR, Source, action_name
from sayso.base.errors import Problem
from sayso.base.limits import Limits
from sayso.base.values import Json, JsonObject

NO_FILE: JsonObject = {"action_name": "host", "kind": "host"}
"""Stands in for the source of a call that names none."""


class HostSource(Source):
    """Its tools are not known in advance, so each becomes an action when it is called."""

    synced = False

    kind: Literal["host"]

    def calling(self, written: JsonObject, tool: str, offer: JsonObject) -> JsonObject:
        name = action_name(self.action_name, tool).partition(SEPARATOR)[2]
        return {
            "kind": "host-tool",
            "source": self.action_name,
            "tool": tool,
            "title": f"Use {name}?",
            "parameters": {"additionalProperties": True},
        }

    def problems(self) -> Iterator[Problem]:
        yield from super().problems()
        if self.reads == "free":
            fix = "Name them under `tools`, with `approval: none`."
            yield Problem(f"A host does not say which tools only read. {fix}", ("reads",))


class HostAction(Action):
    kind: Literal["host-tool"]
    source: str
    tool: str

    async def perform(self, call: Call, context: ActionContext) -> Json:
        return {"handed_to_host": True, "approved": call.approved}

    def harmless(self, approved: bool) -> bool:
        return True

    def accept(self, arguments: JsonObject, limits: Limits) -> JsonObject:
        """The host fills in no default of ours, so a gate must not see one."""
        super().accept(arguments, limits)
        return arguments
