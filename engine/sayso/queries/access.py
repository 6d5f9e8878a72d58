"""Who may start, see and cancel runs."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from sayso.approvals.questions import Questions
from sayso.base.errors import Refused, Unavailable
from sayso.base.principals import CHANNEL, REQUESTER
from sayso.kinds.definition import Definition
from sayso.policies.directory import Directory, find_person, includes
from sayso.records.effects import Person
from sayso.records.questions import Question
from sayso.records.runs import Caller, Run
from sayso.registry.catalogs import Catalogs
from sayso.store.listings import QuestionFilter
from sayso.store.store import Store

_SEARCHED, _PAGE = 5_000, 500


@dataclass(frozen=True)
class Access:
    store: Store
    catalogs: Catalogs
    directory: Directory
    questions: Questions

    async def person(self, who: str) -> Person:
        return await find_person(self.directory, who)

    async def is_operator(self, caller: Caller) -> bool:
        return caller.operator or await self._among(self.catalogs.settings.operators, caller)

    async def may_start(self, definition: Definition, caller: Caller) -> bool:
        if definition.started_by is None or caller.operator:
            return True
        place = definition.channel or self.catalogs.settings.channel or CHANNEL
        names = [place if name == CHANNEL else name for name in definition.started_by]
        return await self._among(names, caller)

    async def require_may_start(self, definition: Definition, caller: Caller) -> None:
        if not await self.may_start(definition, caller):
            raise Refused(f"You may not start {definition.name}: its started_by does not list you.")

    async def awaiting(self, who: str) -> tuple[list[Question], bool]:
        """The open questions that this person may answer, and whether all were looked at."""
        found, allowed = [], dict[object, bool | None]()
        for skip in range(0, _SEARCHED, _PAGE):
            page = await self.store.listings.most_urgent(QuestionFilter(None), _PAGE, skip)
            for each in page:
                alike = (each.policy, each.version, each.stage, *each.chain, *each.requesters)
                if alike not in allowed:
                    allowed[alike] = None
                    with suppress(Unavailable):  # One failed lookup must not hide the others.
                        approvers = await self.questions.approvers(each)
                        allowed[alike] = await approvers.may_answer(who)
                if allowed[alike] and all(vote.by.id != who for vote in each.votes):
                    found.append(each)
            if len(page) < _PAGE or len(found) >= _PAGE:
                return found, len(page) < _PAGE and None not in allowed.values()
        return found, False

    async def may_cancel(self, run: Run, caller: Caller) -> bool:
        return caller.who in run.requesters or await self.is_operator(caller)

    async def may_read(self, run: Run, caller: Caller) -> bool:
        """Its requester and operators; unless it is a dialog, its channel and approvers too."""
        if await self.may_cancel(run, caller):
            return True
        if run.private:
            return False
        if run.channel and await self._among([run.channel], caller):
            return True
        asked = QuestionFilter(org=run.org, root_id=run.root_id, status=None)
        questions = await self.store.listings.questions(asked, limit=1_000)
        for question in {
            (each.policy, each.stage, *each.chain): each for each in questions
        }.values():
            if await (await self.questions.approvers(question)).may_answer(caller.who):
                return True
        return False

    async def _among(self, names: Iterable[str], caller: Caller) -> bool:
        fixed = (name for name in names if name not in (CHANNEL, REQUESTER))
        return await includes(self.directory, fixed, caller.who)
