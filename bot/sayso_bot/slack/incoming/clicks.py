"""Clicks on cards, and the modals that they open."""

import json
from dataclasses import dataclass

from slack_bolt.async_app import AsyncAck

from sayso.base.errors import Invalid
from sayso.base.values import JsonObject
from sayso.delivery import notices
from sayso.policies.voting import needs_confirming, needs_reason
from sayso.records.questions import Answer, Question, verdict
from sayso.records.runs import Caller
from sayso.store.change import Change
from sayso_bot.slack.incoming.home import Home
from sayso_bot.slack.incoming.replies import Replies
from sayso_bot.slack.views import cards, modals
from sayso_bot.slack.views.blocks import Block
from sayso_bot.slack.views.cards import Seen
from sayso_bot.slack.views.modals import Opened
from sayso_bot.slack.views.pending import listed_with, pending
from sayso_bot.slack.views.presenter import Presenter


@dataclass(frozen=True)
class Clicks:
    presenter: Presenter
    replies: Replies
    home: Home

    async def on_click(self, ack: AsyncAck, body: JsonObject, action: JsonObject) -> None:
        seen = Seen.read(action["block_id"])
        view = await self.replies.to_click(ack, body, self._take(seen, action, body))
        again = listed_with(action["block_id"])
        if view and action["action_id"].startswith(modals.TURN_PAGE):
            view = modals.keeping(view, home_list=_kept(body["view"]).get("home_list"))
            client = self.replies.client
            await self.replies.quietly(client.views_update(view_id=body["view"]["id"], view=view))
        elif view:
            from_home = body.get("view", {}).get("type") == "home"
            await self.replies.open(body, modals.keeping(view, home_list=from_home and again))
        container = body["container"]
        if again:
            await self._redraw_list(body, again)
        elif container["type"] == "message" and not container.get("is_ephemeral"):
            await self._adopt(seen.question_id, container["channel_id"], container["message_ts"])

    async def _take(self, seen: Seen, action: JsonObject, body: JsonObject) -> Block | None:
        """Commit the click's answer, or return the modal that it needs first."""
        engine, user, opened = self.presenter.engine, body["user"]["id"], _opened(action, body)
        question = await engine.questions.get(seen.question_id)
        caller = Caller(who=user, route="button", org=question.org)
        if opened.button == cards.SHOW_ALL:
            await engine.access.person(user)
            return modals.whole_text(question, opened.page)
        policy = (await engine.questions.approvers(question)).policy
        if opened.option is not None and action["action_id"].startswith(cards.OPTION):
            label, said = question.ask.options[opened.option], action.get("value", "").split()
            approves, confirmed = verdict(label), cards.CONFIRMED in said
            unsure = needs_confirming(policy, approves) and not confirmed
            if approves is not False and cards.WHOLE not in said and _may_be_cut(body, seen):
                opened = opened._replace(button=cards.REVIEW)
            elif not unsure and not needs_reason(policy, approves):
                given = Answer(**seen._asdict(), caller=caller, option=label, confirmed=confirmed)
                await engine.answer(given)
                return None
        # Refused now, so that nobody types an answer that would not count.
        await engine.answering.admit(question.id, caller, seen.revision)
        return modals.answering(question, policy, opened)

    async def on_refresh(self, ack: AsyncAck, body: JsonObject) -> None:
        await ack()
        await self._redraw_list(body, [])

    async def _redraw_list(self, body: JsonObject, again: list[str]) -> None:
        user = body["user"]["id"]
        if body.get("view", {}).get("type") == "home":
            await self.home.publish(user, again)
        else:
            listed = await pending(self.presenter, user, again)
            await self.replies.respond(body, listed, replace_original=True)

    async def _adopt(self, question_id: str, channel: str, ts: str) -> None:
        """Keep current a copy whose posting Slack never confirmed."""
        engine, change = self.presenter.engine, Change()
        copies = await engine.store.outbox.about(question_id)
        known = [(each.receipt["channel"], each.receipt["ts"]) for each in copies if each.receipt]
        if copies and (channel, ts) not in known:
            notices.adopt(
                change, copies[0], channel, {"channel": channel, "ts": ts}, engine.clock.now()
            )
            await engine.store.commit(change)

    async def on_submit(self, ack: AsyncAck, body: JsonObject, view: JsonObject) -> None:
        kept, user = _kept(view), body["user"]["id"]
        await self.replies.to_submission(ack, self._submit(kept, view["state"]["values"], user))
        if again := kept.get("home_list"):
            await self.home.publish(user, again)

    async def _submit(
        self, kept: JsonObject, state: JsonObject, user: str
    ) -> dict[str, str] | None:
        engine = self.presenter.engine
        question = await engine.questions.get(kept["seen"][0])
        try:
            await engine.answer(_submitted(question, kept, state, user))
        except Invalid as error:
            on_the_first = {next(iter(state), ""): str(error)[:1_000]}
            return cards.form_of(question).errors(error) or on_the_first
        return None


def _kept(view: JsonObject) -> JsonObject:
    kept: JsonObject = json.loads(view.get("private_metadata") or "{}")
    return kept


def _opened(action: JsonObject, body: JsonObject) -> Opened:
    button, _, number = action["action_id"].partition(":")
    if button != modals.TURN_PAGE:
        return Opened(button, int(number) if button == cards.OPTION else None)
    kept = _kept(body["view"])
    return Opened(kept.get("button", cards.SHOW_ALL), kept.get("option"), int(number))


def _may_be_cut(body: JsonObject, seen: Seen) -> bool:
    """Version 0.1.0 put Approve on cut cards. Slack does not send an ephemeral one's blocks."""
    clicked = body.get("message") or body.get("view") or {}
    return "blocks" not in clicked or cards.is_cut(clicked["blocks"], seen.question_id)


def _submitted(question: Question, kept: JsonObject, state: JsonObject, user: str) -> Answer:
    option = kept["option"]
    if modals.OPTION_INPUT in state:
        option = int(state[modals.OPTION_INPUT]["value"]["selected_option"]["value"])
    has_form = kept["button"] in (cards.EDIT, cards.FILL)
    return Answer(
        **Seen(*kept["seen"])._asdict(),
        caller=Caller(who=user, route="modal", org=question.org),
        option=None if option is None else question.ask.options[option],
        text=state.get(modals.TEXT_INPUT, {}).get("value", {}).get("value"),
        data=cards.form_of(question).read(state) if has_form else None,
        confirmed=True,
    )
