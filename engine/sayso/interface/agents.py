"""Agents: those that a request describes, and the reasoning of any."""

from sayso.base.errors import NotFound, Refused
from sayso.base.values import JsonObject
from sayso.commands.agents import NAME
from sayso.interface.parts import Area
from sayso.records.runs import Run


class Agents(Area):
    async def start(
        self,
        settings: JsonObject,
        input: JsonObject,
        *,
        previous_id: str | None = None,
        requested_by: str | None = None,
        key: str | None = None,
    ) -> Run:
        """`settings` are those of an agent's file. It is told what the previous agent did."""
        rights = self._rights
        if rights.key is None:
            raise Refused("Only an API key can start an agent that has no definition.")
        rights.require("run")
        rights.require_covers(NAME)
        settings = settings | {"policy": rights.policy(settings.get("policy"))}
        for tool in settings.get("tools", []):
            if isinstance(tool, dict) and isinstance(tool.get("approval"), str):
                rights.policy(tool["approval"])
        previous = await self.get(previous_id) if previous_id else None
        return await self._parts.agents.start(
            settings, input, rights.key, previous=previous, requested_by=requested_by, key=key
        )

    async def get(self, id: str) -> Run:
        run = await self._rights.readable(await self._parts.status.run(id))
        if run.kind != "agent":
            raise NotFound(f"{id} is a {run.kind}, not an agent. GET /agents lists agents.")
        return run

    async def objective(self, run: Run) -> str:
        return await self._parts.agents.objective(await self._rights.readable(run))

    async def reasoning(self, run: Run) -> list[JsonObject]:
        return await self._parts.agents.trace(await self._rights.readable(run))
