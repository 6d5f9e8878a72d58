"""Runs users' Python where it cannot hold up the service's event loop, or end it."""

import asyncio
import functools
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

ResultT = TypeVar("ResultT")


def in_own_thread(work: Callable[[], ResultT]) -> Awaitable[ResultT]:
    """Not in a pool: slow functions would fill it, and one that hangs would block shutdown."""
    future: Future[ResultT] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(future)


def on_second_loop(work: Coroutine[Any, Any, ResultT]) -> Awaitable[ResultT]:
    """It is one loop for all, since a client that a module keeps is bound to its first loop."""
    return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, _second_loop()))


@functools.cache
def _second_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()

    def run() -> None:
        while True:
            # asyncio lets these two out of any task, after it has given them to whoever waits.
            with suppress(SystemExit, KeyboardInterrupt):
                loop.run_forever()

    threading.Thread(target=run, name="sayso-actions", daemon=True).start()
    return loop
