"""The kinds of action."""

from sayso.actions.base import Action
from sayso.actions.db import DbAction
from sayso.actions.http import HttpAction
from sayso.actions.llm import LlmAction
from sayso.actions.matcher import MatcherAction
from sayso.actions.python import PythonAction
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


def parse_action(source: Json) -> Action:
    if not isinstance(source, dict):
        raise Invalid("An action is a mapping, with `action_name` and `kind`.")
    kind = spelling(str(source.get("kind") or ""), KINDS)
    if kind not in KINDS:
        raise Invalid([Problem(unknown("kind of action", kind, KINDS), ("kind",))])
    return parse(KINDS[kind], source)


BUILT_IN = {
    kind: parse_action({"action_name": kind, "kind": kind}) for kind in ("custom-table", "matcher")
}
"""These are types of step too, and need no registration."""
