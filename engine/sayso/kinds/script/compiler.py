"""Turns a script into instructions, each `[name, line, *operands]`.

A run stores its instructions, so their names and operands are a stored format.
"""

import re
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from lark import Token, Tree

from sayso.kinds.script.errors import ScriptError
from sayso.kinds.script.parser import parse

Instruction: TypeAlias = list[Any]
Node: TypeAlias = Any

_WORDS = {"TRUE": True, "FALSE": False, "NIL": None}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_UNSUPPORTED = {
    "connect_mcp": "Call a registered action instead.",
    "skill": "Run an agent from a workflow instead.",
    "ask_with_tools": "Run an agent from a workflow instead.",
    "ask_with_memory": "Put what was recalled into the prompt.",
    "pass": "Write nil.",
}


@dataclass
class Program:
    code: list[Instruction] = field(default_factory=list)
    actions: dict[str, int] = field(default_factory=dict)
    """The registered actions that it imports, and on which line."""
    names: dict[str, int] = field(default_factory=dict)
    """Every name that it reads, and on which line first."""
    needs_model: bool = False


@dataclass
class _Loop:
    again: int
    depth: int
    exits: list[Instruction] = field(default_factory=list)


def compile_script(source: str) -> Program:
    compiler = _Compiler()
    try:
        compiler.body(parse(source))
    except RecursionError:
        raise ScriptError("This is nested too deeply. Break it up.", compiler.line) from None
    for name, line in compiler.program.names.items():
        if name in _UNSUPPORTED and name not in compiler.bound:
            raise ScriptError(f"`{name}` is not supported. {_UNSUPPORTED[name]}", line)
    return compiler.program


class _Compiler:
    """Has one `on_` method for each rule of the grammar."""

    def __init__(self) -> None:
        self.program, self.line, self.depth = Program(), 1, 0
        self.bound: set[str] = set()
        self.loop: _Loop | None = None

    def visit(self, node: Node) -> None:
        outer, self.line = self.line, getattr(node.meta, "line", self.line)
        getattr(self, f"on_{node.data.rstrip('_')}")(*node.children)
        self.line = outer

    def emit(self, name: str, *operands: object) -> Instruction:
        self.program.code.append(instruction := [name, self.line, *operands])
        return instruction

    def land(self, *jumps: Instruction) -> None:
        for jump in jumps:
            jump.append(len(self.program.code))

    def bind(self, how: str, name: str) -> None:
        self.bound.add(str(name))
        self.emit(how, str(name))

    def body(self, block: Node) -> int:
        """Code that is entered from elsewhere, and ends by returning."""
        entry, outer = len(self.program.code), (self.loop, self.depth)
        self.loop, self.depth = None, 0
        for statement in block.children:
            self.visit(statement)
        self.on_return(None)
        self.loop, self.depth = outer
        return entry

    def declare(
        self, kind: str, name: Token, bodies: dict[str, Node], /, **details: object
    ) -> None:
        over = self.emit("jump")
        entries = {key: self.body(block) for key, block in bodies.items() if block}
        self.land(over)
        self.emit("make", {"is": kind, "name": str(name), **entries, **details})
        # As in the reference, only an agent replaces one of that name in an outer scope.
        self.bind("store" if kind == "agent" else "define", name)
        if kind == "agent":
            self.emit("pop", 1)

    # Statements

    def on_block(self, *statements: Node, variable: Token | None = None) -> None:
        self.emit("enter")
        self.depth += 1
        if variable:
            self.bind("define", variable)
        for statement in statements:
            self.visit(statement)
        self.depth -= 1
        self.emit("leave", 1)

    def on_evaluate(self, expression: Node) -> None:
        self.visit(expression)
        self.emit("pop", 1)

    def on_typed(self, name: Token, type: Node, value: Node) -> None:
        self.checked(name, type, value)
        self.bind("store", name)
        self.emit("pop", 1)

    def on_local(self, name: Token, type: Node, value: Node) -> None:
        self.checked(name, type, value)
        self.bind("define", name)

    def checked(self, name: Token, type: Node, value: Node) -> None:
        self.visit(value)
        if type:
            self.emit("check", str(name), _type(type))

    def on_return(self, value: Node) -> None:
        self.visit(value) if value else self.emit("push", None)
        self.emit("return")

    def on_if(self, test: Node, then: Node, otherwise: Node) -> None:
        self.visit(test)
        skip = self.emit("unless")
        self.visit(then)
        done = [self.emit("jump")] if otherwise else []
        self.land(skip)
        if otherwise:
            self.visit(otherwise)
        self.land(*done)

    def on_while(self, test: Node, block: Node) -> None:
        again = len(self.program.code)
        self.visit(test)
        self.repeat(_Loop(again, self.depth, [self.emit("unless")]), block)

    def on_for(self, variable: Token, items: Node, block: Node) -> None:
        self.visit(items)
        self.emit("push", 0)
        self.repeat(_Loop(len(self.program.code), self.depth, [self.emit("next")]), block, variable)
        self.emit("pop", 2)

    def repeat(self, loop: _Loop, block: Node, variable: Token | None = None) -> None:
        outer, self.loop = self.loop, loop
        self.on_block(*block.children, variable=variable)
        self.emit("jump", loop.again)
        self.land(*loop.exits)
        self.loop = outer

    def on_break(self) -> None:
        self.leave_loop("break").exits.append(self.emit("jump"))

    def on_continue(self) -> None:
        self.emit("jump", self.leave_loop("continue").again)

    def leave_loop(self, word: str) -> _Loop:
        if self.loop is None:
            raise ScriptError(f"`{word}` is outside any loop.", self.line)
        self.emit("leave", self.depth - self.loop.depth)
        return self.loop

    def on_session(self, _: Token, block: Node) -> None:
        self.visit(block)

    def on_policy(self, *rules: Node) -> None:
        for verb, capability in (rule.children for rule in rules):
            self.emit("push", verb == "allow")
            self.emit("define", f"policy {'.'.join(capability.children)}")

    def on_set(self, name: Token, value: Node) -> None:
        if name != "delegation":
            raise ScriptError(f"Only `delegation` can be set, not `{name}`.", self.line)
        self.checked(name, Tree("type", ["Model", None]), value)
        self.emit("define", "set delegation")

    # Declarations

    def on_def(self, name: Token, parameters: Node, returns: Node, block: Node) -> None:
        self.declare("def", name, {"entry": block}, **_signature(parameters, returns))

    def on_tool(self, detached: Token, name: Token, *rest: Node) -> None:
        parameters, returns, requires, _, block = rest
        if (needs := self.requirements(requires))["approval"]:
            raise ScriptError(
                "Only an action can require approval. A tool runs at once.", self.line
            )
        signature = _signature(parameters, returns)
        self.declare("tool", name, {"entry": block}, detached=bool(detached), **signature, **needs)

    def on_action(self, kind: Token, name: Token, parameters: Node, *rest: Node) -> None:
        requires, block, undo = (*rest, None)[:3]
        details = _signature(parameters, None) | self.requirements(requires)
        self.declare("action", name, {"entry": block, "undo": undo}, kind=str(kind), **details)

    def requirements(self, requires: Node) -> dict[str, Any]:
        names = [".".join(each.children) for each in requires.children] if requires else []
        if len(capabilities := [name for name in names if name != "approval"]) > 1:
            raise ScriptError("At most one capability can be required.", self.line)
        return {"capability": next(iter(capabilities), None), "approval": "approval" in names}

    def on_agent(self, detached: Token, name: Token, block: Node) -> None:
        first = block.children[0]
        doc = _text(first.children[0]) if first.data == "evaluate" else None
        self.declare(
            "agent", name, {"pc": block}, detached=bool(detached), doc=doc, status="created"
        )

    def on_memory(self, name: Token, kind: Token | None) -> None:
        self.declare("memory", name, {}, kind=kind and _unquote(kind))

    def on_model(self, name: Token, value: Node) -> None:
        self.checked(name, Tree("type", ["Model", None]), value)
        self.emit("name", str(name))
        self.bind("define", name)

    def on_import(self, module: Token, *imported: Node) -> None:
        if module != "actions":
            raise ScriptError(
                "`import` of other files is not supported, only `from actions`.", self.line
            )
        for written, alias in (each.children for each in imported):
            name = _unquote(written) if written.type == "STRING" else str(written)
            self.program.actions.setdefault(name, self.line)
            self.emit("make", {"is": "registered", "name": name})
            self.bind("define", alias or name)

    # Expressions

    def on_literal(self, token: Token) -> None:
        if token.type != "NUMBER":
            self.emit("push", _unquote(token) if token.type == "STRING" else _WORDS[token.type])
        elif len(token) > 300:
            raise ScriptError("This number has too many digits.", self.line)
        else:
            self.emit("push", float(token) if "." in token else int(token))

    def on_name(self, name: Token) -> None:
        self.program.names.setdefault(str(name), self.line)
        self.emit("load", str(name))

    def on_array(self, *items: Node) -> None:
        self.operate("array", items, len(items))

    def on_unary(self, operator: Token, operand: Node) -> None:
        self.operate("not" if operator == "not" else "negate", [operand])

    def on_binary(self, left: Node, operator: Token, right: Node) -> None:
        self.operate("binary", [left, right], str(operator))

    def on_member(self, owner: Node, name: Token) -> None:
        self.operate("member", [owner], str(name))

    def on_index(self, owner: Node, index: Node) -> None:
        self.operate("index", [owner, index])

    def on_logical(self, left: Node, operator: Token, right: Node) -> None:
        self.visit(left)
        short_cut = self.emit("keep_if", operator == "or")
        self.visit(right)
        self.land(short_cut)

    def on_assign(self, target: Node, value: Node) -> None:
        if target.data == "index":
            return self.operate("set_index", [value, *target.children])
        if target.data != "name":
            raise ScriptError("Only a name or an array's item can be assigned to.", self.line)
        self.visit(value)
        return self.bind("store", target.children[0])

    def on_call(self, callee: Node, *arguments: Node) -> None:
        labelled = [each for each in arguments if each.data == "labelled"]
        labels = [str(each.children[0]) for each in labelled]
        plain = arguments[: len(arguments) - len(labels)]
        if any(each.data == "labelled" for each in plain) or len(set(labels)) < len(labels):
            raise ScriptError("Labelled arguments come last, and each only once.", self.line)
        if callee.data == "name" and callee.children[0] == "inference":
            provider = _text(plain[0]) if plain else None
            self.program.needs_model |= provider != "mock"
            if provider == "anthropic" or "api_key_env" in labels:
                what = "`api_key_env`" if "api_key_env" in labels else 'The provider "anthropic"'
                raise ScriptError(
                    f'{what} is not supported. "openai" is the configured model.', self.line
                )
        values = [callee, *plain, *(each.children[1] for each in labelled)]
        self.operate("call", values, len(arguments), labels)

    def operate(self, name: str, values: Any, *operands: object) -> None:
        for value in values:
            self.visit(value)
        self.emit(name, *operands)


def _signature(parameters: Node, returns: Node) -> dict[str, Any]:
    named = [[str(name), _type(type)] for name, type in (x.children for x in parameters.children)]
    return {"parameters": named, "returns": _type(returns)}


def _type(node: Node) -> str | None:
    if node is None:
        return None
    name, inner = node.children
    return f"{name}<{_type(inner)}>" if inner else str(name)


def _text(node: Node) -> str | None:
    is_text = node.data == "literal" and node.children[0].type == "STRING"
    return _unquote(node.children[0]) if is_text else None


def _unquote(token: str) -> str:
    inner = token[3:-3] if token.startswith('"""') else token[1:-1]
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), inner, flags=re.DOTALL)
