"""Keeps calls within Slack's rate limits, and waits as long as a 429 says."""

import time
from dataclasses import dataclass, field

from cachetools import LRUCache

from sayso.base.clock import backoff

_LONGEST_PAUSE = 60


class TooSoon(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


@dataclass
class _Bucket:
    per_second: float
    burst: float
    used: float = 0
    at: float = field(default_factory=time.monotonic)
    closed_until: float = 0
    failures: int = 0

    def wait(self, share: float) -> float:
        now = time.monotonic()
        self.used, self.at = max(0, self.used - (now - self.at) * self.per_second), now
        return max((self.used + 1 - self.burst * share) / self.per_second, self.closed_until - now)


class RateLimits:
    """Slack allows about one post a second in a channel, and 50 updates a minute in all.

    A burst and a minute at the steady rate stay within that together.
    Of uploads and Home tabs it allows 100 a minute. Half of that is left for people's clicks.
    """

    def __init__(self, speed: float = 1) -> None:
        self._speed = speed
        self._methods = {
            "post": _Bucket(5 * speed, 30),
            "update": _Bucket(40 / 60 * speed, 10),
            "upload": _Bucket(50 / 60 * speed, 30),
            "publish": _Bucket(50 / 60 * speed, 30),
        }
        self._places = LRUCache[tuple[str, str], _Bucket](10_000)

    def take(self, method: str, address: str, *, urgent: bool) -> None:
        """Raises `TooSoon` if it is too soon. What is not urgent leaves room for what is."""
        overall, local = self._methods[method], self._place(method, address)
        wait = max(each.wait(1 if urgent else 0.5) for each in (overall, local))
        if wait > 0:
            raise TooSoon(wait)
        overall.used += 1
        local.used += 1

    def succeeded(self, method: str, address: str) -> None:
        self._place(method, address).failures = 0

    def limited(self, method: str, seconds: float, address: str = "") -> TooSoon:
        """Slack counts posts for each channel, and every other method for the workspace."""
        bucket = self._place(method, address) if method == "post" else self._methods[method]
        bucket.closed_until = time.monotonic() + seconds
        return TooSoon(seconds)

    def failed(self, method: str, address: str) -> TooSoon:
        place = self._place(method, address)
        place.failures += 1
        seconds = backoff(place.failures, _LONGEST_PAUSE) / self._speed
        place.closed_until = time.monotonic() + seconds
        return TooSoon(seconds)

    def _place(self, method: str, address: str) -> _Bucket:
        fresh = _Bucket(self._speed, 4 if method == "post" else 30)
        return self._places.setdefault((method, address), fresh)
