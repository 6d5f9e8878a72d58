"""Shares `limits.concurrent_calls` between root runs.

A call takes its turn before it is claimed. So one that waits is only a ready effect: a crash or a
cancellation finds nothing under way, its gates are judged when it goes, and no timeout has begun.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass


class Turns:
    def __init__(self, limit: Callable[[], int], wake: Callable[[str], None]) -> None:
        self._limit, self._wake = limit, wake
        self._held, self._total = Counter[str](), 0
        self._queues: dict[bool, dict[str, dict[str, None]]] = {True: {}, False: {}}
        """The runs that wait, by whether a person has just answered them, and by root."""
        self.waiting: set[str] = set()
        self.granted: dict[str, str] = {}
        """The root of each run that has been woken with a turn kept for it."""

    def has_room(self, root_id: str) -> bool:
        """A root never holds more than it leaves free, so that the next one need not wait."""
        return self._held[root_id] < self._limit() - self._total

    def hold(self, root_id: str, count: int = 1) -> None:
        self._total += count
        self._held[root_id] += count
        if not self._held[root_id]:
            del self._held[root_id]

    def release(self, root_id: str, count: int = 1) -> None:
        self.hold(root_id, -count)
        self.share()

    def enqueue(self, run_id: str, root_id: str, *, answered: bool) -> None:
        self.waiting.add(run_id)
        self._queues[answered].setdefault(root_id, {})[run_id] = None

    def share(self) -> None:
        """Give out the free turns: to answered runs first, and to the roots that hold fewest."""
        for queue in self._queues.values():
            while queue and self.has_room(root_id := self._neediest(queue)):
                runs = queue.pop(root_id)
                del runs[run_id := next(iter(runs))]
                if runs:
                    queue[root_id] = runs
                self.waiting.discard(run_id)
                if run_id not in self.granted:
                    self.granted[run_id] = root_id
                    self.hold(root_id)
                self._wake(run_id)

    def _neediest(self, queue: dict[str, dict[str, None]]) -> str:
        idle = (root_id for root_id in queue if root_id not in self._held)
        return next(idle, None) or min(queue, key=self._held.__getitem__)

    def reserve(self, run_id: str) -> "Reservation":
        root_id = self.granted.pop(run_id, "")
        return Reservation(self, run_id, root_id, kept=int(bool(root_id)))


@dataclass(slots=True)
class Reservation:
    """The turns of one transition, kept from when it is computed until it is committed."""

    turns: Turns
    run_id: str
    root_id: str
    kept: int
    used: int = 0
    short: bool = False
    """A call was left without a turn."""

    def begin(self, root_id: str) -> None:
        """The transition is computed, perhaps not for the first time."""
        self.root_id, self.used, self.short = root_id, 0, False

    def has_room(self) -> bool:
        room = self.used < self.kept or self.turns.has_room(self.root_id)
        self.short |= not room
        return room

    def take(self) -> None:
        self.used += 1
        if self.used > self.kept:
            self.kept += 1
            self.turns.hold(self.root_id)

    def committed(self, *, answered: bool) -> None:
        """Each turn that was used now belongs to its call, which releases it."""
        self.turns.hold(self.root_id, self.used)
        if self.short:
            self.turns.enqueue(self.run_id, self.root_id, answered=answered)
        self.close()

    def close(self) -> None:
        kept, self.kept = self.kept, 0
        if kept or self.short:
            self.turns.release(self.root_id, kept)
