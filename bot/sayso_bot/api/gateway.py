"""The gateway: a key's actions as MCP tools. It keeps nothing between requests."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import ASGIApp

from sayso.base.clock import Clock
from sayso.base.errors import Invalid, SaysoError, Unavailable
from sayso.interface import Session
from sayso_bot.api import tool_results
from sayso_bot.api.tool_results import WAIT

HOLD_SECONDS = 3.5
"""The OpenAI Agents SDK gives up on a call after five."""

_WAIT_TOOL = types.Tool(
    name=WAIT,
    description="Go on waiting for a call that is pending, or read its result again. "
    "This never makes a call, so it is always safe to repeat.",
    input_schema={"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]},
    annotations=types.ToolAnnotations(read_only_hint=True),
)


@dataclass(frozen=True)
class Gateway:
    """It serves one request."""

    me: Session
    clock: Clock
    listens: Callable[[], bool]
    """Whether the client is still connected."""
    arrived: float = field(default_factory=time.monotonic)

    @asynccontextmanager
    async def serving(self, size: int) -> AsyncIterator[ASGIApp]:
        server = Server(
            "sayso",
            on_list_tools=self._list,
            on_call_tool=self._call,
            # Only the body's arguments count. Without this, each call would list every tool.
            get_tool_input_schema=lambda _: None,
        )
        server.middleware.clear()  # It only makes spans, which nothing here exports.
        manager = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, max_request_body_size=size
        )
        async with manager.run():
            yield manager.handle_request

    async def _list(self, _context: Any, _params: Any) -> types.ListToolsResult:
        # No tool has an output schema, since a pending result would break it.
        tools = [
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=tool.parameters | {"type": "object"},
                annotations=types.ToolAnnotations(read_only_hint=tool.read_only),
            )
            for tool in self.me.calls.tools()
            if tool.name != WAIT
        ]
        return types.ListToolsResult(tools=tools and [*tools, _WAIT_TOOL])

    async def _call(
        self, _context: Any, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        calls, arguments = self.me.calls, params.arguments or {}
        try:
            if params.name != WAIT:
                call = await calls.join(params.name, arguments)
            elif isinstance(id := arguments.get("id"), str):
                call = await calls.get(id)
            else:
                raise Invalid(f"{WAIT} needs the `id` that the call gave.")
        except SaysoError as error:
            return tool_results.error(str(error))
        # The call is stored, so an outage now must not read as if it would never be made.
        with suppress(Unavailable):
            call = await calls.wait(call, max(self.arrived + HOLD_SECONDS - time.monotonic(), 0))
            if call.run.finished and self.listens():
                result = tool_results.ended(call.run, self.clock.now())
                await calls.collect(call)
                return result
            await calls.leave(call)
        return tool_results.pending(call.run, call.repeats)
