"""Bytes as JSON: `{"filename": …, "content_type": …, "content_base64": …}`."""

import base64
import hashlib
from dataclasses import dataclass
from typing import Self

from sayso.base.values import Json, JsonObject

CONTENT = "content_base64"
_KEYS = {"filename", "content_type", CONTENT}


@dataclass(frozen=True)
class File:
    filename: str
    content_type: str
    content: bytes

    @classmethod
    def of(cls, value: Json) -> Self | None:
        """The file that a value stands for, if it is one."""
        if not has_file_keys(value) or not all(isinstance(each, str) for each in value.values()):
            return None
        try:
            content = base64.b64decode(value[CONTENT], validate=True)
        except ValueError:
            return None
        return cls(value["filename"], value["content_type"], content)

    def to_json(self) -> JsonObject:
        encoded = base64.b64encode(self.content).decode()
        return {"filename": self.filename, "content_type": self.content_type, CONTENT: encoded}

    @property
    def description(self) -> str:
        digest = hashlib.sha256(self.content).hexdigest()[:16]
        return f"[{len(self.content):,} bytes, SHA-256 {digest}]"


def has_file_keys(value: Json) -> bool:
    return isinstance(value, dict) and value.keys() == _KEYS


def described(value: Json) -> Json:
    """For a reader: the same, with each file's size and digest in place of its content."""
    if isinstance(value, list):
        return [described(item) for item in value]
    if not isinstance(value, dict):
        return value
    if file := File.of(value):
        return value | {CONTENT: file.description}
    return {key: described(item) for key, item in value.items()}
