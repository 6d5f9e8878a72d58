"""Failures on demand, and Slack's limits on the pace of posts and updates."""

import asyncio
import math
import time
from collections import deque
from dataclasses import dataclass

from .protocol import RateLimited

BURST = 5
UPDATES_A_MINUTE = 50


@dataclass
class Fault:
    method: str
    error: str
    times: int | None
    channel: str | None
    retry_after: float


class Faults:
    def __init__(self) -> None:
        self.enforce_rates = False
        self._planned: list[Fault] = []
        self._healed = asyncio.Event()
        self._busy_until: dict[str, float] = {}
        self._updates = deque[float](maxlen=UPDATES_A_MINUTE)

    def plan(self, fault: Fault) -> None:
        self._planned.append(fault)

    def heal(self) -> None:
        self._planned.clear()
        self._healed.set()
        self._healed = asyncio.Event()

    async def healed(self) -> None:
        await self._healed.wait()

    def take(self, method: str, channel: object) -> Fault | None:
        """The oldest fault that applies to a call. It counts as having happened once."""
        for fault in self._planned:
            if fault.method == method and fault.channel in (None, channel) and fault.times != 0:
                if fault.times is not None:
                    fault.times -= 1
                return fault
        return None

    def pace(self, channel: str) -> None:
        """Each post books a second of the channel's time, up to `BURST` seconds ahead."""
        if not self.enforce_rates:
            return
        now = time.monotonic()
        booked = max(self._busy_until.get(channel, now) - now, 0) + 1
        if booked > BURST:
            raise RateLimited(math.ceil(booked - BURST))
        self._busy_until[channel] = now + booked

    def pace_update(self) -> None:
        if not self.enforce_rates:
            return
        now = time.monotonic()
        if len(self._updates) == UPDATES_A_MINUTE and (wait := self._updates[0] + 60 - now) > 0:
            raise RateLimited(math.ceil(wait))
        self._updates.append(now)
