"""The open questions that wait on one person, however many wait on others."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from sayso.approvals.questions import Questions
from sayso.base.errors import Unavailable
from sayso.records.questions import Passed, Question
from sayso.store import alike
from sayso.store.listings import QuestionFilter

_MOST = 500


async def pending(
    questions: Questions, who: str, wanted: QuestionFilter
) -> tuple[list[Question], bool]:
    """The most urgent first, and whether they are all."""
    found, complete = [], True
    for group in await alike.groups(questions.store.database):
        try:
            found += await _in_group(questions, group, who, wanted)
        except Unavailable:  # One failed lookup must not hide the others.
            complete = False
    found.sort(key=lambda each: (-each.stage, each.asked_at))
    return found[:_MOST], complete and len(found) <= _MOST


async def _in_group(
    questions: Questions, group: alike.Group, who: str, wanted: QuestionFilter
) -> list[Question]:
    plain = group.oldest.replace(looked_up=None, passed=[])
    approvers, judged = await questions.approvers(plain), dict[tuple[object, ...], bool]()

    async def may_answer(
        *requesters: str, looked_up: list[str] | None = None, passed: Sequence[Passed] = ()
    ) -> bool:
        """A question of this group that these people have requested."""
        counted = (x for each in passed for vote in each.votes for x in (vote.by.id, vote.seat))
        if (key := (requesters, tuple(looked_up or ()), *counted)) not in judged:
            question = plain.replace(
                requesters=list(requesters), looked_up=looked_up, passed=list(passed)
            )
            judged[key] = await replace(approvers, question=question).may_answer(who)
        return judged[key]

    seats = [who, *(each for each in approvers.covers if approvers.stand_in(each) == who)]
    naming, not_naming = [], []
    if await may_answer():
        not_naming = [] if await may_answer(who) else [who]
    elif not (naming := [each for each in seats if await may_answer(each)]):
        if not plain.lookups_key:
            return []
        group = await group.where_looked_up(lambda names: may_answer(looked_up=names))
    elif plain.lookups_key:  # They may be named in either way.
        naming = []
    found = []
    for skip in count(0, _MOST):
        page = await group.page(wanted, _MOST, skip, naming=naming, not_naming=not_naming)
        unanswered = (each for each in page if all(vote.by.id != who for vote in each.votes))
        found += [
            each
            for each in unanswered
            if await may_answer(*each.requesters, looked_up=each.looked_up, passed=each.passed)
        ]
        if len(page) < _MOST or len(found) > _MOST:
            break
    return found
