"""Keeps work whose size others choose from holding up the event loop.

`run` and `call` have a helper process do it, where a limit on time or memory can stop it.
Work that needs this process's objects calls `sharing.pause` between its steps instead.

The processes are plain subprocesses. multiprocessing, and the pools built on it, would import the
embedding program's main module again, and so run a script's top level twice.
"""

import asyncio
import atexit
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

import greenback

from sayso.base import offload_process
from sayso.base.errors import LimitPassed, Unavailable
from sayso.base.limits import Limits
from sayso.base.sharing import require_portal, sharing_task
from sayso.base.values import Json, JsonObject, decode, encode

T = TypeVar("T")

# Each thread waits for one process. What a click may wait for never queues behind an action.
_CHECKS = ThreadPoolExecutor(2, "sayso-check")
_ACTIONS = ThreadPoolExecutor(2, "sayso-action")
_DECODING = ThreadPoolExecutor(1, "sayso-decode")
_DECODED_AT_ONCE_BYTES = 200_000
# Processes by their niceness. An action's gives way to the service when cores are short.
_CHECK_NICENESS, _ACTION_NICENESS = 0, 10
_idle = {x: SimpleQueue[subprocess.Popen[bytes]]() for x in (_CHECK_NICENESS, _ACTION_NICENESS)}


async def run(
    function: Callable[..., T],
    *arguments: Json,
    what: str,
    limits: Limits,
    seconds: float | None = None,
) -> T:
    """An action's `function(*arguments)`, in a helper process, which cancelling ends.

    The function is a module's own, and takes and gives JSON. sayso's errors come through.
    It gets `limits.compute_bytes`, and `seconds` of the processor or else `limits.compute_seconds`.
    """
    job = _Job(function, arguments, what, limits, "compute_seconds", seconds)
    result: T = await job.wait(_ACTIONS.submit(job.perform, _ACTION_NICENESS))
    return result


def call(
    function: Callable[..., T],
    *arguments: Json,
    what: str,
    limits: Limits,
    time_limit: str = "compute_seconds",
) -> T:
    """As `run`, for code that cannot await. Under `sharing`, the loop goes on meanwhile."""
    if offload_process.is_helper:
        return function(*arguments)
    if shares := sharing_task():
        require_portal()
    job = _Job(function, arguments, what, limits, time_limit, None)
    future = _CHECKS.submit(job.perform, _CHECK_NICENESS)
    result: T = greenback.await_(job.wait(future)) if shares else future.result()
    return result


async def decode_column(rows: list[JsonObject], name: str) -> None:
    """Replace each row's stored JSON text by its value. Much text is read in a thread."""

    def work() -> None:
        for row in rows:
            row[name] = row[name] and decode(row[name])

    if sum(len(row[name] or "") for row in rows) <= _DECODED_AT_ONCE_BYTES:
        work()
    else:
        await asyncio.wrap_future(_DECODING.submit(work))


class _Job:
    def __init__(
        self,
        function: Callable[..., Json],
        arguments: tuple[Json, ...],
        what: str,
        limits: Limits,
        time_limit: str,
        seconds: float | None,
    ) -> None:
        self.what, self.limits, self.time_limit = what, limits, time_limit
        self.seconds = seconds or getattr(limits, time_limit)
        self.head = [function.__module__, function.__name__, self.seconds, limits.compute_bytes]
        self.arguments = arguments
        self.process: subprocess.Popen[bytes] | None = None
        self.cancelled = False

    async def wait(self, future: Future[Json]) -> Json:
        try:
            return await asyncio.wrap_future(future)
        except asyncio.CancelledError:
            self.cancelled = True
            if process := self.process:
                process.kill()
            raise

    def perform(self, niceness: int) -> Json:
        request = encode(self.head) + b"\n" + encode(self.arguments) + b"\n"
        process = self.process = _take_process(niceness)
        assert process.stdin and process.stdout
        reply = b""
        if not self.cancelled:
            with suppress(BrokenPipeError):
                process.stdin.write(request)
                process.stdin.flush()
                reply = process.stdout.readline()
        self.process = None
        if self.cancelled or not reply.endswith(b"\n"):
            raise self.why_ended(_end(process))
        result, error, is_worn = decode(reply)
        if is_worn:
            _end(process)
        else:
            _idle[niceness].put(process)
        if error:
            raise offload_process.error_from(error)
        return result

    def why_ended(self, status: int) -> Exception:
        if status == -signal.SIGPROF:
            what = f"{self.what} ran for too many seconds"
            return LimitPassed(what, self.time_limit, self.seconds)
        # Not every library survives being refused memory.
        if status in (offload_process.NO_MEMORY, -signal.SIGSEGV, -signal.SIGABRT):
            what = f"{self.what} needs too many bytes of memory"
            return LimitPassed(what, "compute_bytes", self.limits.compute_bytes)
        return Unavailable(f"{self.what} was cut short: its process ended with status {status}.")


def _take_process(niceness: int) -> subprocess.Popen[bytes]:
    with suppress(Empty):
        while (process := _idle[niceness].get_nowait()).poll() is not None:
            _end(process)
        return process
    program = f"import os, {offload_process.__name__} as it; os.nice({niceness}); it.serve()"
    return subprocess.Popen(
        [sys.executable, "-P", "-c", program],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        # Ctrl-C is for the service, which then finishes its work. A new session would do that too,
        # but Linux gives each session an equal share of the processor, whatever its niceness.
        process_group=0,
    )


def _end(process: subprocess.Popen[bytes]) -> int:
    with suppress(BrokenPipeError), process:
        process.kill()
    return process.wait()


@atexit.register
def _end_idle() -> None:
    for processes in _idle.values():
        while not processes.empty():
            _end(processes.get())
