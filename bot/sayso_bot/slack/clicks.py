"""Clicks on cards, and the modals that they open.

Slack never sends a click twice, so it is acknowledged only after its answer is committed.
"""

import json
from dataclasses import dataclass

from slack_bolt.async_app import AsyncAck

from sayso.errors import Invalid
from sayso.notices import Notice
from sayso.questions.question import Answer, Question, verdict
from sayso.questions.voting import needs_confirming, needs_reason
from sayso.runs import Caller
from sayso.store.change import Change
from sayso.values import JsonObject
from sayso_bot.slack import cards, modals
from sayso_bot.slack.blocks import Block
from sayso_bot.slack.cards import Seen
from sayso_bot.slack.home import Home
from sayso_bot.slack.overviews import Overviews
from sayso_bot.slack.presenter import Presenter
from sayso_bot.slack.replies import Replies


@dataclass(frozen=True)
class Clicks:
    presenter: Presenter
    replies: Replies
    home: Home

    async def on_click(self, ack: AsyncAck, body: JsonObject, action: JsonObject) -> None:
        seen, refusal, view = Seen.read(action["block_id"]), None, None
        try:
            view = await self._take(seen, action, body["user"]["id"])
        except Exception as error:
            refusal = error
        await ack()
        if refusal:
            await self.replies.tell(body, await self.replies.explain(refusal))
        elif view and action["action_id"].startswith(modals.TURN_PAGE):
            client = self.replies.client
            await self.replies.quietly(client.views_update(view_id=body["view"]["id"], view=view))
        elif view:
            from_home = body.get("view", {}).get("type") == "home"
            await self.replies.open(body, modals.keeping(view, from_home=from_home))
        await self._redraw(seen, body, answered=not (refusal or view))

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

    async def _redraw(self, seen: Seen, body: JsonObject, *, answered: bool) -> None:
        container = body["container"]
        if body.get("view", {}).get("type") == "home":
            await self.home.publish(body["user"]["id"])
        elif container.get("is_ephemeral") and answered:
            pending = await Overviews(self.presenter).pending(body["user"]["id"])
            await self.replies.respond(body, pending, replace_original=True)
        elif container["type"] == "message" and not container.get("is_ephemeral"):
            await self._adopt(seen.question_id, container["channel_id"], container["message_ts"])

    async def _adopt(self, question_id: str, channel: str, ts: str) -> None:
        """Keep current a copy whose posting Slack never confirmed."""
        store = self.presenter.engine.store
        copies = await store.outbox.about(question_id)
        known = [(each.receipt["channel"], each.receipt["ts"]) for each in copies if each.receipt]
        if copies and (channel, ts) not in known:
            stray = Notice(
                key=f"{question_id}@{channel}:{ts}",
                type="card",
                root_id=copies[0].root_id,
                subject=question_id,
                address=channel,
                receipt={"channel": channel, "ts": ts},
            )
            change = Change()
            change.notify(stray, self.presenter.engine.clock.now())
            await store.commit(change)

    async def on_submit(self, ack: AsyncAck, body: JsonObject, view: JsonObject) -> None:
        kept, state = json.loads(view["private_metadata"]), view["state"]["values"]
        engine, errors = self.presenter.engine, None
        try:
            question = await engine.desk.question(kept["seen"][0])
            try:
                await engine.answer(_submitted(question, kept, state, body["user"]["id"]))
            except Invalid as error:
                errors = modals.form_of(question).errors(error)
                errors = errors or {next(iter(state), ""): str(error)[:1_000]}
        except Exception as error:
            text = await self.replies.explain(error)
            # The modal stays open behind the explanation, so that what was typed is not lost.
            await ack(response_action="push", view=modals.explanation(text))
        else:
            await (ack(response_action="errors", errors=errors) if errors else ack())
            if kept["from_home"]:
                await self.home.publish(body["user"]["id"])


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
