"""Makes Slack match the engine's notices."""

import logging
from dataclasses import replace

from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from sayso.base.clock import format_duration
from sayso.base.principals import is_channel, is_user
from sayso.base.values import JsonObject, fingerprint, shorten
from sayso.delivery import notices
from sayso.records.notices import Notice
from sayso.store.change import Change
from sayso_bot.slack import attachments
from sayso_bot.slack.connection import FAILURES, error_code, retry_after
from sayso_bot.slack.incoming.chat import IN_THREAD
from sayso_bot.slack.rate_limits import RateLimits
from sayso_bot.slack.views import blocks, cards, review, run_messages
from sayso_bot.slack.views.blocks import Message, bold, context, line, rich
from sayso_bot.slack.views.overviews import Overviews
from sayso_bot.slack.views.presenter import Presenter

log = logging.getLogger(__name__)

_RETRY_UNDELIVERED_SECONDS = 60
# A bad token is among these, so that nothing is lost while an operator replaces it.
_PASSING = {
    *("service_unavailable", "request_timeout", "team_added_to_org", "message_limit_exceeded"),
    *("internal_error", "fatal_error", "rate_limited", "ratelimited"),
    *("invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"),
}
_FROZEN = ("message_not_found", "edit_window_closed", "cant_update_message")
_NO_THREAD = (
    "cannot_reply_to_message",
    "restricted_action_non_threadable_channel",
    "restricted_action_thread_locked",
)
_WORTH_REPORTING = {"card": "a question", "said": "a message", "result": "the result"}
_FIXES = {
    "not_in_channel": "Type /invite @sayso there.",
    "channel_not_found": "Check the name; if it is private, type /invite @sayso there.",
    "is_archived": "Unarchive it.",
}


class Undeliverable(Exception):
    """Slack refused, and will go on refusing until someone changes something."""


class SlackSender:
    def __init__(self, client: AsyncWebClient, presenter: Presenter, pace: RateLimits) -> None:
        self._client, self._presenter, self._pace = client, presenter, pace
        self._engine, self._directory = presenter.engine, presenter.directory
        self._attachments = attachments.Attachments(client, pace)

    async def deliver(self, notice: Notice, change: Change) -> float | None:
        if not is_user(notice.address) and not is_channel(notice.address):
            people = sorted(await self._directory.members(notice.address))
            notices.spread(change, notice, people, self._engine.clock.now())
            return None
        message = await self._render(notice)
        if message is None:
            return None
        digest = fingerprint(arguments := message.arguments())
        if notice.receipt and notice.receipt.get("digest") == digest:
            return await self._attach(message, notice.subject or "", notice.receipt)
        try:
            sent = await self._send(notice, arguments)
        except Undeliverable as refusal:
            log.warning("Slack refused %s in %s: %s", notice.key, notice.address, refusal)
            if _has_another_way(notice, str(refusal)):
                notice.receipt, notice.error = None, str(refusal)
                return self._engine.clock.now()
            notice.error = str(refusal)
            return await self._report(notice, change)
        notice.receipt, notice.error = (notice.receipt or {}) | sent | {"digest": digest}, None
        # The file goes in a turn of its own, once the card's receipt is safe.
        return self._engine.clock.now() if message.attachment else None

    async def _attach(self, message: Message, name: str, receipt: JsonObject) -> float | None:
        if not message.attachment:
            return None
        wait = await self._attachments.attach(message.attachment, name, receipt)
        return None if wait is None else self._engine.clock.now() + wait

    async def _render(self, notice: Notice) -> Message | None:
        match notice.type:
            case "card":
                return await self._card(notice)
            case "nudge":
                return await self._nudge(notice)
            case "status":
                run = await self._engine.run(notice.subject or "", None)
                return await self._presenter.status(run, await self._engine.status.gist(run))
            case "said":
                run_id, _, seq = notice.key.partition(":")
                live = notice.subject and int(seq) == await self._engine.conversations.offer(run_id)
                return run_messages.said(notice.data, notice.key if live else None)
            case "digest":
                return await Overviews(self._presenter).digest(notice.address)
            case "result":
                return await self._presenter.result(await self._engine.run(notice.root_id, None))
            case _:
                text = f"🔔 {notice.data['text']}"
                more = [context(f"`/sayso trace {notice.root_id}`")] if notice.root_id else []
                if until := notice.data.get("until"):
                    more.append(context(f"Until {blocks.when(until - 1)}"))
                return Message(text, [*blocks.just_text(text).blocks, *more])

    async def _card(self, notice: Notice) -> Message | None:
        question = await self._engine.questions.get(notice.subject or "")
        escalated = notice.data.get("why") == "escalated"
        # A channel's first card is also the record of a decision, so it is posted even if late.
        record = question.status == "settled" and not (
            escalated or notice.error or is_user(notice.address)
        )
        if notice.receipt is None and question.status != "open" and not record:
            return None
        message = (await self._presenter.card(question)).message(escalated=escalated)
        may_upload = attachments.SCOPE in (self._presenter.workspace.scopes or ())
        if may_upload and question.status == "open" and cards.is_cut(message.blocks, question.id):
            return replace(message, attachment=review.file_text(question))
        return message

    async def _nudge(self, notice: Notice) -> Message | None:
        question = await self._engine.questions.get(notice.data["question_id"])
        if question.status != "open":
            return None
        text = shorten(question.shown.text, 300)
        url = (await self._presenter.links([question.id], notice.address)).get(question.id)
        waited = format_duration(self._engine.clock.now() - question.asked_at)
        ways = [
            f"<{url}|Open the card>" if url else "",
            f"`{question.chain[0]}`",
            f"started by {blocks.mention(question.requesters[0])}",
            "`/sayso pending`",
            f"waiting for {waited}",
        ]
        return Message(
            f"Reminder: {text}", [rich(line("🔔 Still waiting: ", bold(text))), context(*ways)]
        )

    async def _send(self, notice: Notice, arguments: JsonObject) -> JsonObject:
        method, address = "update" if notice.receipt else "post", notice.address
        place = await self._place(notice)
        self._pace.take(method, address, urgent=notice.type == "card")
        try:
            if notice.receipt:
                reply = await self._client.chat_update(**place, **arguments, parse="none")
            else:
                reply = await self._client.chat_postMessage(**place, **arguments, **blocks.INERT)
        except FAILURES as error:
            raise self._classify(error, method, address) from None
        self._pace.succeeded(method, address)
        return {"channel": reply["channel"], "ts": reply["ts"]}

    async def _place(self, notice: Notice) -> JsonObject:
        if notice.receipt:
            return {"channel": notice.receipt["channel"], "ts": notice.receipt["ts"]}
        if (thread := notice.data.get("thread")) and notice.error not in _NO_THREAD:
            for status in await self._engine.store.outbox.about(thread):
                if status.receipt and status.address == notice.address:
                    place = {
                        "channel": status.receipt["channel"],
                        "thread_ts": status.receipt["ts"],
                    }
                    return place | {"reply_broadcast": await self._outside_thread(notice)}
        if (channel := await self._directory.channel_id(notice.address)) is None:
            raise Undeliverable("channel_not_found")
        return {"channel": channel}

    async def _outside_thread(self, notice: Notice) -> bool:
        """A dialog is shown in the main conversation too, until its partner types in the thread."""
        if not notice.data.get("to_partner"):
            return False
        heard = await self._engine.store.journal(notice.data["thread"], ["heard"], last=20)
        typed = [each.data["route"] for each in heard if not each.data["clicked"]]
        return typed[-1:] != [IN_THREAD]

    def _classify(self, error: Exception, method: str, address: str) -> Exception:
        code = error_code(error)
        if (wait := retry_after(error)) is not None:
            return self._pace.limited(method, wait)
        if (
            isinstance(error, SlackApiError)
            and code not in _PASSING
            and not code.startswith("HTTP")
        ):
            return Undeliverable(code)
        # The post may have gone through. A card posted twice is harmless, and one lost is not.
        log.warning("Slack did not take a message for %s (%s). Trying again.", address, code)
        return self._pace.failed(method, address)

    async def _report(self, notice: Notice, change: Change) -> float | None:
        """Tell the requester and the operators, and keep offering an open question's card."""
        if notice.receipt or (what := _WORTH_REPORTING.get(notice.type)) is None:
            return None
        run, now = await self._engine.run(notice.root_id, None), self._engine.clock.now()
        place = await self._directory.label(notice.address)
        text = f"sayso could not post {what} of {run.id} to {place} ({notice.error})."
        text += f" {_FIXES[notice.error]}" if notice.error in _FIXES else ""
        if notice.type == "card":
            text += " It keeps trying, and approvers can answer with /sayso pending."
        people = [*run.origin.requesters, *self._engine.catalogs.settings.operators]
        notices.alert(change, people, f"{run.id}:undelivered:{notice.address}", run.id, text, now)
        return now + _RETRY_UNDELIVERED_SECONDS if notice.type == "card" else None


def _has_another_way(notice: Notice, refusal: str) -> bool:
    """A card that cannot be updated is posted again, and a reply goes outside its thread."""
    if notice.receipt:
        return notice.type == "card" and refusal in _FROZEN
    return refusal in _NO_THREAD and notice.error not in _NO_THREAD
