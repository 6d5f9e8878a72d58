"""For testing workflows and policies without waiting."""

from sayso.clock import Clock, parse_duration


class MovableClock(Clock):
    """Stands still, at the given moment or at the present one, until it is moved."""

    def __init__(self, at: float | None = None) -> None:
        self._now = super().now() if at is None else at

    def now(self) -> float:
        return self._now

    def advance(self, by: str | float) -> None:
        """Move forward by seconds, or by a duration such as `4h`."""
        self._now += parse_duration(by) if isinstance(by, str) else by
