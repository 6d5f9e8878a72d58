"""Retry and Revoke. Each is a button and a command, and tells its person how it went."""

from collections.abc import Awaitable, Callable

from slack_bolt.async_app import AsyncAck

from sayso.base.values import JsonObject
from sayso.interface import Engine, Session
from sayso.policies import grants
from sayso.records.runs import Caller
from sayso_bot.slack.incoming.clicked_cards import keep_current
from sayso_bot.slack.incoming.listeners import Listener
from sayso_bot.slack.incoming.replies import Replies


async def retry(me: Session, id: str) -> str:
    run = await me.runs.retry(id)
    return f"{id} is retried as {run.id}. To follow it: /sayso status {run.id}"


async def revoke(me: Session, id: str) -> str:
    grant = await me.grants.revoke(id)
    return f"{grant.id} has ended, with {grants.usage(grant)}. {grant.ended}"


def listener(
    engine: Engine, replies: Replies, act: Callable[[Session, str], Awaitable[str]]
) -> Listener:
    """For a button whose value is the id to act on."""

    async def on_click(ack: AsyncAck, body: JsonObject, action: JsonObject) -> None:
        me = engine.session(Caller(who=body["user"]["id"], route="button"))
        if told := await replies.to_click(ack, body, act(me, action["value"])):
            await replies.tell(body, told)
        await keep_current(engine, action["value"], body)

    return on_click
