"""Starts a definition that listens with what somebody wrote, and lets them pick among several."""

from typing import get_args

import msgspec
from cachetools import TTLCache
from slack_bolt.async_app import AsyncAck

from sayso.base.errors import Invalid, Refused, TooLate
from sayso.base.values import JsonObject
from sayso.interface import Definition, Engine, Session
from sayso.language.triggers import SlackWay
from sayso.records.runs import Caller
from sayso_bot.slack.connection import thread_of
from sayso_bot.slack.incoming import parsing
from sayso_bot.slack.incoming.replies import Replies
from sayso_bot.slack.views import blocks, help, listening, run_messages
from sayso_bot.slack.views.blocks import Message
from sayso_bot.slack.views.presenter import Presenter

_LONGEST_VALUE = 2_000
_MOST_HELD, _HELD_SECONDS = 500, 3_600
_NOBODY_LISTENS = {
    "mention": "Nothing that you may start listens for mentions.",
    "dm": "No conversation is open, and nothing that you may start listens for messages.",
    "shortcut": "Nothing that you may start listens for this shortcut.",
}


class Words(msgspec.Struct, array_like=True):
    """One message to start a run with."""

    way: SlackWay
    key: str
    channel: str
    """Where the run is to live: a channel, or the person whose direct messages it is."""
    thread: str | None
    text: str
    author: str | None = None
    """Who wrote it, if another member sends it on."""

    def caller(self, who: str) -> Caller:
        return Caller(who=who, route=self.way, channel=self.channel, thread=self.thread)


class WordStarts:
    def __init__(self, engine: Engine, presenter: Presenter, replies: Replies) -> None:
        self._engine, self._presenter, self._replies = engine, presenter, replies
        self._held: TTLCache[str, str] = TTLCache(_MOST_HELD, _HELD_SECONDS)
        """Texts that wait for a pick, and are too long for its buttons."""

    async def offer(self, who: str, words: Words, earlier: str | None = None) -> Message | None:
        """Returns what the person is to be told. `earlier` last ran in the thread."""
        me = self._engine.session(words.caller(who))
        await me.person()
        if earlier and words.text and await _still_listens(me, earlier):
            return await self._start(who, await me.definitions.to_start(earlier), words)
        startable = await me.definitions.startable()
        found = [each for each in startable if each.listens_to(words.way)]
        if not (found and words.text):
            why = (
                "Write what you need in the same message." if found else _NOBODY_LISTENS[words.way]
            )
            return listening.instead(why, help.startable(startable, self._engine.clock.now()))
        if len(found) == 1:
            return await self._start(who, found[0], words)
        value = msgspec.json.encode(words).decode()
        copies = min(len(found), listening.MOST_OFFERED)
        if blocks.length(value) > min(_LONGEST_VALUE, blocks.MESSAGE_ROOM // 2 // copies):
            self._held[words.key] = words.text
            value = msgspec.json.encode(msgspec.structs.replace(words, text="")).decode()
        return listening.picker(found, value)

    async def _start(self, who: str, definition: Definition, words: Words) -> Message | None:
        # A dialog is private, and keeps a thread of its own.
        caller = words.caller(who).replace(thread=None if definition.converses else words.thread)
        run = await self._engine.session(caller).threads.start(
            definition.name,
            words.text,
            words.key,
            author=None if definition.converses else words.author,
            carry_on=words.way != "shortcut",
        )
        if caller.thread or words.way == "dm":
            return None
        return run_messages.started_in_private(run)

    async def on_pick(self, ack: AsyncAck, body: JsonObject, action: JsonObject) -> None:
        if told := await self._replies.to_click(ack, body, self._pick(body["user"]["id"], action)):
            await self._replies.respond(body, told, replace_original=True)

    async def _pick(self, who: str, action: JsonObject) -> Message:
        words = msgspec.json.decode(action["value"], type=Words)
        me = self._engine.session(words.caller(who))
        if await me.threads.has_heard(words.key):
            raise TooLate("That message has started a run already.")
        words.text = words.text or self._held.get(words.key, "")
        definition = await me.definitions.to_start(action["action_id"].partition(":")[2])
        if not (words.text and definition.listens_to(words.way)):
            raise TooLate("These buttons are out of date. Please send your message again.")
        told = await self._start(who, definition, words)
        return told or blocks.just_text(f"Started {definition.name}.")

    async def on_shortcut(self, ack: AsyncAck, body: JsonObject) -> None:
        if told := await self._replies.to_click(ack, body, self._shortcut(body)):
            await self._replies.respond(body, told)

    async def _shortcut(self, body: JsonObject) -> Message | None:
        who, channel, message = body["user"]["id"], body["channel"]["id"], body["message"]
        # Other apps often put all that they say into attachments.
        attached = (x.get("text") or x.get("fallback", "") for x in message.get("attachments", []))
        if not (text := self.text_of(message.get("text") or "\n".join(attached))):
            raise Invalid("That message has no text to start a run with.")
        thread: str | None = thread_of(message | {"channel": channel})
        if channel.startswith("D") or await self._presenter.directory.channel_fault(channel):
            channel, thread = who, None  # The bot may be unable to post there.
        author = await self._member(who, message.get("user"))
        words = Words("shortcut", body["trigger_id"], channel, thread, text, author)
        return await self.offer(who, words)

    async def _member(self, who: str, author: str | None) -> str | None:
        """What a bot or a guest wrote is requested by whoever sends it on."""
        me = self._engine.session(Caller(who=who, route="shortcut"))
        try:
            return (await me.person(author)).id
        except (Invalid, Refused):
            return None

    def text_of(self, written: str) -> str:
        return parsing.addressed_to(self._presenter.workspace.bot_user_id, written)


async def _still_listens(me: Session, name: str) -> bool:
    """In any way, since a thread that a shortcut began is carried on by mentions."""
    if name not in me.definitions.stamps():
        return False
    definition = await me.definitions.to_start(name)
    return any(map(definition.listens_to, get_args(SlackWay)))
