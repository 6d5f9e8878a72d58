"""Shows an answer on the card that was clicked, ahead of every queue."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from cachetools import TTLCache

from sayso.base.errors import NotFound, Unavailable
from sayso.base.values import JsonObject, fingerprint
from sayso.interface import SERVICE, Engine
from sayso.records.runs import Run
from sayso_bot.slack.incoming.replies import Replies
from sayso_bot.slack.sender import SlackSender

_RUN_SECONDS = 0.3
"""A run that ends or asks again this soon is shown together with the answer."""
_URL_SECONDS, _MOST_WRITES = 30 * 60, 4
_IN_PLACE = {"replace_original": True, "response_type": "in_channel"}


def _place(click: JsonObject) -> JsonObject | None:
    """Where the clicked message is, if it is one that can be updated."""
    container = click.get("container", {})
    if container.get("type") != "message" or container.get("is_ephemeral"):
        return None
    return {"channel": container["channel_id"], "ts": container["message_ts"]}


async def keep_current(engine: Engine, subject: str, click: JsonObject) -> None:
    """The clicked message may be the stray one of two, which only this click makes known."""
    if receipt := _place(click):
        with suppress(Unavailable):
            await engine.adopt(subject, receipt["channel"], receipt)


class ClickedCards:
    """It writes through the click's `response_url`, and so spends none of the updates.

    The card's notice falls due all the same, so the outbox mends whatever fails here.
    """

    def __init__(self, engine: Engine, sender: SlackSender, replies: Replies) -> None:
        self._engine, self._sender, self._replies = engine, sender, replies
        self._opened: TTLCache[tuple[str, str], JsonObject] = TTLCache(10_000, _URL_SECONDS)

    def remember(self, question_id: str, click: JsonObject) -> None:
        """For the modal that a click opens, whose submission has no URL of its own."""
        kept = {name: click.get(name) for name in ("container", "response_url")}
        self._opened[question_id, click["user"]["id"]] = kept

    def recall(self, question_id: str, user: str) -> JsonObject:
        return self._opened.get((question_id, user), {})

    @asynccontextmanager
    async def redrawing(self, question_id: str, click: JsonObject) -> AsyncIterator[None]:
        """Redraw the card after the block, which takes the answer and acknowledges it."""
        if not (receipt := _place(click)):
            yield
            return
        with self._sender.messages.at(receipt).clicked():
            yield
            with suppress(NotFound, Unavailable):  # The person has been told already.
                await self._engine.adopt(question_id, receipt["channel"], receipt)
                if click.get("response_url"):
                    await self._let_run_go_on(question_id)
                    await self._redraw(question_id, receipt, click)

    async def _let_run_go_on(self, question_id: str) -> None:
        me = self._engine.session(SERVICE)

        async def rests(run: Run) -> bool:
            return run.finished or bool(await me.runs.open_questions(run))

        await me.runs.wait((await me.questions.get(question_id)).root_id, rests, _RUN_SECONDS)

    async def _redraw(self, question_id: str, receipt: JsonObject, click: JsonObject) -> None:
        shown = self._sender.messages.at(receipt)
        async with shown.writing:
            # Until it is current, since another process may have written a newer card meanwhile.
            for _ in range(_MOST_WRITES):
                view = await self._engine.card_at(question_id, receipt)
                if not view or not (message := await self._sender.draw(view)):
                    return
                drawn = fingerprint(message.arguments())
                if drawn == shown.latest(view.notice.receipt or {}):
                    return
                shown.drawn = ""
                if not await self._replies.respond(click, message, **_IN_PLACE):
                    return
                shown.drawn = drawn
