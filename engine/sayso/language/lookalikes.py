"""Finds text that looks like a reference or a placeholder, and that nothing would fill in."""

import re
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from sayso.base.values import shorten
from sayso.language.templates import LITERAL, Reference, written_text

Names: TypeAlias = Mapping[str, str]
"""Each name that an author may have in mind, and the path that reaches its value."""

_NAME = r"(?P<root>[^\W\d][\w-]*)(?P<rest>(?:\??\.[\w-]+|\[[^\][\n]{0,80}\])*)"
# With a word before it, an @ belongs to an e-mail address.
_AT = re.compile(rf"(?<![\w\0])@{_NAME}")
_BRACED = re.compile(rf"\{{[@$]?{_NAME}\}}")
_OTHER_SIGN = re.compile(rf"(?:[$%][(.]?|@\(|<|\[\[ ?|\{{ ?|@ ){_NAME}")
_UNOPENED = re.compile(rf"(?<![\w.-]){_NAME} ?\}}\}}")
# JSON has a quote after its braces, and a PostgreSQL array a number.
_FOREIGN = re.compile(
    r"\{\{\s*(?:[@$.#/]?[^\W\d]|\}\})[^{}\n]{0,80}\}{0,2}"
    r"|\$\{\s*@?[^\W\d][^{}\n]{0,80}\}?"
    r"|\{%-?\s+\w[^{}\n]{0,80}\}?"
)
_SPACED_DOLLAR = re.compile(r"\$\{\{\s+([^{}\s]+)\s*\}\}")
_DOLLAR = re.compile(r"\$\{\{\s*([^{}\s]+)\s*\}\}")
# However it is punctuated: a name after the word "input", or after a sign that opens the text.
_POINTED_AT = re.compile(
    r"(?=(?:\binputs?[^\w\s/\0-]{1,4}|^\s*(?:[$%<{]|@[^\w\0])[^\w\0]{0,4})([\w-]+))", re.IGNORECASE
)
_PLACEHOLDER = re.compile(rf"(?:^@|\{{\{{\s*@?){_NAME}")
_LITERAL = 'To keep it as text, write it inside {{"…"}}.'


def find(text: str, names: Names) -> str | None:
    """The first lookalike in text that is never filled in, or that is left once it has been."""
    found = _FOREIGN.search(text) or next(_named(text, names), None)
    return shorten(found[0].replace("\0", "…"), 80) if found else None


def find_in_prose(text: str) -> str | None:
    """A description may show any syntax, but `input.x` in it can only be meant as a value."""
    found = (x for pattern in (_AT, _OTHER_SIGN) for x in pattern.finditer(text) if _is_ours(x))
    return next((shorten(each[0].lstrip("{ "), 80) for each in found), None)


def find_in_data(text: str, names: Names) -> str | None:
    """A schema's values may hold another tool's syntax, but none that would work in a template."""
    working = (x for x in _PLACEHOLDER.finditer(text) if names.get(x["root"]) == x["root"])
    found = re.search(LITERAL, text) or next(working, None)
    return shorten(found[0], 80) if found else find_in_prose(text)


def template_fault(source: str, names: Names) -> str | None:
    """What is wrong with one string of a template, and how to mend it."""
    text = written_text(source)
    if "$\0" in text and (found := _SPACED_DOLLAR.search(source)):
        return _dollar_fault(found)
    if "{\0}" in text and re.search(r"\{orgconfig:", source):
        return "A secret takes no braces. Write orgconfig:KEY alone."
    if "{\0}" in text:
        return "A placeholder has three braces. Write two on each side, like {{input.name}}."
    if lookalike := find(text, names):
        meant = _meant(lookalike, names)
        return (
            f"{lookalike} would be passed on as text. Write {{{{{meant}}}}} inside text, or "
            f'"@{meant}" alone. A placeholder holds only a path, with no filter or formula, and '
            f"a secret is orgconfig:KEY. {_LITERAL}"
        )
    return None


def operand_fault(source: str, names: Names) -> str | None:
    """A comparison with mistaken text is simply false, so an operand is held to more."""
    if found := _DOLLAR.fullmatch(source):
        return _dollar_fault(found)
    if fault := template_fault(source, names):
        return fault
    paths = {name.casefold(): path for name, path in names.items()}
    for name in _POINTED_AT.findall(written_text(source)):
        if path := paths.get(name.casefold()):
            return f'{shorten(source, 80)} is only text. Did you mean "@{path}"? {_LITERAL}'
    return None


def reference_fault(reference: Reference) -> str | None:
    root, *rest = reference.path
    if rest and root != "input" and root.lower() == "input":
        return f"{reference} needs small letters. Write {Reference(('input', *rest))}."
    return None


def _named(text: str, names: Names) -> Iterator[re.Match[str]]:
    whole, has_address = text.strip(), "://" in text
    for found in _AT.finditer(text):
        # A bare @word is somebody's handle, unless that very reference would work here.
        known = names.get(found["root"]) == found["root"]
        spaced_path = found["rest"] and found[0] == whole != text
        if _is_ours(found) or known or spaced_path or "[" in found["rest"]:
            yield found
    for found in _BRACED.finditer(text):
        in_address = has_address and text[found.start() - 1] in "/="
        if _is_ours(found) or found["root"] in names or found[0] == whole or in_address:
            yield found
    for found in _OTHER_SIGN.finditer(text):
        # GraphQL's $id and OData's $filter are the far end's own.
        certain = found["rest"] or found[0] == whole
        if _is_ours(found) or (found[0][0] == "$" and found["root"] in names and certain):
            yield found
    if "}}" in text:
        yield from filter(_is_ours, _UNOPENED.finditer(text))


def _is_ours(found: re.Match[str]) -> bool:
    root = found["root"].lower()
    ours = root in ("__run_id", "__step", "__requester", "__approved", "__approvers", "__comment")
    return ours or (root in ("input", "inputs") and bool(found["rest"]))


def _meant(lookalike: str, names: Names) -> str:
    found = re.search(r"([^\W\d][\w-]*)((?:\.[\w-]+|\[-?\d+\])*)", lookalike)
    if found and found[2] and found[1].lower() in ("input", "inputs"):
        return f"input{found[2]}"
    if found and (found[1] in names or found[1].startswith("__")):
        return names.get(found[1], found[1]) + found[2]
    return "input.name"


def _dollar_fault(found: re.Match[str]) -> str:
    path = shorten(found[1], 80)
    return (
        f"{shorten(found[0], 90)} would put a $ before the value. Write {{{{{path}}}}} for the "
        f"value alone. For money in text, write ${{{{{path}}}}} with no spaces."
    )
