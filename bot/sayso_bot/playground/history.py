"""The messages of the workspace."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from .archive import Archive, Shelf
from .blockkit import accept_blocks
from .changes import Changes
from .markup import Reader, linkify
from .protocol import Json, SlackError, flag, string
from .surfaces import Message
from .workspace import BOT_USER, Workspace

LONGEST_TEXT = 40_000


@dataclass(frozen=True)
class Draft:
    """What a message says, and how its top-level text is to be read."""

    text: str
    blocks: list[Json] = field(default_factory=list)
    link_names: bool = False
    link_urls: bool = True
    mrkdwn: bool = True

    @classmethod
    def of(cls, args: Json) -> "Draft":
        text = string(args, "text", "")[:LONGEST_TEXT]
        blocks = [] if args.get("blocks") is None else accept_blocks(args["blocks"])
        if not text and not blocks:
            raise SlackError("no_text")
        return cls(
            text,
            blocks,
            link_names=flag(args, "link_names") or args.get("parse") == "full",
            link_urls=args.get("parse") != "none",
            mrkdwn=flag(args, "mrkdwn", True),
        )


class History:
    def __init__(
        self, workspace: Workspace, archive: Archive, changes: Changes, now: Callable[[], float]
    ) -> None:
        self._workspace = workspace
        self._shelf = Shelf(archive, Message)
        self._changes = changes
        self._now = now
        self._messages = {message.ts: message for message in self._shelf.restore()}
        self._last_tick = max((int(ts.replace(".", "")) for ts in self._messages), default=0)

    def all(self) -> list[Message]:
        """Every message, ephemeral ones included, oldest first."""
        return list(self._messages.values())

    def find(self, channel: str, ts: str) -> Message | None:
        message = self._messages.get(ts)
        return message if message and message.channel == channel else None

    def next_ts(self) -> str:
        """A `ts` is an id, so it rises even when the clock stands still or was set back."""
        self._last_tick = max(self._last_tick + 1, int(self._now() * 1_000_000))
        return "{}.{:06d}".format(*divmod(self._last_tick, 1_000_000))

    def post(
        self,
        channel: str,
        draft: Draft,
        *,
        user: str = BOT_USER,
        thread_ts: str | None = None,
        broadcast: bool = False,
        only_for: str | None = None,
        files: list[Json] | None = None,
    ) -> Message:
        blank = Message(
            channel=channel,
            ts=self.next_ts(),
            user=user,
            text="",
            thread_ts=thread_ts,
            broadcast=broadcast,
            only_for=only_for,
            files=files or [],
        )
        message = self._written(blank, draft)
        return self._keep(replace(message, pings=frozenset() if only_for else message.mentions))

    def edit(self, message: Message, draft: Draft) -> Message:
        return self._keep(replace(self._written(message, draft), edits=message.edits + 1))

    def delete(self, message: Message) -> None:
        if not message.only_for:
            self._shelf.remove(message.ts)
        del self._messages[message.ts]
        self._changes.announce()

    def _written(self, message: Message, draft: Draft) -> Message:
        reader = Reader(self._workspace)
        live = linkify(draft.text, self._workspace, names=draft.link_names, urls=draft.link_urls)
        # Blocks hide the text, but it still feeds notifications, so its mentions count.
        shown = reader.mrkdwn(live)
        content = reader.blocks(draft.blocks) if draft.blocks else shown
        return replace(
            message,
            text=draft.text,
            live_text=live,
            mrkdwn=draft.mrkdwn,
            blocks=draft.blocks,
            content=content,
            mentions=frozenset(reader.mentions),
            links=frozenset(reader.links),
        )

    def _keep(self, message: Message) -> Message:
        if not message.only_for:
            self._shelf.put(message.ts, message)
        self._messages[message.ts] = message
        self._changes.announce()
        return message
