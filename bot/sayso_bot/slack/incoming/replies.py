"""Answering the one person who clicked or typed."""

import logging
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import TypeVar

import aiohttp
from slack_bolt.async_app import AsyncAck
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.webhook.async_client import AsyncWebhookClient

from sayso.base.errors import SaysoError, Unavailable, Unreachable
from sayso.base.principals import worth_naming
from sayso.base.values import JsonObject
from sayso.policies.approvers import NotAnApprover
from sayso_bot.slack.directory import ACK_SECONDS, SlackDirectory, lookups_within
from sayso_bot.slack.errors import FAILURES, Failure, Kind, failure_of
from sayso_bot.slack.views import blocks, modals
from sayso_bot.slack.views.blocks import Block, Message

log = logging.getLogger(__name__)

ResultT = TypeVar("ResultT")


@dataclass(frozen=True)
class NextView:
    """What a submitted modal turns into, in place of closing."""

    view: Block


@dataclass(frozen=True)
class Replies:
    client: AsyncWebClient
    directory: SlackDirectory

    async def to_click(
        self, ack: AsyncAck, body: JsonObject, work: Awaitable[ResultT]
    ) -> ResultT | None:
        """Slack never sends a click twice, so its work is committed before it is acknowledged."""
        try:
            with lookups_within(ACK_SECONDS):
                result = await work
        except Exception as error:
            await ack()
            await self.tell(body, await self.explain(error))
            return None
        await ack()
        return result

    async def to_submission(
        self, ack: AsyncAck, work: Awaitable[dict[str, str] | NextView | None]
    ) -> None:
        """The same for a modal. The work returns what is wrong with its inputs, if anything."""
        with lookups_within(ACK_SECONDS):
            try:
                outcome = await work
            except Exception as error:
                # The modal stays open behind the explanation, so that what was typed is not lost.
                await ack(
                    response_action="push", view=modals.explanation(await self.explain(error))
                )
            else:
                if isinstance(outcome, NextView):
                    await ack(response_action="update", view=outcome.view)
                else:
                    await (ack(response_action="errors", errors=outcome) if outcome else ack())

    async def explain(self, error: Exception) -> str:
        if isinstance(error, NotAnApprover):
            names = [await self.directory.label(name) for name in error.approvers[:10]]
            return str(NotAnApprover(worth_naming(names), error.policy))
        if isinstance(error, Unavailable):
            log.warning("%s", error)
            if isinstance(error, Unreachable):
                return f"That may not have been recorded. {error} Check before you try again."
            return f"Nothing was recorded. {error}"
        if isinstance(error, SaysoError):
            return str(error)
        log.error("A Slack listener failed", exc_info=error)
        return "Something went wrong in sayso, and its log says what. Please try again."

    async def respond(self, body: JsonObject, message: Message, **how: object) -> bool:
        """Privately, and without replacing the clicked message, unless `how` says otherwise."""
        webhook = AsyncWebhookClient(
            body["response_url"], session=self.client.session, retry_handlers=[]
        )
        webhook.proxy = self.client.proxy
        usual = {"response_type": "ephemeral", "replace_original": False} | blocks.INERT

        async def send() -> None:
            if (await webhook.send_dict(message.arguments() | usual | how)).status_code != 200:
                raise aiohttp.ClientError  # The SDK does not.

        return not await self.quietly(send())

    async def post(self, channel: str, text: str) -> Failure | None:
        said = blocks.just_text(text).arguments() | blocks.INERT
        return await self.quietly(self.client.chat_postMessage(channel=channel, **said))

    async def to_message(self, event: JsonObject, message: Message) -> None:
        """Beside what somebody wrote, and for them alone."""
        place: JsonObject = {key: event.get(key) for key in ("channel", "thread_ts")}
        said = message.arguments() | place
        if event.get("channel_type") == "im":
            await self.quietly(self.client.chat_postMessage(**said, **blocks.INERT))
        else:
            await self.quietly(
                self.client.chat_postEphemeral(**said, user=event["user"], parse="none")
            )

    async def tell(self, body: JsonObject, text: str) -> None:
        if body.get("response_url"):
            told = await self.respond(body, blocks.just_text(text), **_beside(body))
        else:  # A click in the Home tab or in a modal.
            told = not await self._open(body, modals.explanation(text))
        if not told:
            await self.post(body.get("user_id") or body["user"]["id"], text)

    async def open(self, body: JsonObject, view: Block) -> None:
        if not (failure := await self._open(body, view)):
            return
        if failure.kind is Kind.PASSING:
            again = "type the command" if "command" in body else "click"
            await self.tell(body, f"Slack did not open the form in time. Please {again} again.")
        else:
            await self.tell(body, f"Slack refused to open the form {failure}")

    async def _open(self, body: JsonObject, view: Block) -> Failure | None:
        return await self.quietly(self.client.views_open(trigger_id=body["trigger_id"], view=view))

    async def quietly(self, call: Awaitable[object]) -> Failure | None:
        """Returns a call's failure, which if raised would undo an acknowledgement."""
        try:
            await call
        except FAILURES as error:
            log.warning("Slack refused a reply %s", failure := failure_of(error))
            return failure
        return None


def _beside(click: JsonObject) -> JsonObject:
    """Someone who clicks in a thread may not be looking at its channel."""
    container = click.get("container", {})
    thread_ts = container.get("thread_ts")
    return {} if thread_ts in (None, container.get("message_ts")) else {"thread_ts": thread_ts}
