"""Starting a run, once, for someone who may."""

from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from sayso.base.clock import Clock
from sayso.base.errors import Invalid, Unavailable
from sayso.base.ids import new_id
from sayso.base.lockstep import next_section
from sayso.base.principals import is_key, is_user
from sayso.base.sizes import LIMITS
from sayso.base.values import JsonObject, fingerprint
from sayso.config.catalog import Catalog
from sayso.config.checks import problems_of
from sayso.execution.lifecycle import begin_run, partner_named
from sayso.policies.policy import DEFAULT_POLICY
from sayso.queries.access import Access
from sayso.records.runs import Caller, Exchange, Origin, Run
from sayso.registry.catalogs import Catalogs
from sayso.registry.secrets import Secrets
from sayso.store.change import Change
from sayso.store.store import Once, Store

_MINUTE, _MOST_COUNTED = 60, 10_000

Join: TypeAlias = Callable[[Change, str], Awaitable[list[Exchange]]]
"""Adds a new run, by its id, to a thread, and gives what it carries on from."""


class Starter:
    def __init__(
        self, store: Store, catalogs: Catalogs, secrets: Secrets, access: Access, clock: Clock
    ) -> None:
        self.store, self.catalogs, self.secrets = store, catalogs, secrets
        self.access, self.clock = access, clock
        self._recent: dict[str, deque[float]] = {}

    async def start(
        self,
        what: str | JsonObject,
        input: JsonObject,
        caller: Caller,
        requested_by: str | None,
        key: str | Once[Run] | None,
        brought: Catalog | None = None,
        join: Join | None = None,
    ) -> Run:
        """`what` names a definition, or comes with the request, as does all that is `brought`."""
        catalog = self.catalogs.live(caller.org)
        catalog = catalog.plus(brought) if brought else catalog
        name = catalog.spelling(what) if isinstance(what, str) else what["name"]
        catalog = catalog if isinstance(what, str) else catalog.with_definition(what)
        if not isinstance(input, dict):
            raise Invalid("The input must be a JSON object.")
        input = await self.secrets.of(caller.org).admit(input, "The input", self.catalogs.limits)
        request = [name if isinstance(what, str) else what, input, requested_by]
        once = key or None
        if isinstance(once, str):
            once = self._once(caller, name, once, fingerprint(request))
        decide = partial(self._begin, catalog, name, input, caller, requested_by, join)
        return await self.store.transact(decide, once)

    def _once(self, caller: Caller, name: str, key: str, asked: str) -> Once[Run]:
        async def recall(kept: JsonObject) -> Run:
            if (run := await self.store.run(kept["run"])) is None:
                raise Unavailable(f"{kept['run']} is just being pruned. Send the request again.")
            return run

        return Once(
            f"starts:{caller.org}:{caller.key_or_user}:{name}",
            key,
            remember=lambda run: (run.id, {"run": run.id, "asked": asked}),
            recall=recall,
            matches=lambda kept: kept["asked"] == asked,
        )

    async def _begin(
        self,
        catalog: Catalog,
        name: str,
        input: JsonObject,
        caller: Caller,
        requested_by: str | None,
        join: Join | None,
        change: Change,
    ) -> Run:
        LIMITS.set(self.catalogs.limits)
        pinned, definition = catalog.pin(name), catalog.definition(name)
        if not self.catalogs.is_stored(pinned.version):
            self.check(pinned, catalog)
        origin = await self._origin(caller, requested_by)
        await self.access.require_may_start(definition, caller)
        input = definition.accept(input, self.catalogs.limits)
        await next_section()
        definition.rehearse(input, pinned, self.catalogs.limits)
        run = await self.new_root(change, pinned, name, input, origin)
        if join:
            origin.earlier = await join(change, run.id)
        begin_run(change, run, input)
        self.count(caller)
        return run

    async def new_root(
        self, change: Change, pinned: Catalog, name: str, input: JsonObject, origin: Origin
    ) -> Run:
        """A run that has no parent, for `begin_run` to store."""
        definition = pinned.definition(name)
        settings, caller = self.catalogs.settings, origin.caller
        run_id, now = new_id(definition.id_prefix), self.clock.now()
        policy = settings.policy(definition.policy or DEFAULT_POLICY).every_level[0]
        run = Run(
            id=run_id,
            root_id=run_id,
            org=caller.org,
            kind=definition.kind,
            name=name,
            chain=[name],
            version=pinned.version,
            origin=origin,
            requester=origin.requester.id,
            started_by=caller.key_or_user,
            channel=caller.channel or definition.home(policy, settings.channel),
            created_at=now,
        )
        if definition.converses:
            run.partner = (await self.access.person(partner_named(input, run.requester))).id
            # What people say about themselves stays out of the channel that they started it in.
            run.channel = next(filter(is_user, [run.requester, run.partner]), run.channel)
        if not self.catalogs.is_stored(pinned.version):
            change.pin(pinned.version, pinned.source)
        return run

    def check(self, pinned: Catalog, catalog: Catalog) -> None:
        """A file that a registered definition relies on may have changed since it was saved."""
        for name in [*pinned.actions, *pinned.definitions]:
            if problems := problems_of(name, catalog, self.catalogs.limits):
                raise Invalid([replace(each, source=name) for each in problems])

    async def _origin(self, caller: Caller, requested_by: str | None) -> Origin:
        person = await self.access.person(caller.who)
        requester = await self.access.person(requested_by) if requested_by else person
        return Origin(caller=caller, requester=requester)

    def count(self, caller: Caller) -> None:
        """Against the start limit. It comes last, so that a start begun again counts once."""
        who, now = caller.key_or_user, self.clock.now()
        if len(self._recent) > _MOST_COUNTED:
            self._recent = {k: v for k, v in self._recent.items() if v and v[-1] > now - _MINUTE}
        starts = self._recent.setdefault(f"{caller.org}:{who}", deque())
        while starts and starts[0] <= now - _MINUTE:
            starts.popleft()
        limit = "starts_per_key" if is_key(who) else "starts_per_person"
        self.catalogs.limits.check(limit, len(starts) + 1, "Too many starts in one minute")
        starts.append(now)
