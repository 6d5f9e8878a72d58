"""The kinds of action."""

from sayso.actions.base import Action
from sayso.actions.http import HttpAction
from sayso.actions.llm import LlmAction
from sayso.actions.python import PythonAction
from sayso.errors import Invalid, Problem
from sayso.specs import parse, unknown
from sayso.values import Json

KINDS: dict[str, type[Action]] = {
    "http": HttpAction,
    "llm": LlmAction,
    "python": PythonAction,
}


def parse_action(source: Json) -> Action:
    if not isinstance(source, dict):
        raise Invalid("An action is a mapping, with `action_name` and `kind`.")
    kind = str(source.get("kind", ""))
    if kind not in KINDS:
        raise Invalid([Problem(unknown("kind of action", kind, KINDS), ("kind",))])
    return parse(KINDS[kind], source)
