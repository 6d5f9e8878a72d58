"""Clicks on cards, and the modals that they open."""

import json
from dataclasses import dataclass

from slack_bolt.async_app import AsyncAck

from sayso.errors import Invalid
from sayso.questions.question import Answer, Question, verdict
from sayso.questions.voting import needs_confirming, needs_reason
from sayso.runs import Caller
from sayso.runtime import notices
from sayso.store.change import Change
from sayso.values import JsonObject
from sayso_bot.slack import cards, modals
from sayso_bot.slack.blocks import Block
from sayso_bot.slack.cards import Seen
from sayso_bot.slack.home import Home
from sayso_bot.slack.pending import listed_with, pending
from sayso_bot.slack.presenter import Presenter
from sayso_bot.slack.replies import Replies


@dataclass(frozen=True)
class Clicks:
    presenter: Presenter
    replies: Replies
    home: Home

    async def on_click(self, ack: AsyncAck, body: JsonObject, action: JsonObject) -> None:
        seen = Seen.read(action["block_id"])
        view = await self.replies.to_click(ack, body, self._take(seen, action, body["user"]["id"]))
        if view and action["action_id"].startswith(modals.TURN_PAGE):
            client = self.replies.client
            await self.replies.quietly(client.views_update(view_id=body["view"]["id"], view=view))
        elif view:
            from_home = body.get("view", {}).get("type") == "home"
            await self.replies.open(body, modals.keeping(view, from_home=from_home))
        container = body["container"]
        if again := listed_with(action["block_id"]):
            await self._redraw_list(body, again)
        elif container["type"] == "message" and not container.get("is_ephemeral"):
            await self._adopt(seen.question_id, container["channel_id"], container["message_ts"])

    async def _take(self, seen: Seen, action: JsonObject, user: str) -> Block | None:
        """Commit the click's answer, or return the modal that it needs first."""
        engine = self.presenter.engine
        button, _, number = action["action_id"].partition(":")
        question = await engine.desk.question(seen.question_id)
        caller = Caller(who=user, route="button", org=question.org)
        if button in (cards.SHOW_ALL, modals.TURN_PAGE):
            await engine.access.person(user)
            return modals.whole_text(question, int(number or 0))
        option = int(number) if button == cards.OPTION else None
        policy = (await engine.desk.electorate(question)).policy
        if option is not None:
            label, confirmed = question.ask.options[option], action.get("value") == cards.CONFIRMED
            unsure = needs_confirming(policy, verdict(label)) and not confirmed
            if not unsure and not needs_reason(policy, verdict(label)):
                given = Answer(**seen._asdict(), caller=caller, option=label, confirmed=confirmed)
                await engine.answer(given)
                return None
        # Refused now, so that nobody types an answer that would not count.
        await engine.desk.admit(question, caller, seen.revision)
        return modals.answering(question, policy, button, option)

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
        kept, user = json.loads(view["private_metadata"]), body["user"]["id"]
        await self.replies.to_submission(ack, self._submit(kept, view["state"]["values"], user))
        if kept["from_home"]:
            await self.home.publish(user, [])

    async def _submit(
        self, kept: JsonObject, state: JsonObject, user: str
    ) -> dict[str, str] | None:
        engine = self.presenter.engine
        question = await engine.desk.question(kept["seen"][0])
        try:
            await engine.answer(_submitted(question, kept, state, user))
        except Invalid as error:
            on_the_first = {next(iter(state), ""): str(error)[:1_000]}
            return modals.form_of(question).errors(error) or on_the_first
        return None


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
        data=modals.form_of(question).read(state) if has_form else None,
        confirmed=True,
    )
