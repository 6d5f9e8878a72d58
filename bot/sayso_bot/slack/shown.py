"""What this process last wrote into each message, which the outbox and clicks both write."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from cachetools import TTLCache

from sayso.base.values import JsonObject

DRAWN = "digest"
"""The key under which stored receipts have their message's fingerprint."""


@dataclass
class Shown:
    drawn: str | None = None
    """A fingerprint, newer than the receipt's. Empty if a write may or may not have arrived."""
    clicks: int = 0
    """How many clicks are about to redraw it, which spares an update."""
    writing: asyncio.Lock = field(default_factory=asyncio.Lock)

    def latest(self, receipt: JsonObject) -> str | None:
        return receipt.get(DRAWN) if self.drawn is None else self.drawn

    @contextmanager
    def clicked(self) -> Iterator[None]:
        self.clicks += 1
        try:
            yield
        finally:
            self.clicks -= 1


class ShownMessages:
    """To forget one costs at most an update that changes nothing."""

    def __init__(self) -> None:
        self._messages: TTLCache[tuple[str, str], Shown] = TTLCache(10_000, ttl=600)

    def at(self, receipt: JsonObject) -> Shown:
        place = receipt["channel"], receipt["ts"]
        self._messages[place] = shown = self._messages.get(place) or Shown()
        return shown
