"""Block Kit, within Slack's limits.

Text that a person, a model or a tool wrote goes only into `rich_text` and `plain_text`, which
have no markup, so it cannot ping, link or restyle anything. `mrkdwn` is for sayso's own words.
"""

import html
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from sayso.base.clock import readable
from sayso.base.masking import visible
from sayso.base.principals import is_group, is_user
from sayso.base.sharing import pause
from sayso.base.values import JsonObject
from sayso_bot.slack.views.diffs import field_texts

Block: TypeAlias = dict[str, Any]
Span: TypeAlias = str | Block

# Slack publishes no number for a whole message; it has been seen to refuse 11,341 characters.
MESSAGE_ROOM = 9_000
LONGEST_SUBMIT = 24
_LONGEST_TEXT = 4_000
MENU = "menu"
_MOST_IN_VIEW = 4

# Only colours and styles, with the codes that grep puts after them and tput before them.
# Any other terminal code is spelled out, as it could hide text.
_COLOUR = re.compile(r"(?:\x1b\(B)?\x1b\[[0-9;:]{0,40}m(?:\x1b\[K)?")

INERT: JsonObject = {"unfurl_links": False, "unfurl_media": False, "parse": "none"}
"""For every post, so that Slack makes nothing of the text in it."""


@dataclass(frozen=True)
class Message:
    text: str
    """Its gist, which a notification shows first."""
    blocks: list[Block]
    attachment: str = ""
    """Text for a file in its thread."""

    def arguments(self) -> JsonObject:
        return {"text": self._spoken() or "sayso", "blocks": self.blocks}

    def _spoken(self) -> str:
        """A screen reader gets only a message's `text`, so the gist is followed by the content."""
        gist, lines = legible(self.text), list(_lines(self.blocks))
        if lines and gist.endswith(lines[0][-1]):  # The first line is mostly the gist again.
            del lines[0]
        text = escape("\n".join([clip(gist, 2_800), *map("".join, lines)]))
        return re.sub(r"&\w*…$", "…", clip(text, _LONGEST_TEXT))


def _lines(blocks: list[Block]) -> Iterator[list[str]]:
    for block in blocks:
        if block["type"] == "rich_text":
            for part in block["elements"]:
                yield [span.get("text", " ") for span in part["elements"]]


def legible(text: str) -> str:
    """Without colour codes, and with whatever would hide or reorder text spelled out."""
    pause()
    return visible(_COLOUR.sub("", text))


def length(text: str) -> int:
    """In UTF-16 units, the most that Slack could mean by characters."""
    return len(text.encode("utf-16-le")) // 2


def clip(text: str, most: int) -> str:
    if length(text[: most + 1]) <= most:
        return text
    return text[:most].encode("utf-16-le")[: (most - 1) * 2].decode("utf-16-le", "ignore") + "…"


def escape(text: str) -> str:
    return html.escape(text, quote=False)


def size(blocks: object) -> int:
    pause()
    return length(json.dumps(blocks, ensure_ascii=False))


@dataclass
class Cutter:
    """Shortens what is too long, and remembers having done so."""

    most: int
    has_cut: bool = field(default=False, init=False)

    def text(self, text: str) -> str:
        """Keeps both ends: a script's last line matters, and a plan's is its summary."""
        text = _COLOUR.sub("", text)
        if len(text) <= self.most:
            return text
        self.has_cut = True
        head, tail = text[: self.most // 2], text[-(self.most // 2) :]
        gap = "\n" if "\n" in text else " "
        return f"{head}…{gap}[cut: {len(text) - len(head + tail):,} characters]{gap}…{tail}"

    def some(self, items: list[Any]) -> list[Any]:
        most = max(2, self.most // 12)
        self.has_cut |= len(items) > most
        return items[:most]


def fit(build: Callable[[Cutter], list[Block]], room: int = MESSAGE_ROOM) -> list[Block]:
    """The least shortened form of a message that fits."""
    for most in (2_800, 1_400, 700, 350, 180, 90, 45):
        if size(blocks := build(Cutter(most))) <= room:
            return blocks
    return build(Cutter(24))


def styled(text: str, style: str) -> Block:
    return {"type": "text", "text": legible(text) or " ", "style": {style: True}}


def bold(text: str) -> Block:
    return styled(text, "bold")


def code(text: str) -> Block:
    return styled(text, "code")


def link(url: str, label: str) -> Block:
    return {"type": "link", "url": url, "text": label}


def _spans(kind: str, spans: Iterable[Span]) -> Block:
    elements = [
        {"type": "text", "text": legible(span)} if isinstance(span, str) else span
        for span in spans
        if span
    ]
    return {"type": f"rich_text_{kind}", "elements": elements or [{"type": "text", "text": " "}]}


def line(*spans: Span) -> Block:
    return _spans("section", spans)


def quote(*spans: Span) -> Block:
    return _spans("quote", spans)


def preformatted(text: str) -> Block:
    return _spans("preformatted", [text])


def rich(*parts: Block) -> Block:
    return {"type": "rich_text", "elements": list(parts)}


def fits_beside_label(label: str, value: str) -> bool:
    """Set apart, several lines cannot pass for several fields, and a command keeps its spacing."""
    return len(value.splitlines()) <= 1 and len(value) <= 120 and label != "command"


def field_lines(fields: JsonObject, cutter: Cutter) -> Iterator[Block]:
    texts = field_texts(fields)
    shown = cutter.some(texts)
    for name, text in shown:
        label, value = bold(cutter.text(name)), cutter.text(text) or '""'
        if fits_beside_label(name, value):
            yield line(label, f"  {value}")
        else:
            yield from (line(label), preformatted(value))
    if len(shown) < len(texts):
        yield line(styled(f"[cut: {len(texts) - len(shown):,} more fields]", "italic"))


def plain(text: str, most: int) -> Block:
    return {"type": "plain_text", "text": clip(legible(text), most) or " ", "emoji": False}


def context(*markup: str, words: str = "") -> Block:
    """Small print in sayso's own markup, and after it anyone's `words`."""
    parts = list(filter(None, markup))
    while length(" · ".join(parts)) > 3_000:
        parts.pop()
    text = {"type": "mrkdwn", "text": " · ".join(parts) or " ", "verbatim": True}
    return {"type": "context", "elements": [text, *([plain(words, 3_000)] if words else [])]}


def button(label: str, action_id: str, style: str | None = None, **more: Any) -> Block:
    styling = {"style": style} if style else {}
    return {"type": "button", "text": plain(label, 75), "action_id": action_id, **styling, **more}


def with_menu(main: list[Block], others: list[Block]) -> list[Block]:
    """The `main` buttons, and as many `others` as fit in view. A menu holds up to five more."""
    places = max(_MOST_IN_VIEW - len(main), 1)
    if len(others) <= places:
        return [*main, *others]
    options = [{"text": each["text"], "value": each["action_id"]} for each in others[places - 1 :]]
    menu = {"type": "overflow", "action_id": MENU, "options": options}
    return [*main, *others[: places - 1], menu]


def as_button(action: JsonObject) -> JsonObject:
    """A choice from the menu is a click on the button that it stands for."""
    if action["action_id"] != MENU:
        return action
    return action | {"action_id": action["selected_option"]["value"]}


def button_rows(buttons: list[Block], block_id: str) -> list[Block]:
    return [
        {"type": "actions", "block_id": f"{block_id}:{at}", "elements": buttons[at : at + 25]}
        for at in range(0, len(buttons), 25)
    ]


def mention(who: str) -> str:
    if is_user(who):
        return f"<@{who}>"
    return f"<!subteam^{who}>" if is_group(who) and who.startswith("S") else f"`{escape(who)}`"


def mentions(people: list[str], joiner: str = ", ") -> str:
    more = f" and {len(people) - 10} more" if len(people) > 10 else ""
    return joiner.join(map(mention, people[:10])) + more


def when(moment: float) -> str:
    """Shown in each reader's own time zone."""
    return f"<!date^{int(moment)}^{{date_short_pretty}} at {{time}}|{readable(moment)} UTC>"


def just_text(text: str) -> Message:
    return Message(text, fit(lambda cutter: [rich(line(cutter.text(text)))]))
