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
from sayso.base.values import JsonObject
from sayso.interface import Session
from sayso.records.runs import Run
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
        action, arguments = params.name, params.arguments or {}
        try:
            if action != WAIT:
                run, repeats = await self.me.calls.join(action, arguments)
                return await self._hold(run, action, arguments, repeats)
            if not isinstance(id := arguments.get("id"), str):
                raise Invalid(f"{WAIT} needs the `id` that the call gave.")
            return await self._hold(*await self.me.calls.get(id), None)
        except SaysoError as error:
            return tool_results.error(str(error))

    async def _hold(
        self, run: Run, action: str, arguments: JsonObject, repeats: str | None
    ) -> types.CallToolResult:
        async def ended(run: Run) -> bool:
            return run.finished

        calls = self.me.calls
        # The call is stored, so an error here must not read as if it would never be made.
        with suppress(Unavailable):
            left = max(self.arrived + HOLD_SECONDS - time.monotonic(), 0)
            run = await self.me.runs.wait(run.id, ended, left)
            if run.finished and self.listens():
                result = tool_results.ended(run, self.clock.now())
                await calls.collect(run, action, arguments)
                return result
            await calls.leave(run, action, arguments)
        return tool_results.pending(run, repeats)
