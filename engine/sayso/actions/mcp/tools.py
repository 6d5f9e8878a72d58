"""`kind: mcp`, and the action that each of its tools becomes."""

import asyncio
import json
from contextlib import aclosing
from typing import Literal

from sayso.actions.base import Call
from sayso.actions.context import ActionContext
from sayso.actions.mcp.address import Addressed
from sayso.actions.mcp.servers import Servers
from sayso.actions.source import Source, SyncContext
from sayso.actions.trial import TriedAction
from sayso.base.errors import Invalid, NotDone, Problem
from sayso.base.limits import Limits
from sayso.base.values import Json, JsonObject, fingerprint

_SYNC_SECONDS = 120


class McpSource(Source, Addressed):
    kind: Literal["mcp"]

    async def offers(self, context: SyncContext) -> dict[str, JsonObject]:
        try:
            async with (
                aclosing(Servers(context.network)) as servers,
                asyncio.timeout(_SYNC_SECONDS),
                servers.using(self.address(self.action_name, context.secrets)) as (_, offers),
            ):
                return offers
        except TimeoutError:
            raise NotDone(f"It did not list its tools within {_SYNC_SECONDS} s.") from None

    def calling(self, written: JsonObject, tool: str, offer: JsonObject) -> JsonObject:
        return {
            "kind": "mcp-tool",
            "server": self.action_name,
            "tool": tool,
            "synced_as": fingerprint(offer),
            "only_reads": self.reads == "free" and bool(offer.get("read_only")),
            **{key: written[key] for key in Addressed.model_fields if key in written},
        }


class McpTool(TriedAction, Addressed):
    offered = ("description", "parameters", "tool")

    kind: Literal["mcp-tool"]
    server: str
    tool: str
    synced_as: str
    """The fingerprint of the definition that was reviewed."""
    only_reads: bool

    def harmless(self, approved: bool) -> bool:
        return self.only_reads and not (approved or self.gated)

    def accept(self, arguments: JsonObject, limits: Limits) -> JsonObject:
        arguments = super().accept(arguments, limits)
        for name, value in arguments.items():
            if fingerprint(value) != fingerprint(_as_sent(value)):
                raise Invalid([Problem("has more digits than MCP's client can send.", (name,))])
        return arguments

    async def trial(self, call: Call, context: ActionContext) -> None:
        async with context.servers.using(self.address(self.server, call.secrets)) as (_, offers):
            await self._require_as_synced(offers, context)

    async def perform(self, call: Call, context: ActionContext) -> Json:
        context.unsent = True
        address = self.address(self.server, call.secrets)
        async with context.servers.using(address) as (connection, offers):
            await self._require_as_synced(offers, context)
            context.sending()
            return await connection.call(self.tool, _as_sent(call.arguments))

    async def _require_as_synced(
        self, offers: dict[str, JsonObject], context: ActionContext
    ) -> None:
        if (now := fingerprint(offers.get(self.tool))) != self.synced_as:
            what = "has changed" if self.tool in offers else "no longer offers"
            text = (
                f"The MCP server {self.server} {what} its tool {self.tool}, so sayso does not "
                "call it. Run `sayso tools sync`, review what changed, and start a new run."
            )
            await context.alert(f"tool changed:{self.action_name}:{self.synced_as}:{now}", text)
            raise Invalid(text)


def _as_sent(value: Json) -> Json:
    """The client writes each number as a float would be."""
    return json.loads(json.dumps(value))
