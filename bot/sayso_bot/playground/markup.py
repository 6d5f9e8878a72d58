"""How Slack reads text: what is shown, who is mentioned and what becomes a link."""

import re
from dataclasses import dataclass, field
from typing import Any

from .protocol import Json
from .workspace import Group, User, Workspace

BROADCASTS = ("here", "channel", "everyone")
_FORM = re.compile(r"<([^<>|\s][^<>|]*)(?:\|([^<>]*))?>")
_URL = r"https?://(?:(?!&[lg]t;)[^\s<>|`\"“”])*(?<![.,;:!?)'’*_~])"
_EMAIL = r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_NAME = r"(?<![^\W_])[@#][^\W_](?:[\w-]*[^\W_])?"
_BARE = re.compile(rf"<[^<>]*>|(?P<url>{_URL})|(?P<email>{_EMAIL})|(?P<name>{_NAME})")


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def linkify(text: str, workspace: Workspace, *, names: bool = True, urls: bool = True) -> str:
    """Turn bare names and addresses into the `<…>` forms that make them live."""

    def convert(match: re.Match[str]) -> str:
        if match["url"] and urls:
            return f"<{match[0]}>"
        if match["email"] and urls:
            return f"<mailto:{match[0]}|{match[0]}>"
        if match["name"] and names:
            return _form_of(match[0], workspace)
        return match[0]

    return _BARE.sub(convert, text)


def _form_of(word: str, workspace: Workspace) -> str:
    name = word[1:]
    if word.startswith("#"):
        channel = workspace.channel_named(name)
        return f"<#{channel.id}|{'' if channel.is_private else name}>" if channel else word
    match workspace.handle(name):
        case User(id=id):
            return f"<@{id}|{name}>"
        case Group(id=id):
            return f"<!subteam^{id}|{word}>"
    return f"<!{name}>" if name in BROADCASTS else word


def activate(value: Any, workspace: Workspace) -> Any:
    """Copy blocks, linkifying each mrkdwn object that is not `verbatim`."""
    if isinstance(value, list):
        return [activate(item, workspace) for item in value]
    if not isinstance(value, dict):
        return value
    if value.get("type") == "mrkdwn" and not value.get("verbatim"):
        return {**value, "text": linkify(value["text"], workspace)}
    return {key: activate(item, workspace) for key, item in value.items()}


@dataclass
class Reader:
    """Renders text as a person sees it, and notes the mentions and links on the way."""

    workspace: Workspace
    mentions: set[str] = field(default_factory=set)
    links: set[str] = field(default_factory=set)

    def mrkdwn(self, text: str) -> str:
        return unescape(_FORM.sub(lambda form: self._form(form[1], form[2]), text))

    def blocks(self, blocks: list[Json]) -> str:
        return self._node(activate(blocks, self.workspace))

    def _node(self, node: Any) -> str:
        if isinstance(node, list):
            return "\n".join(filter(None, map(self._node, node)))
        if not isinstance(node, dict):
            return ""
        match node.get("type"):
            case "mrkdwn":
                return self.mrkdwn(node["text"])
            case "plain_text":
                return str(node["text"])
            case "rich_text_section" | "rich_text_quote" | "rich_text_preformatted":
                return "".join(map(self._span, node["elements"]))
            case "button" if "url" in node:
                self.links.add(node["url"])
        return self._node([child for key, child in node.items() if key != "confirm"])

    def _span(self, span: Json) -> str:
        match span["type"]:
            case "link":
                self.links.add(span["url"])
                return str(span.get("text") or span["url"])
            case "user":
                return self._form(f"@{span['user_id']}")
            case "usergroup":
                return self._form(f"!subteam^{span['usergroup_id']}")
            case "channel":
                return self._form(f"#{span['channel_id']}")
            case "broadcast":
                return self._form(f"!{span['range']}")
        return str(span.get("text") or span.get("fallback", ""))

    def _form(self, target: str, label: str | None = None) -> str:
        sigil, name = target[0], target[1:]
        if sigil == "@":
            self.mentions.add(name)
            user = self.workspace.users.get(name)
            return f"@{user.real_name if user else name}"
        if sigil == "#":
            channel = self.workspace.channels.get(name)
            return f"#{channel.name if channel else name}"
        if sigil == "!":
            return self._special(name) or label or f"<{name}>"
        if not re.match(r"[a-zA-Z][\w+.-]*:", target):
            return f"<{target}|{label}>" if label else f"<{target}>"
        self.links.add(unescape(target))
        return label or target

    def _special(self, name: str) -> str | None:
        if name in BROADCASTS:
            self.mentions.add(f"@{name}")
            return f"@{name}"
        if group := self.workspace.groups.get(name.removeprefix("subteam^")):
            self.mentions.update(group.members)
            return f"@{group.handle}"
        return None
