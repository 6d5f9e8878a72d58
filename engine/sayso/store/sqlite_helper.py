"""The helper process that writes SQLite's batches under load, while the service goes on working.

A thread could not do that. It needs the interpreter back after each row, and a busy loop holds it.
"""

import asyncio
import logging
import math
import socket
import sqlite3
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sayso.base.values import Json, decode, encode
from sayso.store import sqlite_write
from sayso.store.sqlite_write import Batch

log = logging.getLogger(__name__)

_SECONDS_TO_START, _SECONDS_TO_WRITE, _START_AGAIN_SECONDS = 5, 60, 60


class Helper:
    """It takes one batch at a time. It ends when the service does, however that ends."""

    def __init__(self, path: Path, pragmas: Sequence[str]) -> None:
        self._arguments = [f"{path.absolute().as_uri()}?mode=rw", *pragmas]
        self._process: subprocess.Popen[bytes] | None = None
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self._start_after = 0.0

    @property
    def runs(self) -> bool:
        return self._process is not None and self._process.poll() is None

    async def start(self) -> None:
        """A failure is only logged, since the service can write without it."""
        if self.runs or time.monotonic() < self._start_after:
            return
        self._end()
        try:
            ours, theirs = socket.socketpair()
            with theirs:
                self._streams = await asyncio.open_connection(sock=ours)
                command = [sys.executable, "-PSu", sqlite_write.__file__, *self._arguments]
                end = theirs.fileno()
                self._process = subprocess.Popen(command, stdin=end, stdout=end)  # noqa: ASYNC220
            # A program may have put another build of SQLite in place of Python's own.
            if (version := await self._exchange(b"", _SECONDS_TO_START)) != sqlite3.sqlite_version:
                raise sqlite3.NotSupportedError(f"it has SQLite {version}")
        except Exception as error:
            self._end()
            self._start_after = time.monotonic() + _START_AGAIN_SECONDS
            log.warning("Writes are slower, since their helper process did not start: %r", error)

    async def write(self, batch: Batch) -> bool:
        """After an error the helper has ended, and the batch may or may not be committed."""
        return bool(await self._exchange(encode(batch) + b"\n", _SECONDS_TO_WRITE))

    async def _exchange(self, request: bytes, seconds: float) -> Json:
        assert self._streams
        replies, requests = self._streams
        try:
            requests.write(request)
            async with asyncio.timeout(seconds):
                result, refusal = decode(await replies.readuntil())
        except BaseException as error:
            self._end()  # Or a late reply would be taken for that of the next batch.
            if isinstance(error, Exception):
                raise ConnectionError("its helper process gave no answer") from error
            raise
        if refusal:
            self._end()
            raise sqlite3.OperationalError(refusal)
        return result

    def close(self) -> None:
        self._start_after = math.inf
        self._end()

    def _end(self) -> None:
        """It holds nothing between batches, and a batch is committed whole or not at all."""
        if self._process:
            self._process.kill()
            self._process.wait()
        if self._streams:
            with suppress(RuntimeError):  # Its event loop has closed.
                self._streams[1].transport.abort()
        self._streams = self._process = None
