"""Tells whether a sender still gets anywhere."""

import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

GivenT = TypeVar("GivenT")
ResultT = TypeVar("ResultT")

STALL_SECONDS = 60


class StallWatch:
    def __init__(self) -> None:
        self._trying_since: float | None = None

    def watch(
        self, send: Callable[[GivenT], Awaitable[ResultT]]
    ) -> Callable[[GivenT], Awaitable[ResultT]]:
        """Any result counts, since a refusal or a pause for a rate shows that the sender works."""

        async def watched(given: GivenT) -> ResultT:
            self._trying_since = self._trying_since or time.monotonic()
            result = await send(given)
            self._trying_since = None
            return result

        return watched

    def stalled(self) -> bool:
        since = self._trying_since
        return since is not None and time.monotonic() - since > STALL_SECONDS
