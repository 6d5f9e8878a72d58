"""What people write to the bot, and the buttons of a dialog."""

import asyncio
from collections.abc import Awaitable, Callable
from weakref import WeakValueDictionary

from slack_bolt import BoltResponse
from slack_bolt.async_app import AsyncAck

from sayso.base.errors import Invalid, TooLate, Unavailable
from sayso.base.values import JsonObject
from sayso.interface import Engine, Session
from sayso.records.runs import Caller, Run
from sayso_bot.slack.connection import IN_THREAD
from sayso_bot.slack.incoming import parsing
from sayso_bot.slack.incoming.replies import Replies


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
        route = IN_THREAD if event.get("thread_ts") else "message"
        me = self._engine.session(Caller(who=event["user"], route=route))
        if not await me.dialogs.has_said(key := f"{event['channel']}:{event['ts']}"):
            run = await self._addressed(me, event)
            await me.dialogs.say(run.id, parsing.unlinked(event.get("text", "")), key=key)

    async def _addressed(self, me: Session, event: JsonObject) -> Run:
        runs = await me.dialogs.open()
        if thread := event.get("thread_ts"):
            for run in runs:
                heads = await me.overviews.posted(run)
                if any(head.receipt and head.receipt["ts"] == thread for head in heads):
                    return run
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
        return (collecting or runs)[0]

    async def on_choice(self, ack: AsyncAck, body: JsonObject, action: JsonObject) -> None:
        await self._replies.to_click(ack, body, self._choose(action, body["user"]["id"]))

    async def _choose(self, action: JsonObject, user: str) -> None:
        run_id, seq, _ = action["block_id"].split(":")
        me = self._engine.session(Caller(who=user, route="button"))
        await me.dialogs.choose(run_id, int(seq), int(action["action_id"].partition(":")[2]))
