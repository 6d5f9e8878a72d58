"""Snapshots of what a person can see. A change makes a new one."""

from dataclasses import dataclass, field

from .blockkit import controls
from .protocol import Json
from .workspace import APP, BOT, BOT_USER, TEAM


def labels(element: Json) -> list[str]:
    pressable = {"button": [element], "overflow": element.get("options")}.get(element["type"])
    return [each["text"]["text"] for each in pressable or []]


@dataclass(frozen=True, kw_only=True)
class Surface:
    blocks: list[Json] = field(default_factory=list, repr=False)
    content: str = ""
    """All visible text. Entities are decoded, and mentions read `@Approver` or `#general`."""

    @property
    def buttons(self) -> list[str]:
        """The labels of whatever can be pressed, in an overflow menu or not."""
        return [label for _, element in controls(self.blocks) for label in labels(element)]


@dataclass(frozen=True, kw_only=True)
class Message(Surface):
    channel: str
    ts: str
    user: str
    text: str
    thread_ts: str | None = None
    broadcast: bool = False
    """A reply that was also sent to the channel."""
    only_for: str | None = None
    """The one person who sees an ephemeral message."""
    edits: int = 0
    live_text: str = field(default="", repr=False)
    """`text` with what Slack would make live written as `<…>` forms."""
    mrkdwn: bool = field(default=True, repr=False)
    mentions: frozenset[str] = frozenset()
    """Live mentions: user ids (a group counts as its members), `@here`, `@channel`, `@everyone`."""
    pings: frozenset[str] = frozenset()
    """The mentions that it was posted with. An edit notifies nobody."""
    links: frozenset[str] = frozenset()
    files: list[Json] = field(default_factory=list, repr=False)
    """Each has an `id`, a `name`, a `title` and its `text`."""

    def payload(self) -> Json:
        body: Json = {"type": "message", "ts": self.ts, "user": self.user, "text": self.text}
        if self.user == BOT_USER:
            body |= {"bot_id": BOT, "app_id": APP}
        if self.blocks:
            body["blocks"] = self.blocks
        if self.thread_ts:
            body["thread_ts"] = self.thread_ts
        return body


@dataclass(frozen=True, kw_only=True)
class View(Surface):
    """A modal or a Home tab."""

    id: str
    user: str
    hash: str
    definition: Json = field(repr=False)
    errors: dict[str, str] = field(default_factory=dict)
    """What is shown under the inputs, by block id."""
    previous_id: str | None = None
    """The modal that it was pushed onto."""

    @property
    def title(self) -> str:
        return str(self.definition.get("title", {}).get("text", ""))

    def payload(self, values: Json | None = None) -> Json:
        return {
            "callback_id": "",
            "private_metadata": "",
            "external_id": "",
            **self.definition,
            "id": self.id,
            "hash": self.hash,
            "previous_view_id": self.previous_id,
            "state": {"values": values or {}},
            "team_id": TEAM,
            "app_installed_team_id": TEAM,
            "app_id": APP,
            "bot_id": BOT,
        }
