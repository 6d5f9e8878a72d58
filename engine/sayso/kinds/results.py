"""Tells the results that sayso itself makes from any others, for those who show them."""

from sayso.base.values import Json, as_text
from sayso.kinds.workflow.steps.approval import UNDECIDED

_AGENT = {"status", "answer", "confidence", "summary", "iterations", "approved", "decisions"}


def agent_answer(result: Json) -> str | None:
    return (
        as_text(result["answer"]) if isinstance(result, dict) and result.keys() >= _AGENT else None
    )


def is_verdict(result: Json) -> bool:
    """An approval's result, which its card shows already."""
    return isinstance(result, dict) and result.keys() == UNDECIDED.keys()
