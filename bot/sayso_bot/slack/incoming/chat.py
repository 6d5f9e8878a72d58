"""What people write to the bot, and the buttons of a dialog."""

import asyncio
from collections.abc import Awaitable, Callable
from weakref import WeakValueDictionary

from slack_bolt import BoltResponse
from slack_bolt.async_app import AsyncAck

from sayso.base.errors import Invalid, TooLate, Unavailable
from sayso.base.values import JsonObject
from sayso.interface import Engine, Session
from sayso.records.notices import Notice
from sayso.records.runs import Caller, Run
from sayso_bot.slack.connection import IN_THREAD
from sayso_bot.slack.incoming import parsing
from sayso_bot.slack.incoming.replies import Replies

_NO_FILES = "sayso cannot read files, so yours was not passed on. Type or paste what matters in it."
_FILE_NOTE = "\n[A file was attached, which could not be read.]"


class Chat:
    def __init__(self, engine: Engine, replies: Replies) -> None:
        self._engine, self._replies = engine, replies
        self._turns = WeakValueDictionary[str, asyncio.Lock]()

    async def take_message(
        self, event: JsonObject, context: JsonObject, next: Callable[[], Awaitable[BoltResponse]]
    ) -> BoltResponse:
        """A middleware, because Bolt acknowledges an event before it calls the listener."""
        from_a_person = event.get("subtype") in (None, "file_share", "thread_broadcast")
        if from_a_person and event.get("channel_type") == "im" and not event.get("bot_id"):
            async with self._turns.setdefault(event["user"], asyncio.Lock()):
                try:
                    await self._tell(event)
                except Unavailable:
                    return BoltResponse(status=503)  # Slack sends an event again.
                except Exception as error:
                    context["refusal"] = error
        return await next()

    async def explain_refusal(self, event: JsonObject, context: JsonObject) -> None:
        if refusal := context.get("refusal"):
            text = await self._replies.explain(refusal)
            await self._replies.post(event["channel"], text, event.get("thread_ts"))

    async def _tell(self, event: JsonObject) -> None:
        me = self._engine.session(Caller(who=event["user"], route="message"))
        if await me.dialogs.has_said(key := f"{event['channel']}:{event['ts']}"):
            return
        run, route = await self._addressed(me, event.get("thread_ts"))
        me = self._engine.session(Caller(who=event["user"], route=route))
        text, has_files = parsing.unlinked(event.get("text", "")), bool(event.get("files"))
        if text.strip() or not has_files:
            await me.dialogs.say(run.id, text + _FILE_NOTE * has_files, key=key)
        if has_files:
            raise Invalid(_NO_FILES)

    async def _addressed(self, me: Session, thread: str | None) -> tuple[Run, str]:
        """The dialog, and the route by which the message came to it."""
        runs = await me.dialogs.open()
        if thread:
            for run in runs:
                if _is_among(thread, await me.overviews.posted(run)):
                    return run, IN_THREAD
                if _is_among(thread, await me.overviews.offers(run)):
                    return run, "message"  # Its buttons stood in the main conversation.
            raise TooLate(
                "No conversation is open in this thread. /sayso list shows what can start."
            )
        collecting = [run for run in runs if run.result is None]
        if len(collecting) > 1:
            raise Invalid(
                "Several conversations are open. Reply in the thread of the one you mean."
            )
        if not runs:
            raise Invalid("No conversation is open. /sayso list shows what you can start.")
        return (collecting or runs)[0], "message"

    async def on_choice(self, ack: AsyncAck, body: JsonObject, action: JsonObject) -> None:
        await self._replies.to_click(ack, body, self._choose(action, body["user"]["id"]))

    async def _choose(self, action: JsonObject, user: str) -> None:
        run_id, seq, _ = action["block_id"].split(":")
        me = self._engine.session(Caller(who=user, route="button"))
        await me.dialogs.choose(run_id, int(seq), int(action["action_id"].partition(":")[2]))


def _is_among(ts: str, posted: list[Notice]) -> bool:
    return any(each.receipt and each.receipt["ts"] == ts for each in posted)
