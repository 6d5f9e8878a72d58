"""An MCP server that adds the gateway's tools to its own, and hands their calls on."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from sayso.client.wire import ServiceError, Wire

log = logging.getLogger(__name__)


class Relay(MCPServer[Any]):
    def __init__(self, wire: Wire) -> None:
        super().__init__("sayso", log_level="WARNING")
        self._wire = wire

    async def list_tools(self) -> list[types.Tool]:
        own = await super().list_tools()
        try:
            async with self._gateway() as gateway:
                theirs = (await gateway.list_tools()).tools
        except ServiceError as error:
            log.warning("This key's actions are left out. %s", error)
            return own
        return own + [tool for tool in theirs if tool.name not in {each.name for each in own}]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Any = None
    ) -> types.CallToolResult | types.InputRequiredResult:
        if any(tool.name == name for tool in await super().list_tools()):
            return await super().call_tool(name, arguments, context)
        try:
            async with self._gateway() as gateway:
                return await gateway.call_tool(name, arguments)
        except ServiceError as error:
            doubt = "" if error.status else " The call may have arrived all the same."
            raise ToolError(f"{error}{doubt}") from None

    @asynccontextmanager
    async def _gateway(self) -> AsyncIterator[Client]:
        """A new connection each time, so that a restart of the service breaks nothing."""
        wire, refusals = self._wire, list[ServiceError]()

        async def note_refusal(response: httpx2.Response) -> None:
            if response.is_error:
                await response.aread()
                refusals.append(wire.failure(response.content, response.status_code))

        http = httpx2.AsyncClient(
            headers=wire.headers,
            timeout=45,
            trust_env=not wire.is_local,
            event_hooks={"response": [note_refusal]},
        )
        transport = streamable_http_client(f"{wire.url.rstrip('/')}/mcp", http_client=http)
        try:
            async with http, Client(transport) as client:
                yield client
        except Exception as error:  # The client wraps any failure in groups of exceptions.
            down = ServiceError(f"Cannot reach sayso at {wire.url}. Check SAYSO_URL.")
            raise (refusals[-1] if refusals else down) from error
