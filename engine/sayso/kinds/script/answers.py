"""Finds where a script would take any answer, even a no, for true."""

from collections.abc import Iterator
from typing import Any

from lark import Token, Tree

from sayso.kinds.script.faults import Fault

BARE_ANSWER = 'An answer is text, so even "no" would count as true. Compare it with ==.'


def refuse_bare_answers(program: Tree[Token]) -> None:
    nodes = sorted(program.iter_subtrees(), key=lambda node: getattr(node.meta, "line", 0))
    assigned = [
        (_name(node.children[0]), _calls(node.children[-1], "ask_human"))
        for node in nodes
        if node.data in ("assign", "typed", "local")
    ]
    # A name that also holds other values may be tested to see whether it has an answer yet.
    answers = {name for name, asks in assigned if asks} - {
        name for name, asks in assigned if not asks
    }
    for test in (each for node in nodes for each in _tested(node)):
        if _calls(test, "ask_human") or _name(test) in answers - {None}:
            raise Fault(BARE_ANSWER, test.meta.line)


def _tested(node: Tree[Any]) -> Iterator[Any]:
    if node.data in ("if_", "while_"):
        yield node.children[0]
    elif node.data == "logical":
        yield from node.children[::2]
    elif (node.data == "unary" and node.children[0] == "not") or _calls(node, "assert"):
        yield from node.children[1:2]


def _calls(node: Any, function: str) -> bool:
    return isinstance(node, Tree) and node.data == "call" and _name(node.children[0]) == function


def _name(node: Any) -> str | None:
    if isinstance(node, Tree):
        return str(node.children[0]) if node.data == "name" else None
    return str(node)
