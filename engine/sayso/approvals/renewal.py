"""Which of a failed run's approvals still hold for its retry, and how the others are asked for."""

from collections.abc import Iterable
from dataclasses import dataclass

from sayso.approvals.routing import Routing
from sayso.base.clock import readable
from sayso.base.errors import Refused
from sayso.base.values import JsonObject, fingerprint
from sayso.config.catalog import Catalog
from sayso.records.effects import Ask, Decision, Remains
from sayso.records.questions import Question
from sayso.records.runs import Run

HOLDS_FOR = 24 * 3_600
_ABOUT_ONE_CALL = ("gate", "unknown_outcome")


@dataclass(frozen=True)
class Renewal:
    routing: Routing
    pinned: Catalog
    """What the retry pins."""
    now: float

    async def carry(self, remains: Remains, decisions: Iterable[Decision]) -> Remains:
        """For a call that is to be made again: with only those approvals that still hold."""
        latest: dict[str, Question] = {}
        for decision in decisions:
            if decision.purpose == "gate" and decision.approved:
                question = await self._question(decision)
                latest[question.policy] = question
        held = [
            question
            for policy, question in latest.items()
            if policy in remains.approved_under and not await self._why_not(question)
        ]
        approvals = [each.decision for each in held if each.decision]
        return remains.replace(
            slot=None,
            approved_under=[each.policy for each in held],
            approvals=approvals,
            holds_until=min((each.at + HOLDS_FOR for each in approvals), default=0),
        )

    async def asks(self, run: Run, decisions: Iterable[Decision]) -> list[Ask]:
        """One for each answer that later steps may rest on, and that no longer holds."""
        lapsed: dict[str, Ask] = {}
        for decision in decisions:
            if decision.purpose in _ABOUT_ONE_CALL or decision.declined:
                continue
            question = await self._question(decision)
            if why := await self._why_not(question):
                await self._require_askable(question, run, why)
                lapsed[_subject(question)] = _again(question, run, why)
        # The failed run may be a retry itself, which has asked for them again.
        for each in await self.routing.store.asked_under(run.root_id) if lapsed else []:
            given = each.run_id == run.id and each.decision and each.decision.approved
            if given and _subject(each) in lapsed and not await self._why_not(each):
                del lapsed[_subject(each)]
        return list(lapsed.values())

    async def _question(self, decision: Decision) -> Question:
        if (question := await self.routing.store.question(decision.question_id)) is None:
            raise Refused("an approval that it rests on has been pruned.")
        return question

    async def _why_not(self, question: Question) -> str | None:
        assert question.decision
        then = await self.routing.catalogs.pinned(question.version)
        if is_mended(then, self.pinned):
            return "the definition has changed since"
        if self.now >= question.decision.at + HOLDS_FOR:
            return "that is more than 24 hours ago"
        if not await self.routing.still_stands(question):
            return "the policy no longer lets that answer stand"
        return None

    async def _require_askable(self, question: Question, run: Run, why: str) -> None:
        """The retry asks in its own name, which must not bring the question to other people."""
        then = await self.routing.catalogs.pinned(question.version)
        asker = await self.routing.store.run(question.run_id)
        assert asker
        name = asker.name.partition("#")[0]
        today = self.pinned.definitions.get(name)
        same = today and today.parsed.policy == then.definition(name).policy
        if same and question.chain != run.chain:  # A child that has finished asked it.
            levels = self.routing.catalogs.settings.policy(question.policy).every_level
            channels = {self.pinned.channel_of(each) for each in (question.chain, run.chain)}
            same = len(levels) == len(channels) == 1 and not asker.private
        if not same:
            raise Refused(
                f"the answer to {question.id} no longer holds ({why}), and a retry could not "
                "put it to the right people again."
            )


def is_mended(then: Catalog, now: Catalog) -> bool:
    """Policies are left out, since they are judged as they are now."""
    if then.version == now.version:
        return False
    return any(then.source[part] != now.source[part] for part in ("actions", "definitions"))


def _shown(question: Question) -> tuple[str, JsonObject]:
    ask, decision = question.ask, question.decision
    assert decision
    if ask.purpose != "pause":
        return ask.text, ask.fields | (decision.data or {})
    told = {"agent's summary": ask.summary, "chosen": decision.option, "reply": decision.text}
    return f"The agent asked: {ask.text}", {key: value for key, value in told.items() if value}


def _subject(question: Question) -> str:
    return fingerprint([question.policy, *_shown(question)])


def _again(question: Question, run: Run, why: str) -> Ask:
    assert question.decision
    names = question.decision.names
    text, fields = _shown(question)
    return Ask(
        purpose="approval",
        text=text,
        summary=(
            f"This retries {run.root_id}, and runs only what was left undone. {names} answered "
            f"on {readable(question.decision.at)} UTC, but {why}."
        ),
        fields=fields,
        options=["Approve", "Deny"],
        policy=question.policy,
    )
