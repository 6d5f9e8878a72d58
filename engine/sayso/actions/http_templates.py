"""Fills an HTTP action's URL and headers. Each value is written as its place requires."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote

from sayso.actions.http_request import scalar_text
from sayso.base.errors import Invalid
from sayso.base.files import has_file_keys
from sayso.base.sizes import Room
from sayso.base.values import Json, JsonObject, as_text
from sayso.language.templates import Reference, Scope, Secret, Segment, Template, Text

# While the URL is taken apart, a segment's number between NULs stands for it.
_SLOT = re.compile(r"\0(\d+)\0")
_CREDENTIALS = re.compile(r"https?://[^/?#]*@")


@dataclass(frozen=True)
class Filling:
    scope: Scope
    secrets: Mapping[str, str] | None
    """None while a call is only checked."""
    room: Room = field(default_factory=lambda: Room("The URL with its headers"))

    def headers(self, template: Template) -> JsonObject:
        return {name: self._header(type(template)(each)) for name, each in template.source.items()}

    def _header(self, template: Template) -> Json:
        if isinstance(template.source, str):
            match _segments(template):
                case [Reference() as whole]:
                    return self.room.take(whole.resolve(self.scope))
            for each in template.references:
                self._text(each, "part of a header")
        return self.room.take(template.render(self.scope, self.secrets))

    def url(self, template: Template) -> str:
        segments = _segments(template)
        marked = "".join(x if isinstance(x, str) else f"\0{n}\0" for n, x in enumerate(segments))
        credentials = found.end() if (found := _CREDENTIALS.match(marked)) else 0

        def with_secret(slot: re.Match[str]) -> str:
            if not isinstance(secret := segments[int(slot[1])], Secret):
                return slot[0]
            if self.secrets is None:
                return "1111" if slot.start() else "https://secret.invalid/"
            # Anywhere else a secret is a piece of the URL, such as a whole path.
            is_value = slot.start() < credentials or marked[: slot.start()].endswith("=")
            text = self.secrets[secret.key]
            return quote(text, safe="%:") if is_value else text

        url = _SLOT.sub(with_secret, marked).partition("#")[0]
        # A secret that is not known yet may hold the question mark.
        hidden = self.secrets is None and template.secrets and "?" not in url
        path, mark, query = url.partition("&" if hidden else "?")
        path = "/".join(self._path_part(each, segments) for each in path.split("/"))
        pairs = (self._pair(each, segments) for each in query.split("&"))
        query = "&".join(each for each in pairs if each is not None)
        return path + mark + query if query else path

    def _path_part(self, part: str, segments: list[Segment]) -> str:
        def fill(slot: re.Match[str]) -> str:
            each = _reference(slot, segments)
            return self._quoted(scalar_text(str(each), each.resolve(self.scope), "a URL's path"))

        if (filled := _SLOT.sub(fill, part)) in ("", ".", "..") and filled != part:
            raise Invalid(f"{filled!r} cannot stand in a URL, because it would change the path.")
        return filled

    def _pair(self, pair: str, segments: list[Segment]) -> str | None:
        whole = _SLOT.fullmatch(pair.partition("=")[2])
        if whole and _reference(whole, segments).resolve(self.scope) is None:
            return None
        return _SLOT.sub(
            lambda slot: self._quoted(self._text(_reference(slot, segments), "a query")), pair
        )

    def _quoted(self, text: str) -> str:
        return quote(self.room.take(text), safe="")

    def _text(self, reference: Reference, place: str) -> str:
        value = reference.resolve(self.scope)
        is_json = isinstance(value, dict | list) and not has_file_keys(value)
        return as_text(value) if is_json else scalar_text(str(reference), value, place)


def _segments(template: Template) -> list[Segment]:
    for _, leaf in template.leaves:
        return [each for each in leaf.segments if each] if isinstance(leaf, Text) else [leaf]
    return [template.render({})]


def _reference(slot: re.Match[str], segments: list[Segment]) -> Reference:
    reference = segments[int(slot[1])]
    assert isinstance(reference, Reference)
    return reference
