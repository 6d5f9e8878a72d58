"""Listing and revoking grants. They are given with an answer."""

from sayso.base.clock import iso
from sayso.base.errors import NotFound
from sayso.interface.parts import Area
from sayso.policies import grants
from sayso.records.grants import Grant
from sayso.records.views import PersonView, View


class GrantView(View):
    id: str
    action: str
    allows: str
    """Its terms, in one sentence."""
    question_id: str
    given_by: list[PersonView]
    until: str
    uses: int
    used: int
    spent: dict[str, str]
    ended: str | None

    @classmethod
    def of(cls, grant: Grant) -> "GrantView":
        decision = grant.question.decision
        own = {
            "allows": grants.describe(grant),
            "question_id": grant.question.id,
            "given_by": decision.by if decision else [],
            "until": iso(grant.until),
            "uses": grant.terms.uses,
        }
        return cls.model_validate(grant.as_dict() | own)


class Grants(Area):
    async def live(self) -> list[Grant]:
        """Those that the caller may revoke, the soonest to end first."""
        return [each for each in await self._parts.grants.live() if await self._concerns(each)]

    async def revoke(self, id: str) -> Grant:
        """Returns it as it ended, which may have been earlier and for another reason."""
        self._rights.require("run", "answer")
        grant = await self._parts.grants.get(id.strip().lower())
        if not await self._concerns(grant):
            raise NotFound(f"There is no grant {id[:60]!r}.")
        person = await self._parts.access.person(self._caller.who)
        caller = self._rights.acting_in(grant.org)
        return await self._parts.grants.end(grant.id, f"{person.name} revoked it.", caller)

    async def _concerns(self, grant: Grant) -> bool:
        """Its givers, its holder, the other approvers of its question, and the operators."""
        caller, question, key = self._caller, grant.question, self._rights.key
        if key and not (key.org == grant.org and key.covers(question.chain[0])):
            return False
        if caller.who in (*grant.givers, *question.requesters):
            return True
        if await self._parts.access.is_operator(caller):
            return True
        return await (await self._parts.questions.approvers(question)).may_answer(caller.who)
