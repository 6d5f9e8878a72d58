"""The review list: opening it, marking its rows, and answering each of them singly."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import replace

from cachetools import TTLCache
from slack_bolt.async_app import AsyncAck

from sayso.base.errors import NotFound, TooLate
from sayso.base.values import JsonObject, shorten
from sayso.interface import SERVICE, Engine, Session
from sayso.policies.voting import require_open
from sayso.records.questions import Question
from sayso.records.runs import Caller
from sayso_bot.slack.directory import ACK_SECONDS
from sayso_bot.slack.incoming.clicked_cards import keep_current
from sayso_bot.slack.incoming.replies import Replies
from sayso_bot.slack.views import inputs, modals, review_list
from sayso_bot.slack.views.blocks import Block
from sayso_bot.slack.views.cards import ASK, Card, Seen
from sayso_bot.slack.views.review_list import Marked, Page

log = logging.getLogger(__name__)

_CHANGED = "✏️ *Changed since you opened the list*"
# A loop that takes a few items at a time asks its next questions once these are answered.
_NEXT_QUESTIONS_SECONDS = 0.3
_MOST_COVERED, _COVERED_SECONDS = 1_000, 3_600


class ReviewList:
    def __init__(self, engine: Engine, replies: Replies) -> None:
        self._engine, self._replies, self._client = engine, replies, replies.client
        self._covered: TTLCache[str, Page] = TTLCache(_MOST_COVERED, _COVERED_SECONDS)
        """By view id, the lists under another modal. Slack does not send them with that one."""

    async def on_action(self, ack: AsyncAck, body: JsonObject, action: JsonObject) -> None:
        await ack()
        name, _, button = action["action_id"].partition(":")
        if name == review_list.PICK:
            return
        me, replies = self._session(body), self._replies
        try:
            if name == review_list.OPEN:
                await me.person()
                fold = action["block_id"].partition(":")[2]
                await replies.open(body, await self._page(me, fold, 0, []))
                await keep_current(self._engine, fold, body)
            elif name == review_list.SINGLY:
                await self._push(body, await self._singly(me, body["view"], action, button))
            else:
                await self._update(body["view"]["id"], await self._marked(me, body["view"], action))
        except Exception as error:
            why = await replies.explain(error)
            in_list = name != review_list.OPEN
            await (
                self._push(body, modals.explanation(why)) if in_list else replies.tell(body, why)
            )

    async def on_marked(self, ack: AsyncAck, body: JsonObject, view: JsonObject) -> None:
        await self._follow(ack, view, self._check(self._session(body), Page.read(view)))

    async def on_checked(self, ack: AsyncAck, body: JsonObject, view: JsonObject) -> None:
        await self._follow(ack, view, self._submit(self._session(body), view))

    async def uncovered(self, body: JsonObject, view: JsonObject) -> None:
        """Redraw the list, if there is one, under a modal that has been submitted."""
        if page := self._covered.get(under := view.get("previous_view_id") or ""):
            await self._update(under, await self._redrawn(self._session(body), page))

    async def _follow(self, ack: AsyncAck, view: JsonObject, work: Awaitable[Block]) -> None:
        """Slack gives a submission 3 s. Work that takes longer goes on, and is shown when done."""

        async def outcome() -> tuple[str, Block]:
            try:
                return "update", await work
            except Exception as error:  # The marks stay, behind the explanation.
                return "push", modals.explanation(await self._replies.explain(error))

        working = asyncio.ensure_future(outcome())
        if (await asyncio.wait([working], timeout=ACK_SECONDS))[0]:
            how, shown = working.result()
            await ack(response_action=how, view=shown)
        else:
            await ack(response_action="update", view=review_list.working())
            # Or the result could reach Slack first, and be replaced by the acknowledgement.
            await asyncio.sleep(1)
            await self._update(view["id"], (await working)[1])

    async def _page(self, me: Session, fold: str, start: int, news: list[Block]) -> Block:
        """Past the end, the list starts over with what was left open."""
        waiting = await me.overviews.to_review(fold or None)
        start = start if start < len(waiting) else 0
        first = waiting[start : start + review_list.MOST_ROWS]
        rows = [Marked(await self._card(each)) for each in first]
        return review_list.marking(Page(fold, start, len(waiting), []), rows, news)

    async def _rows(self, me: Session, page: Page) -> tuple[list[Marked], list[Block]]:
        """The page's open rows as they stand now, and word of the marks that no longer hold."""
        rows, lost = [], []
        for row in page.rows:
            with suppress(NotFound):  # Pruned since, or no longer theirs to see.
                question = await me.questions.get(row.question_id)
                try:
                    require_open(question, me.caller.who, row.revision)
                    marked = Marked(await self._card(question), row.option)
                except TooLate as why:
                    lost += [(question, str(why))] * (row.option is not None)
                    marked = Marked(await self._card(question), note=_CHANGED)
                voted = any(vote.by.id == me.caller.who for vote in question.votes)
                if question.status == "open" and not voted:
                    rows.append(marked)
        return rows, review_list.report("", lost)

    async def _marked(self, me: Session, view: JsonObject, action: JsonObject) -> Block:
        page = Page.read(view)
        if action["action_id"] == review_list.CLEAR:
            page = page._replace(rows=[each._replace(option=None) for each in page.rows])
        return await self._redrawn(me, page, mark=action.get("value"))

    async def _redrawn(self, me: Session, page: Page, mark: str | None = None) -> Block:
        rows, news = await self._rows(me, page)
        if not rows:
            return await self._page(me, page.fold, page.start, news)
        for at, each in enumerate(rows):
            # A row that has changed was not read as it is now.
            if each.option is None and not each.note:
                offered = review_list.offered(each.card.question).items()
                rows[at] = replace(each, option=next((n for n, x in offered if x == mark), None))
        return review_list.marking(_shrunk(page, rows), rows, news)

    async def _check(self, me: Session, page: Page) -> Block:
        rows, news = await self._rows(me, page)
        if review_list.by_choice(rows):
            return review_list.checking(_shrunk(page, rows), rows, news)
        if news:
            return await self._page(me, page.fold, page.start, news)
        news = review_list.report("Nothing was marked, so nothing was answered.", [])
        return await self._page(me, page.fold, page.start + len(rows), news)

    async def _submit(self, me: Session, view: JsonObject) -> Block:
        page, state = Page.read(view), view["state"]["values"]
        # The choices are grouped as they were shown, whatever has happened to the rows since.
        everyone, reasons, answers = self._engine.session(SERVICE), dict[str, str | None](), []
        for row in page.rows:
            if row.option is not None:
                question = await everyone.questions.get(row.question_id)
                label = question.shown.options[row.option]
                reason = inputs.typed(state, review_list.reason_input(row))
                answers.append((question, row, reasons.setdefault(label, reason)))
        results = await asyncio.gather(*(self._answer(me, *each) for each in answers))
        counts, problems = Counter[str](), []
        for (question, _, _), result in zip(answers, results, strict=True):
            if isinstance(result, str):
                problems.append((question, shorten(result, 200)))
            elif result.decision:
                counts[shorten(result.decision.option or "", 75)] += 1
            else:
                counts["Counted, and waiting for others"] += 1
        told = " · ".join(f"{what}: {count}" for what, count in counts.items())
        news = review_list.report(told and f"✅ Recorded. {told}", problems)
        start = page.start + (0 if problems else len(page.rows) - len(answers))
        if page.fold and page.total - len(answers) < review_list.MOST_ROWS:
            await asyncio.sleep(_NEXT_QUESTIONS_SECONDS)
        try:
            return await self._page(me, page.fold, start, news)
        except Exception as error:  # The answers stand, and the person must hear that.
            log.warning("The next page of a review list could not be drawn: %r", error)
            return modals.modal("Review", news)

    async def _answer(
        self, me: Session, question: Question, row: review_list.Row, reason: str | None
    ) -> Question | str:
        """The question afterwards, or why the answer did not count."""
        assert row.option is not None
        try:
            option = question.ask.options[row.option]
            return await me.questions.answer(
                question.id, revision=row.revision, option=option, text=reason, confirmed=True
            )
        except Exception as error:
            return await self._replies.explain(error)

    async def _singly(
        self, me: Session, view: JsonObject, action: JsonObject, button: str
    ) -> Block:
        seen = Seen.read(action["block_id"])
        if button == ASK:
            await me.questions.admit_comment(seen.question_id)
            most = self._engine.settings.limits.comment_chars
            return modals.commenting(await me.questions.get(seen.question_id), most)
        rules = await me.questions.admit(seen.question_id, seen.revision)
        self._covered[view["id"]] = Page.read(view)
        question = await me.questions.get(seen.question_id)
        return modals.answering(question, rules.policy, modals.Opened(button))

    async def _card(self, question: Question) -> Card:
        """Its caller has been allowed to read the question."""
        rules = await self._engine.session(SERVICE).questions.rules(question)
        return Card(question, rules.policy, rules.approvers)

    def _session(self, body: JsonObject) -> Session:
        return self._engine.session(Caller(who=body["user"]["id"], route="list"))

    async def _push(self, body: JsonObject, view: Block) -> None:
        await self._replies.quietly(
            self._client.views_push(trigger_id=body["trigger_id"], view=view)
        )

    async def _update(self, view_id: str, view: Block) -> None:
        await self._replies.quietly(self._client.views_update(view_id=view_id, view=view))


def _shrunk(page: Page, rows: list[Marked]) -> Page:
    return page._replace(total=page.total - len(page.rows) + len(rows))
