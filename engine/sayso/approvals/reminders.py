"""Acts on questions that have fallen due: expires, escalates, reminds, and finds whom to tell."""

import logging
from functools import partial

from sayso.approvals import lifecycle
from sayso.approvals.questions import Questions
from sayso.approvals.routing import Outcomes, Routing
from sayso.base.clock import Clock
from sayso.base.errors import Unavailable
from sayso.base.principals import CHANNEL
from sayso.base.tasks import RUN_ID, Tasks
from sayso.base.values import fingerprint, shorten
from sayso.config.config import Config
from sayso.delivery import notices
from sayso.policies import voting
from sayso.policies.approvers import Approvers
from sayso.policies.deadlines import Deadlines
from sayso.records.events import (
    SAYSO,
    PeopleReminded,
    QuestionEscalated,
    QuestionUnreachable,
    VotesRecounted,
)
from sayso.records.questions import Question, Summons
from sayso.registry.catalogs import Catalogs
from sayso.store.change import Change
from sayso.store.store import Store

log = logging.getLogger(__name__)

_LOOKUP_RETRY_SECONDS = 15


class Reminders:
    def __init__(
        self,
        store: Store,
        catalogs: Catalogs,
        questions: Questions,
        routing: Routing,
        clock: Clock,
        only_own: bool,
    ) -> None:
        self._store, self._catalogs, self._clock = store, catalogs, clock
        self._questions, self._routing = questions, routing
        self._own: set[str] | None = set() if only_own else None
        """The questions that this process has asked or answered, if it may chase no others."""
        self._timed_by: Config | None = None
        self.tasks = Tasks[str](self._chase)

    def on_commit(self, change: Change) -> None:
        for question in change.questions:
            if self._own is not None:
                self._own.add(question.id)
            if question.due is not None and question.due <= self._clock.now():
                self.tasks.wake(question.id)

    async def sweep(self) -> None:
        if self._own is None and (config := self._catalogs.config) is not self._timed_by:
            await self._retime(
                fingerprint(
                    [
                        {name: each.source for name, each in config.catalog.policies.items()},
                        config.settings.channel,
                    ]
                )
            )
            self._timed_by = config
        for question_id in await self._store.unfinished.due_questions(self._clock.now()):
            if self._own is None or question_id in self._own:
                self.tasks.wake(question_id)

    async def _retime(self, policies: str) -> None:
        """Once the policies have changed, every open question has its clocks worked out again."""
        change, last = Change(), await self._store.mark(("policies", "timed by"))
        if last is None or last["value"] != policies:
            change.mark("policies", "timed by", "", policies)
            change.make_questions_due(self._clock.now())
            await self._store.commit(change)

    async def _chase(self, question_id: str) -> None:
        await self._store.transact(partial(self._decide, question_id, {}))

    async def _decide(self, question_id: str, made: Outcomes, change: Change) -> None:
        question, now = await self._questions.get(question_id), self._clock.now()
        RUN_ID.set(question.run_id)
        if question.due is None or question.due > now:
            return
        approvers = await self._questions.approvers(question)
        deadlines = Deadlines(question, approvers.policy)
        if deadlines.expired(now):
            lifecycle.expire(change, question, now)
            return
        # The flag is committed before anyone is looked up, so a slow Slack cannot delay it.
        done = self._keep_time(deadlines, approvers, change, now)
        done = done or await self._look_up(approvers, change, made, now)
        if question.status == "open" and done:
            lifecycle.schedule(question, (await self._questions.approvers(question)).policy, now)
        elif question.status == "open":
            question.due = now + _LOOKUP_RETRY_SECONDS
        change.save_question(question, now)

    async def _look_up(
        self, approvers: Approvers, change: Change, made: Outcomes, now: float
    ) -> bool:
        """Returns whether all that had to be found out about people was."""
        try:
            approvers = await self._routing.route(approvers, change)
            await self._routing.look_up(approvers, change, made)
            approvers = await self._recount(approvers, change, now)
        except Unavailable:
            await self._summon_all(await self._questions.approvers(approvers.question), change, now)
            return False
        return bool(approvers.question.decision) or await self._summon_all(approvers, change, now)

    async def _recount(self, approvers: Approvers, change: Change, now: float) -> Approvers:
        """Votes already cast can settle a question, once its quorum is lowered."""
        question, policy = approvers.question, approvers.policy
        # A policy that is gone has not lowered its quorum.
        if (
            question.decision
            or len(question.votes) < policy.quorum
            or question.policy not in self._catalogs.settings.policies
        ):
            return approvers
        votes = question.votes = await approvers.valid_votes()
        # Votes that disagree are left for people to settle.
        if len(votes) >= policy.quorum and len({vote.option for vote in votes}) == 1:
            change.record(VotesRecounted(at=now, question=question, quorum=policy.quorum))
            voting.settle_if_enough(
                question, votes[-1], voting.unchanged_data(question), policy, now
            )
        if question.decision:
            lifecycle.settle(change, question, SAYSO, now)
        return await self._routing.route(approvers, change)

    def _keep_time(
        self, deadlines: Deadlines, approvers: Approvers, change: Change, now: float
    ) -> bool:
        """Whatever was missed while the service was down becomes one notice for each person."""
        question, round = deadlines.question, deadlines.question.revision + 1
        stage, reminds = deadlines.stage_at(now), (deadlines.reminds_at or now + 1) <= now
        if escalates := stage > question.stage:
            names = deadlines.policy.escalated_to(slice(question.stage, stage), approvers.operators)
            question.summons.append(Summons(why="escalated", names=names, round=round))
            change.record(QuestionEscalated(at=now, question=question, stage=stage, to=names))
            change.refresh(question.root_id, now)
        if reminds:
            question.summons = [each for each in question.summons if each.why != "reminder"]
            question.summons.append(Summons(why="reminder", names=approvers.names, round=round))
            question.chased_at = now
        question.stage = stage
        return escalates or reminds

    async def _summon_all(self, approvers: Approvers, change: Change, now: float) -> bool:
        question = approvers.question
        # A policy, a group or the stage may have changed since the question was asked.
        lifecycle.summon_approvers(question, approvers.policy)
        if approvers.looking_up:  # The summons stay, and so keep the question due.
            return False
        for summons in list(question.summons):
            try:
                await self._summon(summons, approvers, change, now)
                question.summons.remove(summons)
            except Unavailable as error:
                log.warning("The approvers of %s are not notified yet. %s", question.id, error)
        return not question.summons

    async def _summon(
        self, summons: Summons, approvers: Approvers, change: Change, now: float
    ) -> None:
        question = approvers.question
        if summons.why == "asked":
            people = await _sent_a_card(approvers)
            await self._check_reach(approvers, change, now)
            await _bring_card_to_channel(approvers, change, now)
            for address in people:
                notices.show_card(change, question, address, now, round=summons.round)
            return
        addresses = await _addresses(summons, approvers)
        for address in addresses:
            if summons.why == "reminder":
                notices.nudge(change, question, address, summons.round, now)
            else:
                notices.show_card(
                    change, question, address, now, round=summons.round, why="escalated"
                )
        if summons.why == "reminder":
            change.record(PeopleReminded(at=now, question=question, to=addresses))

    async def _check_reach(self, approvers: Approvers, change: Change, now: float) -> None:
        question, quorum = approvers.question, approvers.policy.quorum
        found = len(await approvers.everyone(enough=quorum))
        known, question.unreachable = question.unreachable, found < quorum
        if question.unreachable and not known:
            change.record(
                QuestionUnreachable(at=now, question=question, may_answer=found, quorum=quorum)
            )
            people = [*question.requesters, *self._catalogs.settings.operators]
            text = _unreachable(question, found, quorum)
            notices.alert(change, people, f"{question.id}:unreachable", question.root_id, text, now)


async def _sent_a_card(approvers: Approvers) -> list[str]:
    """Slack notifies nobody of a card that changes, so those it comes to name get their own."""
    question, policy, names = approvers.question, approvers.policy, approvers.first_asked
    if policy.direct:
        return await approvers.awaited(names)
    if not question.level_round:
        return await approvers.awaited(x for x in names if x not in policy.approvers)
    channel = [question.channel] if question.channel and CHANNEL in names else []
    return [*await approvers.awaited(x for x in names if x != CHANNEL), *channel]


async def _addresses(summons: Summons, approvers: Approvers) -> list[str]:
    """Where a reminder or an escalation goes, so that it reaches someone who can answer."""
    direct = approvers.policy.direct
    # A channel hears of it in the channel, unless the policy keeps cards out of there.
    names = [name for name in summons.names if name != CHANNEL or direct]
    people = await approvers.awaited(names)
    all_away = all(approvers.stand_in(who) != who for who in people)
    falls_back = all_away and bool(people or summons.why == "escalated")
    if direct:
        people += await approvers.awaited(approvers.names) if falls_back else []
    elif approvers.question.channel and (falls_back or CHANNEL in summons.names):
        people.append(approvers.question.channel)
    return list(dict.fromkeys(people))


async def _bring_card_to_channel(approvers: Approvers, change: Change, now: float) -> None:
    """After a change of configuration, the channel that approves may not be where the card is."""
    question, policy, channel = approvers.question, approvers.policy, approvers.channel
    if policy.direct or not policy.lets_channel_answer or channel in (None, question.channel):
        return
    members = approvers.directory.members
    # By its members, since one channel can be written as a name or as an id.
    if channel and await members(channel) != await members(question.channel or ""):
        question.channel, question.run_channel = channel, question.run_channel or question.channel
        notices.show_card(change, question, channel, now)


def _unreachable(question: Question, found: int, quorum: int) -> str:
    who = f"it needs {quorum} people and only {found} may" if found else "nobody may"
    level = f"the level {question.level} of " if question.level else ""
    return (
        f"“{shorten(question.shown.text, 150)}” cannot be approved: {who} answer it. Add approvers "
        f"to {level}the policy {question.policy}. Whoever asked for a run does not count, unless "
        "the policy has self_approval: true."
    )
