"""The kinds of action."""

from sayso.actions.base import Action
from sayso.actions.db import DbAction
from sayso.actions.host import HostAction, HostSource
from sayso.actions.http import HttpAction
from sayso.actions.llm import LlmAction
from sayso.actions.matcher import MatcherAction
from sayso.actions.mcp.tools import McpSource, McpTool
from sayso.actions.openapi.tools import OpenApiSource, OpenApiTool
from sayso.actions.python import PythonAction
from sayso.actions.source import Source
from sayso.actions.table import TableAction
from sayso.base.errors import Invalid, Problem
from sayso.base.specs import parse, spelling, unknown
from sayso.base.values import Json

KINDS: dict[str, type[Action]] = {
    "custom-table": TableAction,
    "db": DbAction,
    "http": HttpAction,
    "llm": LlmAction,
    "matcher": MatcherAction,
    "python": PythonAction,
}

SOURCES: dict[str, type[Source]] = {"mcp": McpSource, "openapi": OpenApiSource, "host": HostSource}
"""Files that bring many tools."""

TOOLS: dict[str, type[Action]] = {
    "mcp-tool": McpTool,
    "openapi-tool": OpenApiTool,
    "host-tool": HostAction,
}
"""The kinds of action that only a source makes."""


def kind_of(written: Json) -> str:
    if not isinstance(written, dict):
        raise Invalid("An action is a mapping, with `action_name` and `kind`.")
    return str(spelling(str(written.get("kind") or ""), [*KINDS, *SOURCES, *TOOLS]))


def parse_action(source: Json) -> Action:
    """Of any kind. What people write goes through `parse_written`."""
    kind = kind_of(source)
    return parse(TOOLS[kind], source) if kind in TOOLS else parse_written(source)


def parse_written(source: Json) -> Action:
    if (kind := kind_of(source)) in SOURCES:
        message = "A source of tools is a file under config/actions, and comes from nowhere else."
        raise Invalid([Problem(message, ("kind",))])
    if kind not in KINDS:
        raise Invalid([Problem(unknown("kind of action", kind, [*KINDS, *SOURCES]), ("kind",))])
    return parse(KINDS[kind], source)


BUILT_IN = {
    kind: parse_action({"action_name": kind, "kind": kind}) for kind in ("custom-table", "matcher")
}
"""These are types of step too, and need no registration."""
