"""A request's body that is written as text. No value in it can add a field or a tag."""

import html
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote_plus

from sayso.base.values import Json, as_text, dumps, loads
from sayso.language.templates import Reference, Scope, Segment, Template, Text, TransportTemplate

_XML = re.compile(r"\s*<[A-Za-z_?!].*(</[\w:.-]+\s*|/)>\s*", re.DOTALL)
_FORM = re.compile(r"[\w.%\[\]-]+=[^\s&]*(&[\w.%\[\]-]+=[^\s&]*)*\n?")


class RequestTemplate(TransportTemplate):
    """An HTTP action's arguments. A value in a `body` that is written as text is escaped."""

    @staticmethod
    def _compiled(source: Json) -> Any:
        tree = Template._compiled(source)
        if isinstance(tree, dict) and isinstance(body := tree.get("body"), Text):
            tree["body"] = _as_body(body)
        return tree


def _as_body(text: Text) -> Text:
    """If it is written as JSON, XML or a form, the same with each reference knowing its place."""
    shape = "".join(each if isinstance(each, str) else "0" for each in text.segments)
    is_form = _FORM.fullmatch(shape)
    if not (is_form or _XML.fullmatch(shape)):
        return _as_json_text(text, shape)
    segments: list[Segment] = []
    escape: Callable[[str], str] = quote_plus if is_form else html.escape
    for each in text.segments:
        if isinstance(each, str) and (marks := re.findall(r"<!\[CDATA\[|\]\]>", each)):
            escape = escape if is_form else html.escape if marks[-1] == "]]>" else _in_cdata
        segments.append(_Escaped(each.path, escape) if isinstance(each, Reference) else each)
    return Text(tuple(segments))


def _in_cdata(text: str) -> str:
    return f"]]>{html.escape(text)}<![CDATA["


def _as_json_text(text: Text, shape: str) -> Text:
    try:
        if '"' not in shape or not isinstance(loads(shape), dict | list):
            return text
    except ValueError:
        return text
    segments: list[Segment] = []
    quotes = 0
    for each in text.segments:
        if isinstance(each, str):
            quotes += re.sub(r"\\.", "", each).count('"')
        segments.append(
            _InJson(each.path, quotes % 2 == 1) if isinstance(each, Reference) else each
        )
    return Text(tuple(segments))


class _InJson(Reference, frozen=True):
    """A reference in a body that is written as JSON text. Its value cannot add fields."""

    quoted: bool = False

    def for_text(self, scope: Scope) -> Json:
        return super().for_text(scope) if self.quoted else self.look_up(scope)

    def write(self, value: Json) -> str:
        return dumps(as_text(value))[1:-1] if self.quoted else dumps(value)


class _Escaped(Reference, frozen=True):
    """A reference in a body that is written as XML or as a form. Its value stays text."""

    escape: Callable[[str], str] = html.escape

    def write(self, value: Json) -> str:
        return self.escape(as_text(value))
