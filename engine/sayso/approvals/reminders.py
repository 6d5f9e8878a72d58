"""Acts on questions that have fallen due: expires, escalates, reminds, and finds whom to tell."""

import logging

from sayso.approvals import lifecycle
from sayso.approvals.answering import Answering
from sayso.base.errors import Unavailable
from sayso.base.principals import CHANNEL
from sayso.base.tasks import RUN_ID, Tasks
from sayso.base.values import fingerprint, shorten
from sayso.config.config import Config
from sayso.delivery import notices
from sayso.delivery.events import announce_question
from sayso.interface.services import Services
from sayso.policies import voting
from sayso.policies.approvers import Approvers
from sayso.policies.deadlines import Deadlines
from sayso.records.questions import Question, Summons
from sayso.store.change import Change, Conflict

log = logging.getLogger(__name__)

_LOOKUP_RETRY_SECONDS = 15


class Reminders:
    def __init__(self, services: Services, desk: Answering, *, only_own: bool) -> None:
        self._services, self._desk = services, desk
        self._own: set[str] | None = set() if only_own else None
        """The questions that this process has asked or answered, if it may chase no others."""
        self._timed_by: Config | None = None
        self.questions = Tasks[str](self._chase)

    def on_commit(self, change: Change) -> None:
        for question in change.questions:
            if self._own is not None:
                self._own.add(question.id)
            if question.due is not None and question.due <= self._services.clock.now():
                self.questions.wake(question.id)

    async def sweep(self) -> None:
        if self._own is None and (config := self._services.library.config) is not self._timed_by:
            await self._retime(
                fingerprint([config.catalog.source["policies"], config.settings.channel])
            )
            self._timed_by = config
        for question_id in await self._services.store.due_questions(self._services.clock.now()):
            if self._own is None or question_id in self._own:
                self.questions.wake(question_id)

    async def _retime(self, policies: str) -> None:
        """Once the policies have changed, every open question has its clocks worked out again."""
        store, change = self._services.store, Change()
        if (await store.marks("policies")).get("timed by") != policies:
            change.mark("policies", "timed by", "", policies)
            change.make_questions_due(self._services.clock.now())
            await store.commit(change)

    async def _chase(self, question_id: str) -> None:
        question, now = await self._desk.question(question_id), self._services.clock.now()
        RUN_ID.set(question.run_id)
        if question.due is None or question.due > now:
            return
        electorate, change = await self._desk.electorate(question), Change()
        timetable = Deadlines(question, electorate.policy)
        if timetable.expired(now):
            lifecycle.expire(self._services, change, question, now)
        else:
            # The flag is committed before anyone is looked up, so a slow Slack cannot delay it.
            done = self._keep_time(timetable, electorate, change, now)
            done = done or await self._look_up(electorate, change, now)
            if question.decision:
                lifecycle.settle(self._services, change, question, None, now)
            elif done:
                lifecycle.schedule(question, electorate.policy, now)
            else:
                question.due = now + _LOOKUP_RETRY_SECONDS
            change.save_question(question, now)
        try:
            await self._services.store.commit(change)
        except Conflict:
            self.questions.wake(question_id)

    async def _look_up(self, electorate: Approvers, change: Change, now: float) -> bool:
        """Returns whether all that had to be found out about people was."""
        try:
            await self._recount(electorate, change, now)
        except Unavailable:
            await self._summon_all(electorate, change, now)
            return False
        return bool(electorate.question.decision) or await self._summon_all(electorate, change, now)

    async def _recount(self, electorate: Approvers, change: Change, now: float) -> None:
        """Votes already cast can settle a question, once its quorum is lowered."""
        question, policy = electorate.question, electorate.policy
        if len(question.votes) < policy.quorum:
            return
        votes = question.votes = await electorate.valid_votes()
        # Votes that disagree are left for people to settle.
        if len(votes) >= policy.quorum and len({vote.option for vote in votes}) == 1:
            data = None if question.ask.free_data else question.ask.fields or None
            change.audit(question.audit("recounted", now, quorum=policy.quorum))
            voting.settle_if_enough(question, votes[-1], data, policy, now)

    def _keep_time(
        self, timetable: Deadlines, electorate: Approvers, change: Change, now: float
    ) -> bool:
        """Whatever was missed while the service was down becomes one notice for each person."""
        question, round = timetable.question, timetable.question.revision + 1
        stage, reminds = timetable.stage_at(now), (timetable.reminds_at or now + 1) <= now
        if escalates := stage > question.stage:
            names = timetable.policy.escalated_to(
                slice(question.stage, stage), electorate.operators
            )
            question.summons.append(Summons(why="escalated", names=names, round=round))
            change.audit(question.audit("escalated", now, stage=stage, to=names))
            change.refresh(question.root_id, now)
        if reminds:
            question.summons = [each for each in question.summons if each.why != "reminder"]
            question.summons.append(
                Summons(why="reminder", names=electorate.approvers, round=round)
            )
            question.chased_at = now
        question.stage, was_stale = stage, question.stale
        if question.stale and not was_stale:
            announce_question(self._services, change, question, now)
        return escalates or reminds

    async def _summon_all(self, electorate: Approvers, change: Change, now: float) -> bool:
        question = electorate.question
        # A policy, a group or the stage may have changed since the question was asked.
        lifecycle.summon_approvers(question, electorate.policy)
        for summons in list(question.summons):
            try:
                await self._summon(summons, electorate, change, now)
                question.summons.remove(summons)
            except Unavailable as error:
                log.warning("The approvers of %s are not notified yet. %s", question.id, error)
        return not question.summons

    async def _summon(
        self, summons: Summons, electorate: Approvers, change: Change, now: float
    ) -> None:
        question, policy = electorate.question, electorate.policy
        if summons.why == "asked":
            people = await electorate.awaited(summons.names) if policy.direct else []
            await self._check_reach(electorate, change, now)
            await _bring_card_to_channel(electorate, change, now)
            for address in people:
                notices.show_card(change, question, address, now)
            return
        addresses = await _addresses(summons, electorate)
        for address in addresses:
            if summons.why == "reminder":
                notices.nudge(change, question, address, summons.round, now)
            else:
                notices.show_card(
                    change, question, address, now, round=summons.round, why="escalated"
                )
        if summons.why == "reminder":
            change.audit(question.audit("reminded", now, to=addresses))

    async def _check_reach(self, electorate: Approvers, change: Change, now: float) -> None:
        question, quorum = electorate.question, electorate.policy.quorum
        found = len(await electorate.everyone(enough=quorum))
        known, question.unreachable = question.unreachable, found < quorum
        if question.unreachable and not known:
            change.audit(question.audit("unreachable", now, may_answer=found, quorum=quorum))
            people = [*question.requesters, *self._services.settings.operators]
            text = _unreachable(question, found, quorum)
            notices.alert(change, people, f"{question.id}:unreachable", question.root_id, text, now)


async def _addresses(summons: Summons, electorate: Approvers) -> list[str]:
    """Where a reminder or an escalation goes, so that it reaches someone who can answer."""
    direct = electorate.policy.direct
    # A channel hears of it in the channel, unless the policy keeps cards out of there.
    names = [name for name in summons.names if name != CHANNEL or direct]
    people = await electorate.awaited(names)
    all_away = all(electorate.stand_in(who) != who for who in people)
    falls_back = all_away and bool(people or summons.why == "escalated")
    if direct:
        people += await electorate.awaited(electorate.approvers) if falls_back else []
    elif electorate.question.channel and (falls_back or CHANNEL in summons.names):
        people.append(electorate.question.channel)
    return list(dict.fromkeys(people))


async def _bring_card_to_channel(electorate: Approvers, change: Change, now: float) -> None:
    """After a change of configuration, the channel that approves may not be where the card is."""
    question, policy, channel = electorate.question, electorate.policy, electorate.channel
    if policy.direct or not policy.lets_channel_answer or channel in (None, question.channel):
        return
    members = electorate.directory.members
    # By its members, since one channel can be written as a name or as an id.
    if channel and await members(channel) != await members(question.channel or ""):
        question.channel, question.run_channel = channel, question.run_channel or question.channel
        notices.show_card(change, question, channel, now)


def _unreachable(question: Question, found: int, quorum: int) -> str:
    who = f"it needs {quorum} people and only {found} may" if found else "nobody may"
    return (
        f"“{shorten(question.shown.text, 150)}” cannot be approved: {who} answer it. Add approvers "
        f"to the policy {question.policy}. Whoever asked for a run does not count, unless the "
        "policy has self_approval: true."
    )
