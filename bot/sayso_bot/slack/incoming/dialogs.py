"""What people write to a dialog, and its buttons."""

from slack_bolt.async_app import AsyncAck

from sayso.base.errors import Invalid
from sayso.base.values import JsonObject
from sayso.interface import Engine, Session
from sayso.records.notices import Notice
from sayso.records.runs import Caller, Run
from sayso_bot.slack.connection import IN_THREAD
from sayso_bot.slack.incoming.replies import Replies


class Dialogs:
    def __init__(self, engine: Engine, replies: Replies) -> None:
        self._engine, self._replies = engine, replies

    async def tell(self, who: str, text: str, key: str, thread_ts: str | None) -> bool:
        """Pass a direct message on, and say whether there was a dialog to take it."""
        me = self._engine.session(Caller(who=who, route="message"))
        if found := await self._addressed(me, thread_ts):
            run, route = found
            await self._engine.session(Caller(who=who, route=route)).dialogs.say(
                run.id, text, key=key
            )
        return found is not None

    async def _addressed(self, me: Session, thread: str | None) -> tuple[Run, str] | None:
        """The dialog, and the route by which the message came to it."""
        runs = await me.dialogs.open()
        if thread:
            for run in runs:
                if _is_among(thread, await me.overviews.posted(run)):
                    return run, IN_THREAD
                if _is_among(thread, await me.overviews.offers(run)):
                    return run, "message"  # Its buttons stood in the main conversation.
            return None
        collecting = [run for run in runs if run.result is None]
        if len(collecting) > 1:
            raise Invalid(
                "Several conversations are open. Reply in the thread of the one you mean."
            )
        return ((collecting or runs)[0], "message") if runs else None

    async def on_choice(self, ack: AsyncAck, body: JsonObject, action: JsonObject) -> None:
        await self._replies.to_click(ack, body, self._choose(action, body["user"]["id"]))

    async def _choose(self, action: JsonObject, user: str) -> None:
        run_id, seq, _ = action["block_id"].split(":")
        me = self._engine.session(Caller(who=user, route="button"))
        await me.dialogs.choose(run_id, int(seq), int(action["action_id"].partition(":")[2]))


def _is_among(ts: str, posted: list[Notice]) -> bool:
    return any(each.receipt and each.receipt["ts"] == ts for each in posted)
