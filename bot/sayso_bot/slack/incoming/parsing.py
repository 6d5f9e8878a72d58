"""Reads a slash command as people type it, and as Slack rewrites it on the way."""

import json
import re

from sayso.base.errors import Invalid
from sayso.base.json_faults import why_not_json
from sayso.base.values import shorten

_STRAIGHT = str.maketrans("“”„«»‘’‚\u00a0\u202f\u2009", '"""""\'\'\'   ', "\u200b\ufeff")
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}
_KEY = re.compile(r"\s*[-–—]*([\w-]+)\s*=[ \t]*")


def unlinked(text: str) -> str:
    """Undo Slack's escaping. A mention becomes its id, and a link what was typed."""
    text = re.sub(r"<([^<>|]*)(?:\|([^<>]*))?>", lambda found: _target(found[1], found[2]), text)
    return re.sub("|".join(_ENTITIES), lambda found: _ENTITIES[found[0]], text)


def addressed_to(bot: str, text: str) -> str:
    """What a message says, without the mention by which it calls the bot."""
    return unlinked(re.sub(rf"<@{bot}(?:\|[^<>]*)?>[,:]? ?", "", text)).strip()


def mentions(text: str) -> dict[str, str | None]:
    """Each id that `unlinked` gives, with the name that was typed, if Slack sent it along."""
    found = re.findall(r"<(@|#|!subteam\^)(\w+)(?:\|([^<>]*))?>", text)
    return {
        id: ("#" if sign == "#" else "@") + unlinked(label).lstrip("@#") if label else None
        for sign, id, label in found
    }


def _target(target: str, label: str | None) -> str:
    if target.startswith(("@", "#", "!subteam^")):
        return re.sub(r"^(@|#|!subteam\^)", "", target)
    if target.startswith("!"):
        return f"@{target[1:]}"
    if target.startswith("tel:") or target == f"http://{label}":
        return label or target
    return target.removeprefix("mailto:")


def clean(text: str) -> str:
    text = unlinked(text).translate(_STRAIGHT).strip()
    # Pasted from a page, a whole command often arrives in backticks or bold.
    pasted = re.fullmatch(r"(`{1,3}|\*)(.*)\1\.?", text, re.DOTALL)
    return pasted[2].strip() if pasted else text


def first_word(text: str) -> tuple[str, str]:
    word, rest = [*text.split(maxsplit=1), "", ""][:2]
    return (word if rest else word.removesuffix(".")).strip("`*\"'"), rest


def assignments(text: str) -> dict[str, str]:
    """The `key=value` pairs. A value with spaces is quoted, unless it is JSON."""
    pairs: dict[str, str] = {}
    # Left over after a closing quote or bracket, a full stop can only be punctuation.
    while text.strip() not in ("", "."):
        if (key := _KEY.match(text)) is None:
            stray = shorten(text.split()[0], 60)
            raise Invalid(
                f"{stray!r} is not key=value. Put quotes around a value that has spaces, "
                'like reason="charged twice".'
            )
        if key[1] in pairs:
            raise Invalid(f"{key[1]} is given twice. Keep one.")
        pairs[key[1]], text = _value(key[1], text[key.end() :], spaced=key[0][-1] != "=")
    return pairs


def ends_in_a_stop(text: str, pairs: dict[str, str]) -> str | None:
    """The last key, if its value is bare and ends the command with one full stop."""
    key, value = [("", ""), *pairs.items()][-1]
    return key if re.search(r"[^./\s]\.$", value) and text.rstrip().endswith(value) else None


def is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False


def _value(key: str, text: str, *, spaced: bool) -> tuple[str, str]:
    if text.startswith(('"', "'", "`")) and (end := _closing_quote(text)):
        return text[1:end], text[end + 1 :].removeprefix(",")
    if text.startswith(('"', "'")):
        raise Invalid(f"The value of {key} opens a quote that it does not close.")
    if not text.strip() or (spaced and _KEY.match(text)):
        raise Invalid(f"{key} has no value. Write {key}=something, or leave it out.")
    if text.startswith(("{", "[")):
        try:
            end = json.JSONDecoder().raw_decode(text)[1]
        except (ValueError, RecursionError) as error:
            # Unlike [urgent] or {name}, it can only have been meant as JSON.
            if re.match(r'[\[{\s]+"', text):
                raise Invalid(f"{key} is not JSON: {why_not_json(text, error)}") from None
        else:
            return text[:end], text[end:]
    word = text.split(maxsplit=1)[0]
    rest = text.lstrip()[len(word) :]
    return word.removesuffix(",") if _KEY.match(rest) else word, rest


def _closing_quote(text: str) -> int | None:
    """A quotation inside the value opens before a word, and closes after one."""
    inner = 0
    for at in (at for at in range(1, len(text)) if text[at] == text[0]):
        after_space, before_space = (
            at == 1 or text[at - 1].isspace(),
            not text[at + 1 : at + 2].strip() or (at == len(text) - 2 and text[-1] == "."),
        )
        if after_space and not before_space:
            inner += 1
        elif inner and not text[at + 1 : at + 2].isalnum():
            inner -= 1
        elif before_space or (text[at + 1] == "," and _KEY.match(text, at + 2)):
            return at
    return None
