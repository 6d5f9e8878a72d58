"""`/sayso retry`, and the Retry button."""

from dataclasses import dataclass

from slack_bolt.async_app import AsyncAck

from sayso.base.values import JsonObject
from sayso.interface import Engine, Session
from sayso.records.runs import Caller
from sayso_bot.slack.incoming.clicked_cards import keep_current
from sayso_bot.slack.incoming.replies import Replies


async def retry(me: Session, id: str) -> str:
    run = await me.runs.retry(id)
    return f"{id} is retried as {run.id}. To follow it: /sayso status {run.id}"


@dataclass(frozen=True)
class Retries:
    engine: Engine
    replies: Replies

    async def on_click(self, ack: AsyncAck, body: JsonObject, action: JsonObject) -> None:
        me = self.engine.session(Caller(who=body["user"]["id"], route="button"))
        if told := await self.replies.to_click(ack, body, retry(me, action["value"])):
            await self.replies.tell(body, told)
        await keep_current(self.engine, action["value"], body)
