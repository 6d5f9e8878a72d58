"""Judging a call that a coding agent's host will perform."""

from contextlib import suppress

from sayso.actions.host import HostAction
from sayso.base.errors import NotFound, Refused, TooLate
from sayso.commands import ask
from sayso.commands.host_calls import HostVerdict, NewHostCall
from sayso.interface.parts import Area
from sayso.kinds import single_call
from sayso.records.runs import Run

_STARTED_WITHIN, _WITHDRAWN_WITHIN = 5, 2


class HostCalls(Area):
    async def start(self, new: NewHostCall, key: str | None = None) -> HostVerdict:
        """Returns once the call is decided, or people are asked."""
        rights, parts = self._rights, self._parts
        rights.require("run")
        made = new.as_action(parts.catalogs.live(self._caller.org), rights.policy(None))
        (action,) = made.actions
        if new.source is None:  # It can only ask, as any question from outside does.
            rights.require_covers(ask.NAME)
        elif not (rights.key.may_use(action) if rights.key else self._caller.operator):
            fix = f"sayso key create NAME --scope run --action '{new.source}__*'"
            raise Refused(f"This key may not use {action}. Make one that may with: {fix}")
        rights.require_covers(single_call.NAME)
        source = {"name": single_call.NAME, "calls": action}
        run = await parts.starter.start(
            source, new.as_input(), self._caller, new.requested_by, key, made
        )

        async def judged(run: Run) -> bool:
            return run.finished or bool(await parts.store.open_questions(run.id))

        run = await parts.waiting.until(run.id, parts.status.run, judged, _STARTED_WITHIN)
        return HostVerdict.of(run)

    async def wait(self, id: str, timeout: float) -> HostVerdict:
        async def finished(run: Run) -> bool:
            return run.finished

        await self._require_own(id)
        parts = self._parts
        run = await parts.waiting.until(id, parts.status.run, finished, timeout)
        return HostVerdict.of(run)

    async def withdraw(self, id: str) -> HostVerdict:
        await self._require_own(id)
        with suppress(TooLate):
            await self._parts.cancelling.cancel(id, self._caller)
        return await self.wait(id, _WITHDRAWN_WITHIN)

    async def _require_own(self, id: str) -> None:
        self._rights.require("run")
        run = await self._rights.readable(await self._parts.status.run(id))
        actions = (await self._parts.catalogs.pinned(run.version)).actions.values()
        is_hosts = any(isinstance(each.parsed, HostAction) for each in actions)
        if not (is_hosts and run.started_by == self._caller.key_or_user):
            raise NotFound(f"{id} is not one of this key's host calls.")
