"""Keeps secrets out of what is stored and shown."""

import base64
import json
import re
from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import quote, quote_plus

from sayso.base.errors import Invalid
from sayso.base.files import CONTENT, File
from sayso.base.sharing import pause
from sayso.base.values import Json

MASK = "[secret]"

# Masking anything shorter would garble ordinary words and numbers.
SHORTEST_SECRET = 4
# Anything shorter turns up in a file's Base64 by chance.
_SHORTEST_IN_BASE64 = 8

_SECRET_NAME = re.compile(
    r"(password|passwd|passphrase|secret|token|(api|access|private|secret)[_-]?key|authorization)$",
    re.IGNORECASE,
)
_SECRET_SHAPE = re.compile(
    r"\b(?:xox[abeprs]-|xapp-|sk-|sk_live_|gh[opsu]_|github_pat_)[\w-]{16,}|\bAKIA[A-Z0-9]{16}\b"
    r"|\bsayso_[\w-]{1,64}_[0-9a-f]{48}\b"
)
_URL_PASSWORD = re.compile(
    r"""(?P<lead>://(?P<user>[^\s/\\:?\#\["]*):)
        (?P<password>(?:(?!://)[^\s"@])*(?:@[^\s"'@/\\?\#,;]*)*)
        (?=@(?!sha\d+:))  # An image's tag comes before its digest.""",
    re.VERBOSE,
)
# Their paths often hold an @. Those of a database or a queue do not.
_PATH_SCHEMES = ("http", "https", "ws", "wss", "ssh", "git", "docker", "oci", "ftp")
_PORT = re.compile(r"\d{1,5}[/\\?#,']")
_QUERY_PASSWORD = re.compile(
    r"""(?P<lead>[?&;]\w{0,20}(?:password|passwd|pwd)=)(?P<password>[^\s&;"']+)""", re.IGNORECASE
)
# What would end a host's name or start a command stays, so that a mask can hide neither.
_PLAIN_PART = re.compile(r"[^/\\?#;|&<>`()']+")

_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\U000e0000-\U000e007f]"
    "(?<!\r(?=\n))"  # Last, since a pattern that starts with its characters is searched quicker.
)


class Masker:
    """Removes known secrets, in the encodings that servers echo them in."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        forms = {form for each in secrets if len(each) >= SHORTEST_SECRET for form in _forms(each)}
        longest_first = sorted(forms, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first))) if forms else None

    def __bool__(self) -> bool:
        return self._pattern is not None

    def mask(self, value: Json) -> Json:
        if self._pattern is None:
            return value
        pause()
        if isinstance(value, str):
            return self._pattern.sub(MASK, value)
        if file := File.of(value):
            return self._mask_file(file, self._pattern)
        if isinstance(value, dict):
            return {self.mask(key): self.mask(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.mask(item) for item in value]
        return MASK if type(value) is int and self._pattern.fullmatch(str(value)) else value

    def _mask_file(self, file: File, pattern: re.Pattern[str]) -> Json:
        text = pattern.sub(MASK, file.content.decode(errors="surrogateescape"))
        masked = replace(file, content=text.encode(errors="surrogateescape")).to_json()
        encoded = pattern.sub(
            lambda found: MASK if len(found[0]) >= _SHORTEST_IN_BASE64 else found[0],
            masked[CONTENT],
        )
        return {key: encoded if key == CONTENT else self.mask(item) for key, item in masked.items()}


def _forms(secret: str) -> set[str]:
    encoded = base64.b64encode(secret.encode()).decode().rstrip("=")
    escaped = json.dumps(secret)[1:-1]
    percent = {quote(secret), quote(secret, safe=""), quote_plus(secret)}
    return {secret, encoded, escaped, escaped.replace("/", "\\/"), *percent}


def for_display(value: Json) -> Json:
    """Hide what looks like a secret, by its field's name, its shape or its place in a URL.

    A file's content is described.
    """
    pause()
    if isinstance(value, str):
        value = _URL_PASSWORD.sub(lambda m: m[0] if _is_address(m) else _hidden(m), value)
        value = _QUERY_PASSWORD.sub(_hidden, value)
        return _SECRET_SHAPE.sub(MASK, value)
    if isinstance(value, list):
        return [for_display(item) for item in value]
    if not isinstance(value, dict):
        return value
    if file := File.of(value):
        value = value | {CONTENT: file.description}
    return {
        key: MASK if isinstance(item, str) and _SECRET_NAME.search(key) else for_display(item)
        for key, item in value.items()
    }


def _hidden(found: re.Match[str]) -> str:
    return found["lead"] + _PLAIN_PART.sub(MASK, found["password"])


def _is_address(found: re.Match[str]) -> bool:
    """Whether what reads as `user:password@` is really a host, and a path with an @ in it."""
    rest, dotted = found["password"], "." in found["user"]
    has_paths = (
        found.string[max(found.start() - 8, 0) : found.start()].lower().endswith(_PATH_SCHEMES)
    )
    if _PORT.match(rest):
        return has_paths or dotted or "=" in rest.partition("?")[2]
    return has_paths and "/" in rest and (dotted or "@" in found["user"])


def holds_mask(text: str) -> bool:
    """Also one that names its secret, like `[secret api:crm]`."""
    return re.search(r"\[secret( [\w:.-]+)?\]", text) is not None


def unmasked(edited: Json, shown: Json, real: Json) -> Json:
    """An edit of what was `shown`, with the real value back wherever a mask was left alone."""
    if edited == shown:
        return real
    if isinstance(edited, dict):
        was, had = (each if isinstance(each, dict) else {} for each in (shown, real))
        return {key: unmasked(item, was.get(key), had.get(key)) for key, item in edited.items()}
    if isinstance(edited, list):
        # Once an item is changed, moved or removed, nothing tells whose mask is whose.
        kept = shown if isinstance(shown, list) and len(shown) <= len(edited) else []
        return [
            real[n] if kept[n : n + 1] == [item] else unmasked(item, None, None)
            for n, item in enumerate(edited)
        ]
    if isinstance(edited, str) and holds_mask(edited):
        raise Invalid(
            f"A value that holds {MASK} can be left alone or replaced, but not changed or moved."
        )
    return edited


def visible(text: str) -> str:
    """Spell out what would hide text, reorder it or redraw a terminal."""
    return _INVISIBLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
