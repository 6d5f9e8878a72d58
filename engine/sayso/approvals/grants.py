"""Giving, finding and ending grants. `execution/granted.py` uses them up."""

from dataclasses import dataclass, field
from functools import partial

from sayso.approvals.proposals import Proposal, action_version, is_outdated
from sayso.approvals.questions import Questions
from sayso.base.clock import Clock
from sayso.base.errors import Invalid, NotFound, Refused, TooLate, Unavailable
from sayso.base.ids import derived_id
from sayso.base.principals import is_key
from sayso.base.specs import parse
from sayso.base.values import JsonObject
from sayso.delivery import notices
from sayso.policies import grants, levels
from sayso.policies.approvers import Approvers
from sayso.policies.policy import Policy
from sayso.records.effects import CallAction
from sayso.records.events import SAYSO
from sayso.records.grants import Grant, GrantEnded, GrantGiven
from sayso.records.notices import Notice
from sayso.records.questions import Question, Vote
from sayso.records.runs import Caller
from sayso.records.terms import Terms
from sayso.registry.catalogs import Catalogs
from sayso.registry.keys import Keys
from sayso.store import grants as stored
from sayso.store.change import Change
from sayso.store.store import Store

_REVIEW_SECONDS = 60


@dataclass
class Grants:
    store: Store
    catalogs: Catalogs
    questions: Questions
    keys: Keys
    clock: Clock
    _reviewed: tuple[object, ...] = field(default=(), init=False)

    async def read_terms(self, approvers: Approvers, vote: Vote, allow: JsonObject) -> Terms:
        """What a voter offers to allow. Raises if they cannot."""
        question = approvers.question
        ceilings = grants.ceilings(question, approvers.policy)
        if not vote.approved:
            raise Invalid("Only an approval can allow further calls.")
        if not await self._may_give(question, question.level, vote):
            raise Refused(
                "You may approve this one, but only the policy's own approvers can allow more."
            )
        config = await self.catalogs.for_run(question.org, question.version)
        if question.ask.purpose == "gate" and is_outdated(config, question.ask.action or ""):
            raise Invalid("The action has changed since this was asked. Approve this call alone.")
        return parse(grants.Allow, allow).terms(ceilings, question.ask.fields)

    async def give(self, change: Change, question: Question, by: Caller, now: float) -> None:
        """For a question that has just been settled. Every approver must have allowed more."""
        if not (question.decision and question.decision.approved):
            return
        if (terms := grants.offer(question)) is None:
            return
        loaded = await self.store.load(question.run_id)
        if loaded is None or (call := loaded.request_behind(question.id)) is None:
            raise TooLate("This question has just closed, so nothing was decided.")
        run = loaded.run
        config = await self.catalogs.for_run(question.org, question.version)
        edited = None
        if isinstance(call, CallAction):
            edited = call.replace(arguments=call.edited(question.changes or {}))
        proposal = Proposal.of(config, run, edited or question.ask, question.policy)
        holder = run.origin.requester.name
        if is_key(run.started_by) and run.started_by != run.requester:
            holder += f" through {run.started_by}"
        question.grant = derived_id("grant", question.id)
        grant = Grant(
            id=question.grant,
            org=question.org,
            scope=proposal.scope,
            fixed=grants.fixed_part(terms, proposal.arguments),
            action=proposal.action,
            action_version=action_version(config, proposal.action),
            holder=holder,
            terms=terms,
            question=question,
            until=now + terms.seconds,
        )
        change.create_grant(grant)
        change.record(GrantGiven(at=now, by=by, grant=grant, allows=grants.describe(grant)))
        _show(change, grant, levels.current(config.settings.policy(question.policy), question), now)

    async def standing(self, scope: str) -> list[Grant]:
        """Those that may be used now."""
        found = await stored.unended(self.store.database, scope)
        try:
            return [each for each in found if not await self._lapse(each)]
        except Unavailable:  # Nobody can tell whether the givers still may, so people are asked.
            return []

    async def live(self) -> list[Grant]:
        now = self.clock.now()
        return [each for each in await stored.unended(self.store.database) if each.is_live(now)]

    async def get(self, id: str) -> Grant:
        if (grant := await stored.get(self.store.database, id)) is None:
            raise NotFound(f"There is no grant {id[:60]!r}.")
        return grant

    async def end(self, id: str, why: str, by: Caller = SAYSO) -> Grant:
        """No call is claimed under it once this returns. One that has ended stays as it is."""
        return await self.store.transact(partial(self._end, id, why, by))

    async def _end(self, id: str, why: str, by: Caller, change: Change) -> Grant:
        grant, now = await self.get(id), self.clock.now()
        if grant.ended is None:
            grant.ended = why
            change.save_grant(grant, now)
            change.record(GrantEnded(at=now, by=by, grant=grant, why=why))
        return grant

    async def sweep(self) -> None:
        """End those that have lapsed, so that they show as ended and never come back."""
        catalogs = self.catalogs
        state = (catalogs.config, self.keys.resources.stamp, self.clock.now() // _REVIEW_SECONDS)
        if self._reviewed and self._reviewed[0] is state[0] and self._reviewed[1:] == state[1:]:
            return
        for grant in await stored.unended(self.store.database):
            try:
                why = await self._lapse(grant)
            except Unavailable:  # It is not used meanwhile either.
                continue
            if why:
                await self.end(grant.id, why)
        self._reviewed = state

    async def _lapse(self, grant: Grant) -> str | None:
        """Why it no longer holds, if it does not."""
        question = grant.question
        if self.clock.now() >= grant.until:
            return "Its time ran out."
        config = await self.catalogs.for_run(question.org, question.version)
        if action_version(config, grant.action) != grant.action_version:
            return f"{grant.action} or its gate was changed."
        if not grants.still_enough(grant, config.settings.policy(question.policy)):
            return f"The policy {question.policy} was tightened."
        for level, votes in levels.votes_by_level(question).items():
            for vote in votes:
                if vote.approved and not await self._may_give(question, level, vote):
                    return f"{vote.by.name} may no longer approve it."
        return None

    async def _may_give(self, question: Question, level: str | None, vote: Vote) -> bool:
        """As for a new question, which has not been escalated to anyone."""
        who = vote.by.id
        if is_key(who) and who not in ("key:cli", *(f"key:{x.name}" for x in self.keys.all())):
            return False
        afresh = question.replace(stage=0, level=level, passed=[], votes=[vote])
        approvers = await self.questions.approvers(afresh)
        try:
            return (await approvers.seat(who))[1] == vote.seat
        except Refused:
            return False


def _show(change: Change, grant: Grant, policy: Policy, now: float) -> None:
    """One message under the card, which is kept current."""
    question = grant.question
    summary = Notice(
        key=grant.id,
        type="grant",
        root_id=question.root_id,
        subject=grant.id,
        address="",
        data={"thread": question.id},
    )
    in_channel = [question.channel] if question.channel and not policy.direct else []
    notices.spread(change, summary, in_channel or grant.givers, now)
