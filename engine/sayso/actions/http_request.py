"""Turns JSON values into an HTTP request, or says which of them cannot be sent.

It knows nothing of actions or templates.
"""

import json
import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from email.message import Message
from typing import Final, Self
from urllib.parse import quote, urlencode

import httpx

from sayso.base.errors import Invalid
from sayso.base.files import CONTENT, File, has_file_keys
from sayso.base.values import Json, JsonObject, as_text, dumps, loads

NO_BODY: Final = object()

_FORM, _MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_JSON_START = re.compile(r'\s*(\{|\[\s*([\[\]{"\d-]|true|false|null))')


@dataclass(frozen=True)
class ContentType:
    written: str
    name: str
    charset: str | None
    boundary: str | None

    @classmethod
    def parse(cls, written: str) -> Self:
        header = Message()
        header["Content-Type"] = written
        name = written.partition(";")[0].strip().lower()
        return cls(written, name, header.get_content_charset(), header.get_boundary())

    @property
    def is_json_lines(self) -> bool:
        return self.name.endswith(("ndjson", "jsonl", "jsonlines"))

    @property
    def is_json(self) -> bool:
        return "json" in self.name and not self.is_json_lines

    def encode(self, text: str) -> bytes:
        try:
            return text.encode(self.charset or "utf-8")
        except LookupError:
            raise Invalid(f"The charset {self.charset!r} is not known. Use utf-8.") from None
        except UnicodeEncodeError as error:
            found = text[error.start]
            raise Invalid(f"The body holds {found!r}, which {error.encoding} lacks.") from None


def build_request(
    method: str, url: str, query: JsonObject, headers: JsonObject, body: Json = NO_BODY
) -> httpx.Request:
    """The body is encoded as the Content-Type among the headers says. Raises `Invalid`."""
    sent = httpx.Headers(encoding="utf-8")
    for name, value in headers.items():
        if value is not None and name.lower() not in ("content-length", "transfer-encoding"):
            sent[name] = _header(name, value)
    content = None
    if body is not NO_BODY:
        file = _file("body", body)
        usual = _header("Content-Type", file.content_type) if file else "application/json"
        content_type = ContentType.parse(sent.get("Content-Type", usual))
        sent["Content-Type"], content = _body(body, file, content_type)
    try:
        return httpx.Request(method, _with_query(url, query), headers=sent, content=content)
    except (httpx.InvalidURL, UnicodeError) as error:
        raise Invalid(f"The request is not valid: {error}") from None


def scalar_text(name: str, value: Json, place: str) -> str:
    if value is None or isinstance(value, dict | list):
        raise Invalid(
            f"{name} is {_kind(value)}, which cannot stand in {place}. Give text or a number."
        )
    return as_text(value)


def _kind(value: Json) -> str:
    if isinstance(value, dict):
        return "a file" if has_file_keys(value) else "an object"
    return (
        "a list" if isinstance(value, list) else "text" if isinstance(value, str) else dumps(value)
    )


def _file(name: str, value: Json) -> File | None:
    if (file := File.of(value)) is None and has_file_keys(value):
        raise Invalid(f"{name} is no whole file: its fields must be text, and {CONTENT} Base64.")
    return file


def _header(name: str, value: Json) -> str:
    if isinstance(value, list):
        items = [scalar_text(f"An item of {name}", item, "a header") for item in value]
        if any("," in item for item in items):
            raise Invalid(f"An item of the header {name} holds a comma, which would split it.")
        text = ", ".join(items)
    elif isinstance(value, dict) and not has_file_keys(value):
        text = re.sub(r"[^ -~]", lambda found: json.dumps(found[0])[1:-1], as_text(value))
    else:
        text = scalar_text(name, value, "a header")
    if _CONTROL.search(text) or not _HEADER_NAME.fullmatch(name):
        raise Invalid(f"The header {name!r} holds a character that HTTP forbids.")
    return text.strip(" \t")


def _with_query(written: str, query: JsonObject) -> httpx.URL:
    url, pairs = httpx.URL(written), _text_fields(query, "a query")
    names = dict.fromkeys([*query, *(name for name, _ in pairs)])
    if fixed := [name for name in names if name in url.params]:
        raise Invalid(f"The action's URL already sets {', '.join(fixed)}.")
    # What the URL has is kept to the byte, since it may be signed.
    added = urlencode(pairs, quote_via=quote).encode()
    return url.copy_with(query=b"&".join(filter(None, [url.query, added]))) if added else url


def _fields(values: JsonObject) -> Iterator[tuple[str, str | File]]:
    """A plain list repeats its name. Anything deeper is named with brackets: `lines[0][sku]`."""
    for name, value in values.items():
        if isinstance(value, list) and all(map(_is_single, value)):
            for item in value:
                yield from _nested(name, item)
        elif value is not None:
            yield from _nested(name, value)


def _is_single(value: Json) -> bool:
    return has_file_keys(value) or not isinstance(value, dict | list)


def _nested(name: str, value: Json) -> Iterator[tuple[str, str | File]]:
    if file := _file(name, value):
        yield name, file
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _nested(f"{name}[{index}]", item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if not key or "[" in key or "]" in key:
                raise Invalid(f"The key {key!r} of {name} cannot stand between brackets.")
            if item is not None:
                yield from _nested(f"{name}[{key}]", item)
    else:
        yield name, scalar_text(f"An item of {name}", value, "a query's or a form's list")


def _text_fields(values: JsonObject, place: str) -> list[tuple[str, str]]:
    pairs = []
    for name, value in _fields(values):
        if isinstance(value, File):
            raise Invalid(
                f"{name} is a file, which cannot stand in {place}. Send it as {_MULTIPART}."
            )
        pairs.append((name, value))
    return pairs


def _body(body: Json, file: File | None, type: ContentType) -> tuple[str, bytes]:
    """The Content-Type header, and the content."""
    if type.is_json:
        return type.written, type.encode(_json_text(body))
    if type.name == _MULTIPART and not (isinstance(body, str) and type.boundary):
        return _multipart(_object(body, type), type)
    if type.name == _FORM and not isinstance(body, str):
        pairs = _text_fields(_object(body, type), "a form")
        encoded = urlencode([(type.encode(name), type.encode(text)) for name, text in pairs])
        return type.written, encoded.encode()
    return type.written, file.content if file else type.encode(_text(body, type))


def _json_text(body: Json) -> str:
    if not isinstance(body, str) or not _JSON_START.match(text := body.removeprefix("\ufeff")):
        return dumps(body)
    try:
        loads(text, unique_keys=True)
    except ValueError as error:
        raise Invalid(
            f"body starts like JSON, but is none ({error}). Write it as an object, not as text."
        ) from None
    return text


def _object(body: Json, type: ContentType) -> JsonObject:
    if body is not None and (not isinstance(body, dict) or has_file_keys(body)):
        raise Invalid(f"body is {_kind(body)}, but {type.name} needs an object of named fields.")
    return body or {}


def _text(body: Json, type: ContentType) -> str:
    if body is None or body == {}:
        return ""
    if type.is_json_lines and not isinstance(body, str):
        return "".join(f"{dumps(line)}\n" for line in (body if isinstance(body, list) else [body]))
    if isinstance(body, dict | list) and type.name != "text/plain":
        raise Invalid(f"The body is {_kind(body)}, but {type.name} needs text or a file in `body`.")
    return as_text(body)


def _multipart(fields: JsonObject, type: ContentType) -> tuple[str, bytes]:
    parts: list[tuple[str, tuple[str | None, bytes, str | None]]] = [
        (name, (part.filename or "file", part.content, _header("Content-Type", part.content_type)))
        if isinstance(part, File)
        else (name, (None, type.encode(part), None))
        for name, part in _fields(fields)
    ]
    # A boundary that a caller could know would let a value add parts of its own.
    boundary = secrets.token_hex(16)
    header = f"{_MULTIPART}; boundary={boundary}"
    content = httpx.Request("POST", "", headers={"Content-Type": header}, files=parts).read()
    return header, content or f"--{boundary}--\r\n".encode()
