"""Starting a run, once, for someone who may."""

from collections import deque
from dataclasses import replace

from cachetools import TTLCache

from sayso.base.errors import Invalid, TooLate
from sayso.base.ids import new_id
from sayso.base.principals import is_key
from sayso.base.values import JsonObject, fingerprint
from sayso.config.catalog import Catalog
from sayso.config.checks import problems_of
from sayso.delivery import notices
from sayso.execution.lifecycle import begin_run
from sayso.interface.services import Services
from sayso.policies.policy import DEFAULT_POLICY
from sayso.queries.access import Access
from sayso.records.runs import Caller, Origin, Run
from sayso.store.change import Change, Conflict

_MINUTE = 60


class Starter:
    def __init__(self, services: Services, access: Access) -> None:
        self._services, self._access = services, access
        self._recent = TTLCache[str, deque[float]](10_000, _MINUTE, services.clock.now)

    async def start(
        self,
        what: str | JsonObject,
        input: JsonObject,
        caller: Caller,
        requested_by: str | None,
        key: str | None,
    ) -> Run:
        """`what` names a definition, or is one that comes with the request."""
        services, catalog = self._services, self._services.library.live(caller.org)
        name = catalog.spelling(what) if isinstance(what, str) else what["name"]
        catalog = catalog if isinstance(what, str) else catalog.with_definition(what)
        scope = f"starts:{caller.org}:{caller.key or caller.who}:{name}"
        if not isinstance(input, dict):
            raise Invalid("The input must be a JSON object.")
        input = await services.secrets.of(caller.org).admit(input, "The input", services.limits)
        asked = (
            fingerprint([name if isinstance(what, str) else what, input, requested_by])
            if key
            else ""
        )
        if earlier := await self._started_with(scope, key, asked):
            return earlier
        pinned, definition = catalog.pin(name), catalog.definition(name)
        if not services.library.is_stored(pinned.version):
            self._check(pinned, catalog)
        origin = await self._origin(caller, requested_by)
        await self._access.require_may_start(definition, caller)
        run_id, now = new_id("agent" if definition.kind == "agent" else "run"), services.clock.now()
        policy = pinned.policies[definition.policy or DEFAULT_POLICY].parsed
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
            started_by=caller.key or caller.who,
            channel=caller.channel or definition.home(policy, services.settings.channel),
            created_at=now,
        )
        change = Change()
        await begin_run(services, change, run, definition, input)
        self._count(caller, now)
        if not services.library.is_stored(pinned.version):
            change.pin(pinned.version, pinned.source)
        if caller.channel:
            notices.show_status(change, run, now)
        if key:
            change.claim(scope, key, run.id, {"run": run.id, "asked": asked})
        try:
            await services.store.commit(change)
        except Conflict:
            if earlier := await self._started_with(scope, key, asked):
                return earlier
            raise
        return run

    def _check(self, pinned: Catalog, catalog: Catalog) -> None:
        """A file that a registered definition relies on may have changed since it was saved."""
        for name in [*pinned.actions, *pinned.definitions]:
            if problems := problems_of(name, catalog, self._services.limits):
                raise Invalid([replace(each, source=name) for each in problems])

    async def _started_with(self, scope: str, key: str | None, asked: str) -> Run | None:
        if not key or not (mark := (await self._services.store.marks(scope, key)).get(key)):
            return None
        # Or the approval of one request could be taken for that of another.
        if mark["asked"] != asked:
            raise TooLate(
                f"That idempotency key was used for a different request ({mark['run']}). "
                "Use another."
            )
        return await self._services.store.run(mark["run"])

    async def _origin(self, caller: Caller, requested_by: str | None) -> Origin:
        person = await self._access.person(caller.who)
        requester = await self._access.person(requested_by) if requested_by else person
        return Origin(caller=caller, requester=requester)

    def _count(self, caller: Caller, now: float) -> None:
        who = caller.key or caller.who
        starts = self._recent[who] = self._recent.get(who, deque())
        while starts and starts[0] <= now - _MINUTE:
            starts.popleft()
        limit = "starts_per_key" if is_key(who) else "starts_per_person"
        self._services.limits.check(limit, len(starts) + 1, "Too many starts in one minute")
        starts.append(now)
