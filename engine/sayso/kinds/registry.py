"""The kinds of definition, and how a written one is told to be of which."""

from collections.abc import Collection

from sayso.base.errors import Invalid
from sayso.base.specs import nearest, parse
from sayso.base.values import Json
from sayso.kinds.agent.definition import Agent
from sayso.kinds.definition import Definition
from sayso.kinds.dialog.definition import Dialog
from sayso.kinds.outside_question import OutsideQuestion
from sayso.kinds.script.definition import Script
from sayso.kinds.single_call import SingleCall
from sayso.kinds.workflow.definition import Workflow

KINDS: dict[str, type[Definition]] = {
    "definition": Workflow,
    "objective": Agent,
    "context": Dialog,
    "tool": Dialog,
    "script": Script,
    "asks": OutsideQuestion,
    "calls": SingleCall,
}
"""Each kind, by a top-level key that only it has."""
BY_KIND = {each.kind: each for each in KINDS.values()}


def parse_definition(source: Json, stored_beside: Collection[str] = ()) -> Definition:
    """A step that names an action or a definition in `stored_beside` calls it."""
    if not isinstance(source, dict):
        raise Invalid("A definition is a mapping, with `name` and `definition`.")
    marked = next((kind for key, kind in KINDS.items() if key in source), None)
    return parse(marked or _likeliest(list(source)[:50]), source, stored_beside)


def _likeliest(keys: list[str]) -> type[Definition]:
    """With its marking key misspelt or missing, the errors should still be the right kind's."""
    return max(
        KINDS.values(), key=lambda kind: sum(bool(nearest(key, kind.spellings())) for key in keys)
    )
