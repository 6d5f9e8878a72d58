"""The runs that moved last, as they were committed, so that the next transition reads nothing."""

from typing import Self

from msgspec import Struct

from sayso.base.limits import MIB
from sayso.base.values import JsonObject, encode
from sayso.kinds.transition import NotLoaded
from sayso.records.runs import Entry, Run
from sayso.store.store import Loaded, Store

_CACHE_BYTES = 64 * MIB
_ENTRY_OVERHEAD = 1_000
# However small they are, only a thousand or so runs are kept.
_RUN_OVERHEAD = 64_000


class CachedRun(Struct):
    loaded: Loaded | None = None
    """It may be stale. Then its revision is too, and its transition cannot be committed."""
    checkpoint_bytes: int = 0
    journal: dict[int, JsonObject] = {}
    """Some of its entries. They never change."""
    journal_bytes: int = 0

    @classmethod
    def of_new(cls, run: Run, first: Entry) -> Self:
        cached = cls(Loaded(run, [], []))
        cached.add([first], len(encode(first.data)))
        return cached

    @property
    def size(self) -> int:
        return _RUN_OVERHEAD + self.checkpoint_bytes + self.journal_bytes

    def add(self, entries: list[Entry], size: int) -> None:
        self.journal_bytes += size + _ENTRY_OVERHEAD * len(entries)
        for entry in entries:
            self.journal[entry.seq] = entry.data

    async def fetch(self, store: Store, run_id: str, missed: NotLoaded) -> None:
        seqs = list(set(missed.seqs) - self.journal.keys())
        if not seqs or len(entries := await store.entries(run_id, seqs)) < len(seqs):
            raise LookupError(f"The journal of {run_id} has lost entries.")
        self.add(entries, sum(len(encode(entry.data)) for entry in entries))


class RunCache:
    """A transition takes its run out and puts it back, so the oldest is always the first."""

    def __init__(self) -> None:
        self._runs: dict[str, CachedRun] = {}
        self._size = 0

    def peek(self, run_id: str) -> CachedRun | None:
        return self._runs.get(run_id)

    def take(self, run_id: str) -> CachedRun:
        if (cached := self._runs.pop(run_id, None)) is None:
            return CachedRun()
        self._size -= cached.size
        return cached

    def put(self, run_id: str, cached: CachedRun) -> None:
        if run_id in self._runs:
            self.take(run_id)
        if (size := cached.size) <= _CACHE_BYTES:
            self._runs[run_id] = cached
            self._size += size
        while self._size > _CACHE_BYTES:
            self.take(next(iter(self._runs)))
