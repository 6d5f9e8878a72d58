"""A server as a child process, with a message on each line.

The `mcp` package's own transport holds a line of any length, and logs those that are no message.
"""

import asyncio
import json
import math
import os
import signal
from collections.abc import AsyncIterable
from contextlib import suppress
from typing import cast

import anyio
from mcp import types
from mcp.shared.message import SessionMessage

from sayso.base.errors import LimitPassed

_LAST_BYTES, _LAST_LINES = 65_536, 5
_STDOUT, _GRACE_SECONDS = 1, 2
_NO_MESSAGE = (ValueError, RecursionError)


class Process(asyncio.SubprocessProtocol):
    """Whatever it prints beside its messages may hold secrets, so that stays out of the log."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes, self._line, self._printed = most_bytes, bytearray(), b""
        self._exited, self._drained = asyncio.Event(), asyncio.Event()
        self.too_much: LimitPassed | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        self._heard, self.said = anyio.create_memory_object_stream[SessionMessage](math.inf)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd != _STDOUT:
            self._printed = (self._printed + data)[-_LAST_BYTES:]
            return
        for number, part in enumerate(data.split(b"\n")):
            if self.too_much:
                return
            if number:
                self._end_line()
            self._line += part
            if len(self._line) > self._most_bytes:
                what = "Its reply has too many bytes"
                self.too_much = LimitPassed(what, "value_bytes", self._most_bytes)
                self._line.clear()
                self._heard.close()
                self._signal(signal.SIGTERM)

    def _end_line(self) -> None:
        line, self._line = self._line.decode(errors="replace"), bytearray()
        with suppress(*_NO_MESSAGE, anyio.BrokenResourceError, anyio.ClosedResourceError):
            message = types.jsonrpc_message_adapter.validate_python(json.loads(line), by_name=False)
            self._heard.send_nowait(SessionMessage(message))

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == _STDOUT:
            self._heard.close()

    def process_exited(self) -> None:
        self._exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._drained.set()

    async def relay(self, outgoing: AsyncIterable[SessionMessage]) -> None:
        async for each in outgoing:
            line = each.message.model_dump_json(by_alias=True, exclude_unset=True)
            if self._input.is_closing():
                self._heard.close()  # So that nobody waits for a reply.
            else:
                self._input.write(f"{line}\n".encode())

    async def last_printed(self) -> str:
        with anyio.move_on_after(0.2):
            await self._drained.wait()
        return "\n".join(self._printed.decode(errors="replace").strip().splitlines()[-_LAST_LINES:])

    async def end(self) -> None:
        """As the protocol says: close its input, and only then insist."""
        self._input.close()
        for insisting in (signal.SIGTERM, signal.SIGKILL, None):
            with anyio.move_on_after(_GRACE_SECONDS, shield=True):
                await self._exited.wait()
            if insisting:
                self._signal(insisting)
        with anyio.move_on_after(0.2, shield=True):
            await self._drained.wait()
        for each in (self._transport, self._heard, self.said):
            each.close()

    @property
    def _input(self) -> asyncio.WriteTransport:
        return cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0))

    def _signal(self, number: signal.Signals) -> None:
        """To its whole group, since `npx` and its like start the server as their own child."""
        if not self._exited.is_set():
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._transport.get_pid(), number)
