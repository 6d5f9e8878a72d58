"""Makes Slack match the engine's notices."""

import logging
from collections.abc import Awaitable, Callable

from slack_sdk.web.async_client import AsyncWebClient

from sayso.base.principals import CHANNEL, is_channel, is_user
from sayso.base.sharing import sharing
from sayso.base.values import JsonObject, fingerprint
from sayso.interface.sending import NoticeView
from sayso.records.notices import BULK, Notice
from sayso.records.questions import Question
from sayso.records.sending import Alert, Later, Refused, SendResult, Sent, Spread
from sayso_bot.slack import attachments
from sayso_bot.slack.connection import IN_THREAD, thread_of
from sayso_bot.slack.errors import FAILURES, Kind, failure_of, named
from sayso_bot.slack.rate_limits import RateLimits, TooSoon
from sayso_bot.slack.shown import DRAWN, Shown, ShownMessages
from sayso_bot.slack.views import (
    blocks,
    notices,
)
from sayso_bot.slack.views.blocks import Message
from sayso_bot.slack.views.presenter import Presenter

log = logging.getLogger(__name__)

_ASKS_WITHIN_SECONDS = 1.5
"""How long a new run's status holds back, in case a card can stand for it."""
_MOMENT = 0.05
_PLACE = ("channel", "ts", "thread_ts")
_RETRY_UNDELIVERED_SECONDS = 60
_RETRY_CLOSED_FOR_SECONDS = 7 * 86_400
_WORTH_REPORTING = {
    "card": "a question",
    "said": "a message",
    "result": "the result",
    "comment": "a comment",
}


class Undeliverable(Exception):
    """Slack refused, and will go on refusing until someone changes something."""


class SlackSender:
    def __init__(
        self,
        client: AsyncWebClient,
        presenter: Presenter,
        rate_limits: RateLimits,
        digest: Callable[[str], Awaitable[Message | None]],
    ) -> None:
        self._client, self._presenter, self._rate_limits = client, presenter, rate_limits
        self._directory, self._digest = presenter.directory, digest
        self._attachments = attachments.Attachments(client, rate_limits)
        self.messages = ShownMessages()

    async def send(self, view: NoticeView) -> SendResult:
        notice = view.notice
        if not is_user(notice.address) and not is_channel(notice.address):
            return Spread(sorted(await self._directory.members(notice.address)))
        if notice.type == "status" and (result := await self._leave_to_card(view)):
            return result
        shown = self.messages.at(notice.receipt) if notice.receipt else Shown()
        if shown.clicks:
            return Later(_MOMENT)
        async with shown.writing:
            return await self._write(view, shown)

    async def _leave_to_card(self, view: NoticeView) -> SendResult | None:
        """A run that asks at once, where it was started, has its card for its only message."""
        notice, card, now = view.notice, view.card, self._presenter.clock.now()
        if card and (notice.receipt or await self._is_beside(card, notice)):
            if place := card.receipt or notice.receipt:
                receipt = {key: place[key] for key in _PLACE if key in place}
                shown_by = {"card": card.key, "question": card.subject}
                return Sent(receipt | shown_by, shown_by=card.subject)
            if card.due is not None and card.due <= now and not card.error:
                return Later(_MOMENT)
        elif view.run and not (notice.receipt or view.has_spoken):
            run, situation = view.run.run, view.run.situation
            if view.started_in and run.finished:
                return Sent(None)  # Its result says it all, and has a thread already.
            is_busy = situation.phase.name == "running" and not situation.delay[0]
            wait = min(run.created_at + _ASKS_WITHIN_SECONDS - now, _ASKS_WITHIN_SECONDS)
            if is_busy and wait > 0 and notice.address == run.origin.caller.channel:
                return Sent(None, again_in=wait)
        return None

    async def _is_beside(self, card: Notice, status: Notice) -> bool:
        return is_channel(card.address) and await self._channel(card) == status.address

    async def _channel(self, notice: Notice) -> str | None:
        if notice.receipt:
            return str(notice.receipt["channel"])
        return await self._directory.channel_id(notice.address)

    async def _write(self, view: NoticeView, shown: Shown) -> SendResult:
        notice = view.notice
        message, receipt = await self.draw(view), dict(notice.receipt or {})
        if message is None:
            return Sent(notice.receipt)
        drawn = fingerprint(arguments := message.arguments())
        if shown.latest(receipt) == drawn:
            receipt[DRAWN] = drawn
            if not message.attachment:
                return Sent(receipt)
            wait = await self._attachments.attach(message.attachment, notice.subject or "", receipt)
            return Sent(receipt, wait)
        try:
            receipt |= await self._post_or_update(view, arguments, shown) | {DRAWN: drawn}
        except TooSoon as pause:
            return Later(pause.seconds)
        except Undeliverable as refusal:
            log.warning("Slack refused %s in %s: %s", notice.key, notice.address, refusal)
            return await self._refused(view, str(refusal))
        shown.drawn = drawn
        # The file goes in a turn of its own, once the card's receipt is safe.
        thread = thread_of(receipt) if notice.type == "card" else None
        return Sent(receipt, again_in=0 if message.attachment else None, thread=thread)

    async def draw(self, view: NoticeView) -> Message | None:
        if view.notice.type == "digest":
            return await sharing(self._digest, view.notice.address)
        return await sharing(notices.message, self._presenter, view)

    async def _post_or_update(
        self, view: NoticeView, arguments: JsonObject, shown: Shown
    ) -> JsonObject:
        notice, place = view.notice, await self._place(view)
        method, address = "update" if notice.receipt else "post", place["channel"]
        self._rate_limits.take(method, address, urgent=_may_use_reserve(view))
        shown.drawn = ""
        try:
            if notice.receipt:
                reply = await self._client.chat_update(**place, **arguments, parse="none")
            else:
                reply = await self._client.chat_postMessage(**place, **arguments, **blocks.INERT)
        except FAILURES as error:
            raise self._classify(error, method, address) from None
        self._rate_limits.succeeded(method, address)
        within = {"thread_ts": place["thread_ts"]} if "thread_ts" in place else {}
        return {"channel": reply["channel"], "ts": reply["ts"]} | within

    async def _place(self, view: NoticeView) -> JsonObject:
        notice = view.notice
        if notice.receipt:
            return {"channel": notice.receipt["channel"], "ts": notice.receipt["ts"]}
        if not _lost_its_thread(notice) and (place := await self._where_started(view)):
            return place
        if view.thread and (head := view.thread.receipt) and not _lost_its_thread(notice):
            # A dialog is shown in the main conversation too, until its partner types in the thread.
            also = bool(notice.data.get("to_partner")) and view.last_typed_in != IN_THREAD
            if also and view.offers_options:  # Slack shows a broadcast without its buttons.
                return {"channel": head["channel"]}
            first = head.get("thread_ts", head["ts"])
            return {"channel": head["channel"], "thread_ts": first, "reply_broadcast": also}
        if (channel := await self._directory.channel_id(notice.address)) is None:
            raise Undeliverable("channel_not_found")
        return {"channel": channel}

    async def _where_started(self, view: NoticeView) -> JsonObject | None:
        caller = view.started_in
        if not (caller and caller.thread and await self._channel(view.notice) == caller.channel):
            return None
        channel, _, ts = caller.thread.partition(":")
        # A card in a thread notifies those whom it mentions. One for anybody mentions nobody.
        also = bool(view.question and CHANNEL in view.question.approvers)
        return {"channel": channel, "thread_ts": ts, "reply_broadcast": also}

    def _classify(self, error: Exception, method: str, address: str) -> Exception:
        failure = failure_of(error)
        if failure.retry_after is not None:
            return self._rate_limits.limited(method, failure.retry_after, address)
        if failure.kind not in (Kind.PASSING, Kind.LOCKED_OUT):
            return Undeliverable(failure.code)
        # The post may have gone through. A card posted twice is harmless, and one lost is not.
        log.warning("Slack did not take a message for %s %s Trying again.", address, failure)
        return self._rate_limits.failed(method, address)

    async def _refused(self, view: NoticeView, why: str) -> Refused:
        """Tell the requester and the operators, and keep offering an open question's card."""
        notice = view.notice
        if _has_another_way(notice, why):
            return Refused(why, receipt=None, again_in=0)
        if notice.receipt and notice.type == "card" and view.question:
            return Refused(why, notice.receipt, self._next_update(view.question.question))
        if notice.receipt or (what := _WORTH_REPORTING.get(notice.type)) is None:
            return Refused(why, notice.receipt)
        place, again_in = await self._directory.label(notice.address), None
        text = f"sayso could not post {what} of {notice.root_id} to {place} {named(why)}"
        if notice.type == "card":
            text += " It keeps trying, and approvers can answer with /sayso pending."
            again_in = _RETRY_UNDELIVERED_SECONDS
        key = f"{notice.root_id}:undelivered:{notice.address}"
        return Refused(why, again_in=again_in, alert=Alert(key, text, to_requesters=True))

    def _next_update(self, question: Question) -> float | None:
        """A closed card must lose its buttons once Slack lets it. Each wait doubles the last."""
        closed_for = self._presenter.clock.now() - question.closed_at if question.closed_at else 0
        if closed_for > _RETRY_CLOSED_FOR_SECONDS:
            return None
        return max(closed_for, _RETRY_UNDELIVERED_SECONDS)


def _may_use_reserve(view: NoticeView) -> bool:
    if view.notice.receipt:
        return bool(view.question and view.question.question.status == "settled")
    return view.notice.priority > BULK


def _lost_its_thread(notice: Notice) -> bool:
    return named(notice.error or "").kind is Kind.NO_THREAD


def _has_another_way(notice: Notice, refusal: str) -> bool:
    """A card that cannot be updated is posted again, and a reply goes outside its thread."""
    if notice.receipt:
        return notice.type == "card" and named(refusal).kind is Kind.FROZEN
    return named(refusal).kind is Kind.NO_THREAD and not _lost_its_thread(notice)
