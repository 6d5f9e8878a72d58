"""Folds many cards or reminders for one address into one message.

A fold is a card whose subject is a set of questions, kept as marks. Each of those has a notice
whose receipt names the fold, so that a change to the question makes the fold due in turn.
"""

from dataclasses import dataclass
from typing import NamedTuple

from sayso.base.clock import Clock
from sayso.base.ids import derived_id
from sayso.records.notices import AWAITED, BULK, Notice
from sayso.records.questions import Question
from sayso.records.sending import Later, Sent
from sayso.store import folds
from sayso.store.change import Change, Conflict
from sayso.store.store import Store

MOST_SINGLE = 5
"""How many questions of a run, or reminders, get messages of their own."""

_BACKLOG_SECONDS = 30
_POSTS_A_SECOND = 1
# An edit notifies nobody, so a fold that has been quiet for this long takes no more questions.
# It is less than any `remind_every`, so that the next round of reminders is a new message.
_QUIET_SECONDS = 50
# In a run, questions come as fast as people answer, and an answer counts as activity.
_QUIET_RUN_SECONDS = 600
_LATELY_SECONDS = 600
_GATHER_SECONDS = 10
_REMINDERS, _BACKLOG = "reminders", "backlog"


class _Group(NamedTuple):
    """Questions that belong in one fold, and the notices that would have shown them singly."""

    name: str
    root_id: str
    questions: list[Question]
    notices: list[Notice]


@dataclass(frozen=True)
class Folding:
    store: Store
    clock: Clock

    async def take(self, notice: Notice) -> Sent | Later | None:
        """What becomes of a notice that is due. None if it is to be sent as it is."""
        now = self.clock.now()
        if notice.folded_into:
            await self._pass_on(notice, now)
            return Sent(notice.receipt)
        if notice.receipt or notice.is_fold or notice.type not in ("card", "nudge"):
            return None
        if _reminds(notice) and await self._more_are_coming(notice, now):
            return Later(0.1)
        found = await folds.waiting(self.store.database, notice.address, now)
        alike = {
            each.key: each
            for each in [notice, *found]
            if not each.is_fold and _reminds(each) == _reminds(notice)
        }
        waiting = list(alike.values())
        if _reminds(notice):
            group = await self._reminders(notice, waiting, now)
        else:
            group = await self._of_run(notice, waiting) or await self._backlog(waiting, now)
        if group is None:
            return None
        try:
            receipt = {"fold": await self._fold(group, notice, now)}
        except Conflict:
            return Later(0.1)
        return Sent(receipt) if notice in group.notices else None

    async def _pass_on(self, notice: Notice, now: float) -> None:
        """Make folds due for all that has changed at the address, so that each is drawn once."""
        change = Change()
        changed = [notice, *await folds.changed(self.store.database, notice.address, now)]
        for each in {each.key: each for each in changed}.values():
            change.delivered(each)
        for fold_id in {each.folded_into for each in changed if each.folded_into}:
            change.refresh(fold_id, now)
        await self.store.commit(change)

    async def _more_are_coming(self, notice: Notice, now: float) -> bool:
        """Questions that fall due together are chased one by one."""
        is_new = now - (notice.due or 0) < _GATHER_SECONDS
        return is_new and bool(await self.store.unfinished.due_questions(now))

    async def _reminders(self, notice: Notice, waiting: list[Notice], now: float) -> _Group | None:
        """Those sent lately count too, since questions asked in a row fall due in a row."""
        questions = [each for each in await self._questions(waiting) if each.status == "open"]
        if all(each.id != _question_id(notice) for each in questions):
            return None
        mark = await self.store.mark((_REMINDERS, notice.address))
        lately = {
            id: at
            for id, at in (mark["value"] if mark else {}).items()
            if now - at < _LATELY_SECONDS
        }
        lately |= {each.id: now for each in questions}
        latest = sorted(lately.items(), key=lambda each: each[1])[-MOST_SINGLE - 1 :]
        (change := Change()).mark(_REMINDERS, notice.address, "", dict(latest))
        await self.store.commit(change)
        return _Group(_REMINDERS, "", questions, waiting) if len(lately) > MOST_SINGLE else None

    async def _of_run(self, notice: Notice, waiting: list[Notice]) -> _Group | None:
        asked = await folds.asked_at(self.store.database, notice.address, notice.root_id)
        if len(asked) <= MOST_SINGLE or not (own := await self._questions([notice])):
            return None
        counted = [each for each in asked if each.status == "open" or _repeats(own[0], each)]
        if len(counted) <= MOST_SINGLE:
            return None
        cards = [each for each in waiting if each.root_id == notice.root_id]
        # Those that have cards already are listed too, so that one review covers the run.
        questions = [*counted, *await self._questions(cards)]
        return _Group(notice.root_id, notice.root_id, questions, cards)

    async def _backlog(self, waiting: list[Notice], now: float) -> _Group | None:
        """A card's backlog is what goes no later than it. An urgent one must stand out."""
        for priority in (AWAITED, BULK):
            ahead = [each for each in waiting if each.priority >= priority]
            waited = now - min((each.due or now for each in ahead), default=now)
            cards = [each for each in waiting if each.priority <= priority]
            if (
                waited + len(ahead) / _POSTS_A_SECOND > _BACKLOG_SECONDS
                and len(cards) > MOST_SINGLE
            ):
                return _Group(_BACKLOG, "", await self._questions(cards), cards)
        return None

    async def _questions(self, notices: list[Notice]) -> list[Question]:
        ids = list(map(_question_id, notices))
        return list((await folds.by_id(self.store.database, ids)).values())

    async def _fold(self, group: _Group, first: Notice, now: float) -> str:
        """Put the group into its fold at the address, or into a new one. Returns the fold's id."""
        change, address, scope = Change(), first.address, f"folds:{first.address}"
        fold_id, questions = derived_id("fold", f"{first.key}:{now}"), group.questions
        if last := await self.store.mark((scope, group.name)):
            last_id, last_at = last["value"]["id"], last["value"]["at"]
            members = await folds.members(self.store.database, last_id)
            has_room = len(members) < folds.MOST_AT_ONCE
            if has_room and not _is_quiet(group, members, last_at, now):
                known = {each.id for each in members}
                fold_id, questions = last_id, [each for each in questions if each.id not in known]
            elif has_room and group.name == _REMINDERS:
                # Or every answer would cost an update for each earlier round.
                questions = [*questions, *(each for each in members if each.status == "open")]
                change.mark(folds.REPLACED, last_id, "")
                change.refresh(last_id, now)
        change.mark(scope, group.name, group.root_id, {"id": fold_id, "at": now})
        receipt = {"fold": fold_id}
        for each in group.notices:
            # A rival may have folded it since. Moved to this fold, it would leave that one stale.
            change.claim("folded", f"{each.key}:{each.due}", each.root_id)
            change.delivered(each.replace(receipt=receipt, error=None))
        followed = {each.subject for each in group.notices}
        for question in {each.id: each for each in questions}.values():
            change.mark(fold_id, question.id, question.root_id)
            if question.id not in followed:
                follower = Notice(
                    key=f"{question.id}:{fold_id}",
                    type="card",
                    root_id=question.root_id,
                    subject=question.id,
                    address=address,
                    receipt=receipt,
                )
                change.notify(follower, now)
        fold = Notice(
            key=fold_id,
            type="card",
            root_id=group.root_id,
            subject=fold_id,
            address=address,
            data={"folds": "run" if group.root_id else group.name},
            priority=max(AWAITED, *(each.priority for each in group.notices)),
        )
        change.notify(fold, now)
        change.refresh(fold_id, now)
        await self.store.commit(change)
        return fold_id


def _is_quiet(group: _Group, members: list[Question], last_joined: float, now: float) -> bool:
    if not group.root_id:
        return now - last_joined >= _QUIET_SECONDS
    return (
        now - max([last_joined, *(each.closed_at or 0 for each in members)]) >= _QUIET_RUN_SECONDS
    )


def _reminds(notice: Notice) -> bool:
    return notice.type == "nudge" or notice.data.get("why") == "escalated"


def _question_id(notice: Notice) -> str:
    return notice.subject or str(notice.data["question_id"])


def _repeats(question: Question, other: Question) -> bool:
    """Whether a loop asked both. One agent's questions are a conversation, and not a batch."""
    same_step = (question.chain, question.ask.step) == (other.chain, other.ask.step)
    return same_step and not (question.ask.by_model and question.run_id == other.run_id)
