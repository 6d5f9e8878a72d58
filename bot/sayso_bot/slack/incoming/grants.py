"""The form that approves a call and allows further ones."""

from dataclasses import dataclass

from slack_bolt.async_app import AsyncAck

from sayso.base.errors import Invalid
from sayso.base.values import JsonObject, fingerprint
from sayso.interface import SERVICE, Engine
from sayso.policies import grants
from sayso.policies.policy import Policy
from sayso.policies.voting import needs_reason
from sayso.records.questions import Question
from sayso.records.runs import Caller
from sayso_bot.slack.directory import SlackDirectory
from sayso_bot.slack.incoming.replies import NextView, Replies
from sayso_bot.slack.views import inputs, modals
from sayso_bot.slack.views.cards import Seen
from sayso_bot.slack.views.grants import AllowForm


async def allow_form(question: Question, policy: Policy, directory: SlackDirectory) -> AllowForm:
    holder = " through ".join([await directory.label(who) for who in question.requesters])
    ceilings = grants.ceilings(question, policy)
    return AllowForm(question, ceilings, holder, needs_reason(policy, True))


@dataclass(frozen=True)
class Grants:
    engine: Engine
    replies: Replies

    async def on_submit(self, ack: AsyncAck, body: JsonObject, view: JsonObject) -> None:
        await self.replies.to_submission(ack, self._submit(view, body["user"]["id"]))

    async def _submit(self, view: JsonObject, user: str) -> dict[str, str] | NextView | None:
        kept, state = modals.kept(view), view["state"]["values"]
        me, seen = self.engine.session(Caller(who=user, route="modal")), Seen(*kept["seen"])
        rules = await me.questions.admit(*seen)
        question = await self.engine.session(SERVICE).questions.get(seen.question_id)
        form = await allow_form(question, rules.policy, self.replies.directory)
        try:
            allow = form.read(state)
            if fingerprint(form.sentence(allow)) != kept["shown"]:
                return NextView(form.view(allow, again=True))
            said = {"approved": True, "confirmed": True, "text": inputs.typed(state, "reason")}
            await me.questions.answer(question.id, revision=seen.revision, allow=allow, **said)
        except Invalid as error:
            return form.errors(error)
        return None
