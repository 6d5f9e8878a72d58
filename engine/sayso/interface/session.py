"""The one interface: all that one caller can do. Slack, HTTP and the terminal each hold one."""

from collections.abc import AsyncGenerator

from sayso.base.principals import is_email
from sayso.interface.agents import Agents
from sayso.interface.audit_chain import AuditChain
from sayso.interface.calls import Calls
from sayso.interface.catalog import Actions, Definitions
from sayso.interface.covers import Covers
from sayso.interface.credentials import Keys, Secrets
from sayso.interface.dialogs import Dialogs
from sayso.interface.grants import Grants
from sayso.interface.host_calls import HostCalls
from sayso.interface.insights import Insights
from sayso.interface.overviews import Overviews
from sayso.interface.parts import Parts
from sayso.interface.questions import Questions
from sayso.interface.runs import Runs
from sayso.interface.tables import Tables
from sayso.interface.threads import Threads
from sayso.interface.triggers import Triggers
from sayso.interface.usage import Usage
from sayso.interface.webhooks import Webhooks
from sayso.queries import audit
from sayso.queries.access import Rights
from sayso.queries.audit import AuditSearch
from sayso.records.effects import Person
from sayso.records.notices import AuditEntry
from sayso.records.runs import Caller
from sayso.records.views import AuditView
from sayso.registry.keys import Key, Scope

SERVICE = Caller(who="key:sayso", route="service", operator=True)
"""sayso itself, which reads everything in order to draw cards and messages."""


class Session:
    """It holds no state, so make one for each request. Every method checks the caller."""

    def __init__(self, parts: Parts, caller: Caller, key: Key | None = None) -> None:
        self.caller, self._parts = caller, parts
        self._rights = rights = Rights(parts.access, caller, key)
        self.runs = Runs(parts, rights)
        self.questions = Questions(parts, rights)
        self.overviews = Overviews(parts, rights)
        self.audit_chain = AuditChain(parts, rights)
        self.insights = Insights(parts, rights)
        self.usage = Usage(parts, rights)
        self.agents = Agents(parts, rights)
        self.calls = Calls(parts, rights)
        self.host_calls = HostCalls(parts, rights)
        self.dialogs = Dialogs(parts, rights)
        self.grants = Grants(parts, rights)
        self.threads = Threads(parts, rights)
        self.covers = Covers(parts, rights)
        self.definitions = Definitions(parts, rights)
        self.actions = Actions(parts, rights)
        self.tables = Tables(parts, rights)
        self.secrets = Secrets(parts, rights)
        self.keys = Keys(parts, rights)
        self.triggers = Triggers(parts, rights)
        self.webhooks = Webhooks(parts, rights)

    def require(self, *scopes: Scope) -> None:
        """To refuse early, before a request is read. With no scope, only administrators pass."""
        self._rights.require(*scopes)

    def require_whole(self, what: str) -> None:
        """Refuses a caller who may not read all of their org."""
        self._rights.require_whole(what)

    async def person(self, who: str | None = None) -> Person:
        """The caller, or whoever has this id or e-mail address. Refuses guests and outsiders."""
        return await self._parts.access.person(who or self.caller.who)

    async def is_operator(self) -> bool:
        return await self._parts.access.is_operator(self.caller)

    def audit(
        self, query: audit.AuditQuery, *, every_org: bool = False, after: int = 0, page: int = 1_000
    ) -> AsyncGenerator[AuditView]:
        """Oldest first."""
        self._rights.require_whole("The audit is")
        if every_org:
            self._rights.require_host("The audit of every org")
        org, parts = None if every_org else self.caller.org, self._parts
        return audit.entries(parts.store.listings, parts.clock.now(), query, org, after, page)

    async def latest_audit(
        self, asked: AuditSearch, before: int | None, limit: int
    ) -> tuple[list[AuditEntry], int | None]:
        """Of every org, newest first, with the `before` of the next page."""
        self._rights.require_host("The audit of every org")
        if asked.who and is_email(asked.who):
            asked = asked.model_copy(update={"who": (await self.person(asked.who)).id})
        store, now = self._parts.store, self._parts.clock.now()
        return await audit.newest(store, now, asked, before, limit)
