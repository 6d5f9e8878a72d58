"""Reads a script into a tree, and explains what it cannot read."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from lark import Lark, Token, Tree, UnexpectedInput
from lark.indenter import DedentError, PythonIndenter

from sayso.kinds.script.errors import ScriptError

_HINTS = {
    r"^import\s+python\b": "`import python` is not supported. Call a registered action instead.",
    r"^import\b": "`import` of other files is not supported. Use: from actions import NAME",
    r"^persistent\b": "`persistent memory` is not supported. Use a custom table.",
    r"^test\s": "`test` blocks are not supported. Test a script with sayso.testing.",
    r"^action\b": "Write `reversible action` or `irreversible action`.",
    r"^elif\b": "There is no `elif`. Write `else if`.",
    r"^(try|except|class|lambda)\b": "The language has no try, class or lambda.",
    r"[“”‘’]": "Use straight double quotes, not curly ones.",
    r"'": "Strings take double quotes.",
    r"[-+*/]=": "There is no +=. Write x = x + 1.",
    r"\{": "The language has no dicts. Use `memory`.",
    r"//|\*\*": "There is no // or **.",
    r"\u00a0": "The line has a no-break space. Use a plain one.",
}


class _Indenter(PythonIndenter):
    OPEN_PAREN_types = ["LPAR", "LSQB"]
    CLOSE_PAREN_types = ["RPAR", "RSQB"]

    def handle_NL(self, token: Token) -> Iterator[Token]:
        try:
            if "\t" in token.rpartition("\n")[2] and not self.paren_level:
                raise ScriptError("Indent with spaces, not tabs.", token.end_line or 0)
            yield from super().handle_NL(token)
        except DedentError:
            raise ScriptError(
                "This line's indentation matches no block above.", token.end_line or 0
            ) from None


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text()
    return Lark(grammar, parser="lalr", postlex=_Indenter(), propagate_positions=True)


def parse(source: str) -> Tree[Token]:
    lines = source.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    try:
        return _parser().parse("\n".join([*lines, ""]))
    except UnexpectedInput as error:
        number = min(max(error.line, 1), len(lines))
        raise ScriptError(_explain(error, lines[number - 1].strip()), number) from None


def _explain(error: UnexpectedInput, line: str) -> str:
    code = re.sub(r'"(?:[^"\\]|\\.)*"|#.*', "", line)
    if hint := next((hint for pattern, hint in _HINTS.items() if re.search(pattern, code)), None):
        return hint
    if '"' in code:
        return "A string is not closed."
    token, expected = getattr(error, "token", None), getattr(error, "expected", ())
    if "ROLLBACK" in expected and len(expected) == 1:
        return "A reversible action needs a `rollback:` block, level with its header."
    if "_INDENT" in expected:
        return "A block must be indented under the line that ends with a colon."
    ends = {"_NEWLINE": "the end of the line", "_INDENT": "more indentation"}
    ends |= dict.fromkeys(("$END", "_DEDENT"), "the end of the block or file")
    found = ends.get(token.type, repr(str(token))) if token is not None else repr(line[:40])
    return f"Did not expect {found} here." + " Is a colon missing?" * ("COLON" in expected)
