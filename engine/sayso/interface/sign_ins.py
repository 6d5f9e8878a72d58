"""Signing in to the console. A person's membership is checked again at each step."""

from sayso.base.errors import Refused, Unauthorized
from sayso.interface.parts import Parts
from sayso.interface.session import Session
from sayso.records.effects import Person
from sayso.records.runs import Caller
from sayso.registry import sign_ins


class SignIns:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._stored = parts, sign_ins.SignIns(parts.store, parts.clock)

    async def offer(self, who: str) -> str:
        """The token of a link that works once. Give it only to that person."""
        return await self._stored.offer((await self._member(who)).id)

    async def offered_to(self, link: str) -> Person:
        """It leaves the link unused."""
        return await self._member(await self._stored.offered_to(link))

    async def accept(self, link: str) -> str:
        """Use the link up, for a token that `session` takes."""
        await self.offered_to(link)
        return await self._stored.accept(link)

    async def session(self, token: str) -> Session:
        """For reading only: one of the settings' operators gets an administrator's rights."""
        person = await self._member(await self._stored.signed_in(token))
        caller = Caller(who=person.id, route="console")
        operator = await self._parts.access.is_operator(caller)
        return Session(self._parts, caller.replace(operator=operator))

    async def end(self, token: str) -> None:
        await self._stored.end(token)

    async def _member(self, who: str) -> Person:
        try:
            return await self._parts.access.person(who)
        except Refused:
            raise Unauthorized("Only full members of the workspace can sign in.") from None
