"""Clicks on cards, and the modals that they open."""

from contextlib import suppress
from dataclasses import dataclass

from slack_bolt.async_app import AsyncAck

from sayso.base.errors import Invalid
from sayso.base.values import JsonObject
from sayso.interface import SERVICE, Engine
from sayso.policies.voting import NeedsInput
from sayso.records.questions import Question, verdict
from sayso.records.runs import Caller
from sayso_bot.slack.incoming.clicked_cards import ClickedCards
from sayso_bot.slack.incoming.grants import allow_form
from sayso_bot.slack.incoming.home import Home
from sayso_bot.slack.incoming.replies import Replies
from sayso_bot.slack.views import cards, inputs, modals
from sayso_bot.slack.views.blocks import Block, as_button
from sayso_bot.slack.views.cards import Seen
from sayso_bot.slack.views.modals import Opened
from sayso_bot.slack.views.pending import MOST_CARDS, listed_with, pending
from sayso_bot.slack.views.presenter import Presenter


@dataclass(frozen=True)
class Clicks:
    engine: Engine
    presenter: Presenter
    replies: Replies
    home: Home
    clicked: ClickedCards

    async def on_click(self, ack: AsyncAck, body: JsonObject, action: JsonObject) -> None:
        action, seen = as_button(action), Seen.read(action["block_id"])
        again = listed_with(action["block_id"])
        async with self.clicked.redrawing(seen.question_id, {} if again else body):
            if view := await self.replies.to_click(ack, body, self._take(seen, action, body)):
                await self._show_modal(view, seen, action, body)
        if again:
            await self._redraw_list(body, again)

    async def _show_modal(
        self, view: Block, seen: Seen, action: JsonObject, body: JsonObject
    ) -> None:
        if action["action_id"].startswith(modals.TURN_PAGE):
            view = modals.keeping(view, home_list=modals.kept(body["view"]).get("home_list"))
            client = self.replies.client
            await self.replies.quietly(client.views_update(view_id=body["view"]["id"], view=view))
        else:
            again = listed_with(action["block_id"])
            self.clicked.remember(seen.question_id, body)
            from_home = body.get("view", {}).get("type") == "home"
            await self.replies.open(body, modals.keeping(view, home_list=from_home and again))

    async def _take(self, seen: Seen, action: JsonObject, body: JsonObject) -> Block | None:
        """Commit the click's answer, or return the modal that it needs first."""
        me = self.engine.session(Caller(who=body["user"]["id"], route="button"))
        question, opened = await self._on_card(seen), _opened(action, body)
        if opened.button == cards.SHOW_ALL:
            await me.person()
            return modals.whole_text(question, opened.page)
        if opened.button == cards.ASK:
            await me.questions.admit_comment(question.id)
            return modals.commenting(question, self.engine.settings.limits.comment_chars)
        if opened.option is not None and action["action_id"].startswith(cards.OPTION):
            label, said = question.ask.options[opened.option], action.get("value", "").split()
            if verdict(label) is not False and cards.WHOLE not in said and _may_be_cut(body, seen):
                opened = opened._replace(button=cards.REVIEW)
            else:
                with suppress(NeedsInput):
                    confirmed = cards.CONFIRMED in said
                    await me.questions.answer(
                        question.id, revision=seen.revision, option=label, confirmed=confirmed
                    )
                    return None
        # Refused now, so that nobody types an answer that would not count.
        rules = await me.questions.admit(question.id, seen.revision)
        if opened.button == cards.ALLOW:
            form = await allow_form(question, rules.policy, self.presenter.directory)
            return form.view(form.first())
        return modals.answering(question, rules.policy, opened)

    async def _on_card(self, seen: Seen) -> Question:
        """Slack has shown them its card. Whether they may answer is for its policy to say."""
        return await self.engine.session(SERVICE).questions.get(seen.question_id)

    async def on_refresh(self, ack: AsyncAck, body: JsonObject) -> None:
        await ack()
        await self._redraw_list(body, [])

    async def _redraw_list(self, body: JsonObject, again: list[str]) -> None:
        user = body["user"]["id"]
        if body.get("view", {}).get("type") == "home":
            await self.home.publish(user, again)
        else:
            me = self.engine.session(Caller(who=user, route="button"))
            found = await me.overviews.pending(again, MOST_CARDS)
            listed = await pending(self.presenter, found, again)
            await self.replies.respond(body, listed, replace_original=True)

    async def on_submit(self, ack: AsyncAck, body: JsonObject, view: JsonObject) -> None:
        kept, user = modals.kept(view), body["user"]["id"]
        id, state = Seen(*kept["seen"]).question_id, view["state"]["values"]
        async with self.clicked.redrawing(id, self.clicked.recall(id, user)):
            await self.replies.to_submission(ack, self._submit(kept, state, user))
        if again := kept.get("home_list"):
            await self.home.publish(user, again)

    async def _submit(
        self, kept: JsonObject, state: JsonObject, user: str
    ) -> dict[str, str] | None:
        me, seen = self.engine.session(Caller(who=user, route="modal")), Seen(*kept["seen"])
        question = await self._on_card(seen)
        try:
            if kept["button"] == cards.ASK:
                await me.questions.comment(
                    question.id, inputs.typed(state, modals.TEXT_INPUT) or ""
                )
                return None
            said = _submitted(question, kept, state)
            await me.questions.answer(question.id, revision=seen.revision, confirmed=True, **said)
        except Invalid as error:
            on_the_first = {next(iter(state), ""): str(error)[:1_000]}
            return cards.form_of(question).errors(error) or on_the_first
        return None


def _opened(action: JsonObject, body: JsonObject) -> Opened:
    button, _, number = action["action_id"].partition(":")
    if button != modals.TURN_PAGE:
        return Opened(button, int(number) if button == cards.OPTION else None)
    kept = modals.kept(body["view"])
    return Opened(kept.get("button", cards.SHOW_ALL), kept.get("option"), int(number))


def _may_be_cut(body: JsonObject, seen: Seen) -> bool:
    """Version 0.1.0 put Approve on cut cards. Slack does not send an ephemeral one's blocks."""
    clicked = body.get("message") or body.get("view") or {}
    return "blocks" not in clicked or cards.is_cut(clicked["blocks"], seen.question_id)


def _submitted(question: Question, kept: JsonObject, state: JsonObject) -> JsonObject:
    option = kept["option"]
    if modals.OPTION_INPUT in state:
        option = inputs.chosen(state, modals.OPTION_INPUT)
    has_form = kept["button"] in (cards.EDIT, cards.FILL)
    return {
        "option": None if option is None else question.ask.options[option],
        "text": inputs.typed(state, modals.TEXT_INPUT),
        "data": cards.form_of(question).read(state) if has_form else None,
    }
