"""Mentions and direct messages. Each goes to one place: a dialog, a card, or a new run."""

import asyncio
from collections.abc import Awaitable, Callable
from weakref import WeakValueDictionary

from slack_bolt import BoltResponse

from sayso.base.errors import Invalid, Refused, TooLate, Unavailable
from sayso.base.values import JsonObject
from sayso.interface import Engine, Session, Thread
from sayso_bot.slack.connection import thread_of
from sayso_bot.slack.incoming.dialogs import Dialogs
from sayso_bot.slack.incoming.replies import Replies
from sayso_bot.slack.incoming.words import Words, WordStarts
from sayso_bot.slack.views import blocks
from sayso_bot.slack.views.blocks import Message

_NO_FILES = "sayso cannot read files, so yours was not passed on. Type or paste what matters in it."
_FILE_NOTE = "\n[A file was attached, which could not be read.]"


class Messages:
    def __init__(
        self, engine: Engine, replies: Replies, dialogs: Dialogs, starts: WordStarts
    ) -> None:
        self._engine, self._replies, self._dialogs, self._starts = engine, replies, dialogs, starts
        self._turns = WeakValueDictionary[str, asyncio.Lock]()

    async def take(
        self, event: JsonObject, context: JsonObject, next: Callable[[], Awaitable[BoltResponse]]
    ) -> BoltResponse:
        """A middleware, because Bolt acknowledges an event before it calls the listener."""
        if _is_to_be_heard(event):
            async with self._turns.setdefault(event["user"], asyncio.Lock()):
                try:
                    context["replies"] = await self._hear(event)
                except Unavailable:
                    return BoltResponse(status=503)  # Slack sends an event again.
                except Exception as error:
                    context["replies"] = [blocks.just_text(await self._replies.explain(error))]
        return await next()

    async def reply(self, event: JsonObject, context: JsonObject) -> None:
        for message in context.get("replies", []):
            await self._replies.to_message(event, message)

    async def _hear(self, event: JsonObject) -> list[Message]:
        who, channel, direct = event["user"], event["channel"], event["type"] == "message"
        text, has_files = self._starts.text_of(event.get("text", "")), bool(event.get("files"))
        words = Words(
            "dm" if direct else "mention",
            key=f"{channel}:{event['ts']}",
            channel=who if direct else channel,
            thread=thread_of(event),
            text=text and text + _FILE_NOTE * has_files,
        )
        me = self._engine.session(words.caller(who))
        if await me.threads.has_heard(words.key):
            return []
        told = (
            await self._route(me, words, event.get("thread_ts")) if text or not has_files else None
        )
        return [*filter(None, [told]), *[blocks.just_text(_NO_FILES)] * has_files]

    async def _route(self, me: Session, words: Words, thread_ts: str | None) -> Message | None:
        who, direct = me.caller.who, words.way == "dm"
        if direct and await self._dialogs.tell(who, words.text, words.key, thread_ts):
            return None
        thread = await me.threads.here()
        if not thread.runs:
            if thread.questions or thread.has_fold:
                return await _ask(me, thread, words)
            if direct and thread_ts:
                raise TooLate(
                    "No conversation is open in this thread. /sayso list shows what can start."
                )
            return await self._starts.offer(who, words)
        try:
            if thread.open_questions:
                return await _ask(me, thread, words)
            return await self._starts.offer(who, words, thread.runs[-1].name)
        except (Invalid, Refused, TooLate):
            await me.threads.pass_over(words.key, thread.runs[-1])
            raise


async def _ask(me: Session, thread: Thread, words: Words) -> Message | None:
    if len(thread.open_questions) > 1 or not thread.questions:
        raise Invalid("This thread is about several questions. Choose Ask… on the one you mean.")
    await me.questions.comment(
        (thread.open_questions or thread.questions)[0], words.text, words.key
    )
    return None


def _is_to_be_heard(event: JsonObject) -> bool:
    """What a person has just written. In a direct message, a mention is only a message."""
    is_new = event.get("subtype") in (None, "file_share", "thread_broadcast")
    if not is_new or event.get("edited") or event.get("bot_id") or not event.get("user"):
        return False
    if event["type"] == "message":
        return event.get("channel_type") == "im"
    return not event["channel"].startswith("D")
