"""The two ways to an MCP server. Each can say what went wrong better than the client does."""

import asyncio
import os
import shutil
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import anyio
import httpx
import httpx2
from mcp.client.stdio import get_default_environment
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage
from mcp.types import INTERNAL_ERROR

from sayso.actions.mcp.address import Address
from sayso.actions.mcp.process import Process
from sayso.actions.network import Network
from sayso.base.errors import ActionFailed, NotDone, SaysoError


class OverPipes:
    def __init__(self, address: Address, most_bytes: int) -> None:
        self._address, self._process = address, Process(most_bytes)
        self._missing: ActionFailed | None = None

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        program, *words = self._address.command or []
        # As if sayso's own environment were activated, which a service manager does not do.
        path = self._address.values.get("PATH") or os.pathsep.join(
            [str(Path(sys.executable).parent), *os.get_exec_path()]
        )
        if not (found := shutil.which(program, path=path)):
            self._missing = ActionFailed(f"There is no program {program}. Give its whole path.")
            raise self._missing
        process, env = self._process, get_default_environment() | self._address.values
        await asyncio.get_running_loop().subprocess_exec(
            lambda: process, found, *words, env=env, start_new_session=True
        )
        sending, outgoing = anyio.create_memory_object_stream[SessionMessage]()
        try:
            with sending, outgoing:
                async with anyio.create_task_group() as group:
                    group.start_soon(process.relay, outgoing)
                    yield process.said, sending
                    group.cancel_scope.cancel()
        finally:
            await process.end()

    @property
    def too_much(self) -> SaysoError | None:
        return self._process.too_much

    async def trouble(self) -> SaysoError | None:
        if known := self._missing or self.too_much:
            return known
        printed = await self._process.last_printed()
        return NotDone(f"It last printed: {printed}") if printed else None


class OverHttp(httpx2.AsyncBaseTransport):
    """Every request goes through `Network`: its guard, its proxy and its limit on size."""

    too_much = None
    """Only its own call fails for a reply that is too large, and that reply says why."""

    def __init__(self, address: Address, network: Network) -> None:
        self._address, self._network = address, network
        self._trouble: SaysoError | None = None

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        url, headers = self._address.url, {"User-Agent": "sayso", **self._address.values}
        async with (
            httpx2.AsyncClient(transport=self, headers=headers, trust_env=False) as http,
            streamable_http_client(url, http_client=http, max_sse_event_size=None) as streams,
        ):
            yield streams

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.method == "GET":
            return httpx2.Response(405)  # The stream of a server's own news, which nobody reads.
        body, headers = await request.aread(), request.headers.raw
        sent = httpx.Request(request.method, str(request.url), headers=headers, content=body)
        try:
            # A call has its action's deadline. The farewell to a session has none but this.
            async with asyncio.timeout(2 if request.method == "DELETE" else None):
                reply = await self._network.send(sent)
        except SaysoError as error:
            # As a reply, since an exception would also end the other calls on this connection.
            self._trouble, fault = error, {"code": INTERNAL_ERROR, "message": str(error)}
            return httpx2.Response(502, json={"jsonrpc": "2.0", "id": None, "error": fault})
        self._trouble = _refusal(sent.url.host, reply.status_code)
        return httpx2.Response(reply.status_code, headers=reply.headers.raw, content=reply.content)

    async def trouble(self) -> SaysoError | None:
        return self._trouble


def _refusal(host: str, status: int) -> SaysoError | None:
    if status in (401, 403):
        return ActionFailed(f"{host} answered {status}. Check its `headers`.")
    if status in (404, 405):
        return NotDone(f"{host} answered {status}. Check its `url`, which often ends in /mcp.")
    return NotDone(f"{host} answered {status}.") if status >= 400 else None
