"""Writes each argument of an operation where it goes, in the style that OpenAPI gives it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

from sayso.actions.http_request import NO_BODY, ContentType, scalar_text
from sayso.base.errors import Invalid
from sayso.base.files import has_file_keys
from sayso.base.specs import Spec
from sayso.base.values import Json, JsonObject, dumps

PATH_SLOT = re.compile(r"\{([^{}/]+)\}")
FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")
STYLES = {
    "path": ("simple", "label", "matrix"),
    "query": ("form", "spaceDelimited", "pipeDelimited", "deepObject"),
    "header": ("simple",),
    "cookie": ("form",),
}
"""The first is the default."""
_SEPARATORS = {"spaceDelimited": " ", "pipeDelimited": "|"}


class Place(Spec):
    location: Literal["path", "query", "header", "cookie", "body", "content"]
    """`body` is one field of the body, and `content` is all of it."""
    name: str
    style: str | None = None
    explode: bool = True
    as_json: bool = False

    def text(self, value: Json, separator: str = ",") -> str:
        """A value as one text. In a path, its parts are escaped and the separators are not."""
        value = dumps(value) if self.as_json else value
        if isinstance(value, dict):
            sign = "=" if self.explode else separator
            return separator.join(
                self._part(key, separator, sign) + sign + self._part(each, separator)
                for key, each in value.items()
            )
        if isinstance(value, list):
            return separator.join(self._part(each, separator) for each in value)
        return self._part(value)

    def _part(self, value: Json, *separators: str) -> str:
        text = scalar_text(self.name, value, f"a {self.location}")
        for each in (each for each in separators if each in text):
            raise Invalid(f"An item of {self.name} holds {each!r}, which would split it.")
        return quote(text, safe="") if self.location == "path" else text

    def in_path(self, value: Json) -> str:
        if self.style == "label":
            return "." + self.text(value, "." if self.explode else ",")
        if self.style != "matrix":
            return self.text(value)
        if self.explode and isinstance(value, dict):
            return ";" + self.text(value, ";")
        return f";{self.name}=" + self.text(value, f";{self.name}=" if self.explode else ",")

    def fields(self, value: Json) -> JsonObject:
        """A value as the fields of a query or a form."""
        if self.as_json:
            return {self.name: dumps(value)}
        if not isinstance(value, dict | list) or has_file_keys(value):
            return {self.name: value}
        if self.style == "deepObject":
            indexed = {str(index): each for index, each in enumerate(value)}
            return {self.name: value if isinstance(value, dict) else indexed}
        if not self.explode:
            return {self.name: self.text(value, _SEPARATORS.get(self.style or "", ","))}
        if isinstance(value, list):
            return {self.name: value}
        return value if self.style else {self.name: dumps(value)}


@dataclass(frozen=True)
class Placed:
    """The parts of a request that a call's arguments make."""

    places: Mapping[str, Place]
    arguments: JsonObject

    def path(self, written: str) -> str:
        filled = {place.name: place.in_path(value) for place, value in self._at("path")}

        def fill(part: str) -> str:
            text = PATH_SLOT.sub(lambda slot: filled.get(slot[1], ""), part)
            if text in (".", "..") or (part and not text):
                raise Invalid(f"{text!r} cannot stand in a URL, because it would change the path.")
            return text

        return "/".join(map(fill, written.split("/")))

    def headers(self) -> dict[str, str]:
        return {place.name: place.text(value) for place, value in self._at("header")}

    def cookies(self) -> list[str]:
        return [
            f"{quote(name, safe='')}={quote(scalar_text(name, each, 'a cookie'), safe='=/+:')}"
            for name, value in self.fields("cookie").items()
            for each in (value if isinstance(value, list) else [value])
        ]

    def fields(self, location: str) -> JsonObject:
        declared = {x.name.lower() for x in self.places.values() if x.location == location}
        fields: JsonObject = {}
        for place, value in self._at(location):
            for name, each in place.fields(value).items():
                # An object's key must not set another parameter, behind the back of its gate.
                poses = name != place.name and name.partition("[")[0].lower() in declared
                if poses or name in fields:
                    raise Invalid(f"{place.name} holds {name!r}, which is another parameter.")
                fields[name] = each
        return fields

    def body(self, content_type: str | None, needed: bool) -> Json:
        kind = ContentType.parse(content_type or "application/json")
        for _, whole in self._at("content"):
            # Text would be sent as the fields that it spells, and no gate would have seen them.
            if isinstance(whole, str) and (
                kind.name in FORMS or (kind.is_json and re.match(r"\ufeff?\s*[{\[]", whole))
            ):
                raise Invalid("Write body as an object or a list, not as text.")
            return whole
        if kind.name in FORMS:
            fields = self.fields("body")
        else:  # In JSON, null is a value.
            given = ((self.places.get(name), value) for name, value in self.arguments.items())
            fields = {x.name: value for x, value in given if x and x.location == "body"}
        return fields if fields or needed else NO_BODY

    def _at(self, location: str) -> list[tuple[Place, Json]]:
        return [
            (place, self.arguments[name])
            for name, place in self.places.items()
            if place.location == location and self.arguments.get(name) is not None
        ]
