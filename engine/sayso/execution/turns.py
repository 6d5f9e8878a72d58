"""Shares `limits.concurrent_calls` between holders.

A call takes its turn before it is claimed. So one that waits is only a ready effect: a crash or a
cancellation finds nothing under way, its gates are judged when it goes, and no timeout has begun.
"""

from collections.abc import Callable

from msgspec import Struct

from sayso.kinds.single_call import SingleCall
from sayso.records.runs import Run


def holder_of(run: Run) -> str:
    """Its root run. An outside agent makes a run of each call, so there it is the agent's key."""
    return run.started_by if run.kind == SingleCall.kind else run.root_id


class Turns:
    def __init__(self, limit: Callable[[], int], wake: Callable[[str], None]) -> None:
        self._limit, self._wake = limit, wake
        self._held, self._total = dict[str, int](), 0
        self._queues: dict[bool, dict[str, dict[str, None]]] = {True: {}, False: {}}
        """The runs that wait, by whether a person has just answered them, and by holder."""
        self.waiting: set[str] = set()
        self.promised: dict[str, str] = {}
        """The holder of each run that has been woken with a turn kept for it."""

    def has_room(self, holder: str) -> bool:
        """A holder never takes more than it leaves free, so that the next one need not wait."""
        return self._held.get(holder, 0) < self._limit() - self._total

    def hold(self, holder: str, count: int = 1) -> None:
        self._total += count
        if held := self._held.pop(holder, 0) + count:
            self._held[holder] = held

    def release(self, holder: str, count: int = 1) -> None:
        self.hold(holder, -count)
        self.share()

    def enqueue(self, run_id: str, holder: str, *, answered: bool) -> None:
        self.waiting.add(run_id)
        self._queues[answered].setdefault(holder, {})[run_id] = None

    def share(self) -> None:
        """Give out the free turns: to answered runs first, and to the holders that have fewest."""
        for queue in self._queues.values():
            while queue and self.has_room(holder := self._neediest(queue)):
                runs = queue.pop(holder)
                del runs[run_id := next(iter(runs))]
                if runs:
                    queue[holder] = runs
                self.waiting.discard(run_id)
                if run_id not in self.promised:
                    self.promised[run_id] = holder
                    self.hold(holder)
                self._wake(run_id)

    def _neediest(self, queue: dict[str, dict[str, None]]) -> str:
        idle = (holder for holder in queue if holder not in self._held)
        return next(idle, None) or min(queue, key=self._held.__getitem__)

    def reserve(self, run_id: str) -> "Reservation":
        holder = self.promised.pop(run_id, "")
        return Reservation(self, run_id, holder, kept=int(bool(holder)))


class Reservation(Struct):
    """The turns of one transition, kept from when it is computed until it is committed."""

    turns: Turns
    run_id: str
    holder: str
    kept: int
    used: int = 0
    short: bool = False
    """A call was left without a turn."""

    def begin(self, holder: str) -> None:
        """The transition is computed, perhaps not for the first time."""
        self.holder, self.used, self.short = holder, 0, False

    def has_room(self) -> bool:
        room = self.used < self.kept or self.turns.has_room(self.holder)
        self.short |= not room
        return room

    def take(self) -> None:
        self.used += 1
        if self.used > self.kept:
            self.kept += 1
            self.turns.hold(self.holder)

    def committed(self, *, answered: bool) -> None:
        """Each turn that was used now belongs to its call, which releases it."""
        self.kept -= self.used
        if self.short:
            self.turns.enqueue(self.run_id, self.holder, answered=answered)
        self.close()

    def close(self) -> None:
        kept, self.kept = self.kept, 0
        if kept or self.short:
            self.turns.release(self.holder, kept)
