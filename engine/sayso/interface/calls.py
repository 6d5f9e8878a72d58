"""Calling one action outside any definition, under its gate."""

from sayso.base.errors import NotFound, Refused
from sayso.base.specs import unknown
from sayso.base.values import JsonObject
from sayso.commands.single_calls import Joined
from sayso.interface.parts import Area
from sayso.kinds.single_call import SingleCall
from sayso.records.effects import Tool
from sayso.records.runs import Run


class Calls(Area):
    def tools(self) -> list[Tool]:
        """The actions that the caller may call."""
        self._rights.require("run")
        catalog = self._parts.catalogs.live(self._caller.org)
        return [catalog.tool(name) for name in sorted(filter(self._may_use, catalog.actions))]

    async def start(
        self,
        action: str,
        arguments: JsonObject,
        *,
        requested_by: str | None = None,
        key: str | None = None,
        by_model: bool = False,
    ) -> Run:
        """Its result is `{value, edited}`. With the same `key`, the caller gets the same run."""
        self._require_may_use(action)
        input, calls = {"arguments": arguments}, self._parts.single_calls
        return await calls.start(action, input, self._caller, requested_by, key, by_model)

    async def join(self, action: str, arguments: JsonObject) -> Joined:
        """For a model's call. Follow it with `collect` or `leave`."""
        self._require_may_use(action)
        return await self._parts.single_calls.join(action, arguments, self._caller)

    async def wait(self, joined: Joined, timeout: float) -> Joined:
        """Until its run has ended. After `timeout`, it comes as it stands."""

        async def ended(run: Run) -> bool:
            return run.finished

        parts, run = self._parts, await self._rights.readable(joined.run)
        if not run.finished:
            run = await parts.waiting.until(run.id, parts.status.run, ended, timeout)
        return joined._replace(run=run)

    async def collect(self, joined: Joined) -> None:
        """The model is being told how its call ended, so the same call again is a new one."""
        await self._parts.single_calls.collect(joined, self._caller)

    async def leave(self, joined: Joined) -> None:
        """The model has yet to hear how its call ended, so the same call again joins it."""
        await self._parts.single_calls.leave(joined, self._caller)

    async def get(self, id: str) -> Joined:
        """One of the caller's own calls."""
        status = self._parts.status
        run = await self._rights.readable(await status.run(id))
        definition = await status.definition(run)
        own = run.started_by == self._caller.key_or_user
        if not (own and isinstance(definition, SingleCall)):
            raise NotFound(f"{id} is not one of this key's calls.")
        given = (await status.context(run))["input"]
        return Joined(run, definition.calls, given.get("arguments", {}))

    def _may_use(self, action: str) -> bool:
        key = self._rights.key
        return key.may_use(action) if key else self._caller.operator

    def _require_may_use(self, action: str) -> None:
        self._rights.require("run")
        action = action[:200]
        if not self._may_use(action):
            raise Refused(
                f"This key may not use {action} outside a definition. "
                f"Make one that may with: sayso key create NAME --scope run --action {action}"
            )
        if action not in (known := self._parts.catalogs.live(self._caller.org).actions):
            raise NotFound(unknown("action", action, list(filter(self._may_use, known))))
