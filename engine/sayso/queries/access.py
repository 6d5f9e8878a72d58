"""Who may start, read, cancel and administer what. Who may answer is for a policy to say."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import TypeVar

from sayso.approvals.questions import Questions
from sayso.base.errors import NotFound, Refused
from sayso.base.principals import CHANNEL, REQUESTER
from sayso.kinds.definition import Definition
from sayso.policies.directory import Directory, find_person, includes
from sayso.policies.levels import asked_of
from sayso.queries.pending import pending
from sayso.records.effects import Person
from sayso.records.questions import Question
from sayso.records.runs import Caller, Run
from sayso.registry.catalogs import Catalogs
from sayso.registry.keys import Key, Scope
from sayso.store.listings import QuestionFilter, RunFilter
from sayso.store.store import Store

FilterT = TypeVar("FilterT", RunFilter, QuestionFilter)


@dataclass(frozen=True)
class Access:
    """The rules that rest on who somebody is."""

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
        if any(each.counted_at(caller.who) for each in questions):
            return True
        for question in {asked_of(each): each for each in questions}.values():
            if await (await self.questions.approvers(question)).may_answer(caller.who):
                return True
        return False

    async def may_read_question(self, question: Question, caller: Caller) -> bool:
        """Whoever may answer it, see its card, or read its run."""
        if await (await self.questions.approvers(question)).may_answer(caller.who):
            return True
        if question.channel and await self._among([question.channel], caller):
            return True
        run = await self.store.run(question.run_id)
        return run is not None and await self.may_read(run, caller)

    async def joined(self, channels: Sequence[str], caller: Caller) -> list[str]:
        inside = await asyncio.gather(*(self._among([each], caller) for each in channels))
        return list(compress(channels, inside))

    async def _among(self, names: Iterable[str], caller: Caller) -> bool:
        fixed = (name for name in names if name not in (CHANNEL, REQUESTER))
        return await includes(self.directory, fixed, caller.who)


@dataclass(frozen=True)
class Rights:
    """What one caller may do.

    An API key is held to its org, its scopes and its narrowing. People belong to the workspace and
    not to an org, so `Access` judges them in every org.
    """

    access: Access
    caller: Caller
    key: Key | None = None

    def require(self, *scopes: Scope) -> None:
        """Any one of them will do. With none, only an administrator passes."""
        if self.key and not self.key.has(*scopes):
            raise Refused(f"This needs a key with the scope {' or '.join(scopes) or 'admin'}.")
        if not (scopes or self.caller.operator):
            raise Refused("Only an admin key or the terminal may do this.")

    def require_whole(self, what: str) -> None:
        """For what is shared by all of an org's definitions."""
        scopes: list[Scope] = ["read"] if self.key else []
        self.require(*scopes)
        if self.key and self.key.workflows:
            raise Refused(f"{what} shared by every definition, so a narrowed key cannot read that.")

    def require_host(self, what: str) -> None:
        """For what is shared by all orgs."""
        if self.key or not self.caller.operator:
            raise Refused(f"{what} can be managed only in the terminal.")

    def covers(self, definition: str) -> bool:
        return self.key is None or self.key.covers(definition)

    def require_covers(self, definition: str) -> None:
        if self.key and not self.key.covers(definition):
            raise Refused(f"This key may run only: {', '.join(self.key.workflows)}.")

    def policy(self, chosen: str | None) -> str | None:
        """So that an agent cannot pick a lax policy for itself."""
        held_to = self.key.policies if self.key else []
        if held_to and chosen not in (None, *held_to):
            raise Refused(f"This key may ask only under: {', '.join(held_to)}.")
        return chosen or next(iter(held_to), None)

    def acting_in(self, org: str) -> Caller:
        """The caller, for acting on something of this org."""
        return self.caller if self.key else self.caller.replace(org=org)

    async def may_read(self, run: Run) -> bool:
        if self.key is None:
            return await self.access.may_read(run, self.caller)
        its_own = self._only_started_by in (None, run.started_by)
        return run.org == self.key.org and its_own and self.key.covers(run.chain[0])

    async def readable(self, run: Run) -> Run:
        """Refuses in the words for a run that does not exist, so that ids cannot be probed."""
        if not await self.may_read(run):
            raise NotFound(f"There is no run {run.id!r}.")
        return run

    async def readable_question(self, question: Question) -> Question:
        if self.key:
            root = await self.access.store.run(question.root_id)
            allowed = root is not None and await self.may_read(root)
        else:
            caller = self.caller
            allowed = caller.operator or await self.access.may_read_question(question, caller)
        if not allowed:
            raise NotFound(f"There is no question {question.id!r}.")
        return question

    async def require_may_cancel(self, run: Run) -> None:
        self.require("run")
        if not await self.access.may_cancel(run, self.caller):
            raise Refused("Only its requester or an operator may cancel a run.")

    def require_asked(self, run: Run) -> None:
        """That the caller asked the outside question which this run stands for."""
        self.require("run")
        if run.started_by != self.caller.key_or_user and not self.caller.operator:
            raise Refused("Only the key that asked this question may do that.")

    async def narrow(self, wanted: FilterT) -> FilterT:
        """The filter, held to what the caller may read, so that the database fills each page."""
        if self.key:
            started_by = self._only_started_by or wanted.started_by
            names = wanted.root_names if self.key.covered is None else self.key.covered
            return replace(wanted, org=self.key.org, started_by=started_by, root_names=names)
        if await self.access.is_operator(self.caller):
            return wanted
        if wanted.channels is not None:
            return replace(wanted, channels=await self.access.joined(wanted.channels, self.caller))
        if wanted.requester not in (None, self.caller.who):
            raise Refused("Only operators can list what others have started.")
        return replace(wanted, requester=self.caller.who)

    async def pending(self) -> tuple[list[Question], bool]:
        self.require("answer")
        wanted = QuestionFilter(None)
        if self.key:  # For a person, the right to answer is the right to read.
            wanted = await self.narrow(wanted)
        return await pending(self.access.questions, self.caller.who, wanted)

    @property
    def _only_started_by(self) -> str | None:
        """The key, if it may read only the runs that it started."""
        return self.caller.key if self.key and not self.key.has("read", "answer") else None
