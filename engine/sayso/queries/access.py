"""Who may start, see and cancel runs."""

from collections.abc import Iterable

from sayso.approvals.answering import Answering
from sayso.base.errors import Refused
from sayso.base.principals import CHANNEL, REQUESTER
from sayso.interface.services import Services
from sayso.kinds.definition import Definition
from sayso.policies.directory import find_person, includes
from sayso.records.effects import Person
from sayso.records.runs import Caller, Run
from sayso.store.listings import QuestionFilter


class Access:
    def __init__(self, services: Services, desk: Answering) -> None:
        self._services, self._desk = services, desk

    async def person(self, who: str) -> Person:
        return await find_person(self._services.directory, who)

    async def is_operator(self, caller: Caller) -> bool:
        return caller.operator or await self._among(self._services.settings.operators, caller)

    async def may_start(self, definition: Definition, caller: Caller) -> bool:
        if definition.started_by is None or caller.operator:
            return True
        place = definition.channel or self._services.settings.channel or CHANNEL
        names = [place if name == CHANNEL else name for name in definition.started_by]
        return await self._among(names, caller)

    async def require_may_start(self, definition: Definition, caller: Caller) -> None:
        if not await self.may_start(definition, caller):
            raise Refused(f"You may not start {definition.name}: its started_by does not list you.")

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
        questions = await self._services.store.listings.questions(asked, limit=1_000)
        for question in {
            (each.policy, each.stage, *each.chain): each for each in questions
        }.values():
            if await (await self._desk.electorate(question)).may_answer(caller.who):
                return True
        return False

    async def _among(self, names: Iterable[str], caller: Caller) -> bool:
        fixed = (name for name in names if name not in (CHANNEL, REQUESTER))
        return await includes(self._services.directory, fixed, caller.who)
