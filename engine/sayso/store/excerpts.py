"""Reads journals for people, in bounded memory: the largest values give way to a note."""

from collections.abc import Collection, Iterator

import sqlalchemy as sa

from sayso.base.sizes import size_of
from sayso.base.values import Json, JsonObject
from sayso.records.runs import Entry
from sayso.store.database import Database
from sayso.store.rows import from_rows
from sayso.store.schema import journal

_SMALL = 2_000
_PAGE_BYTES, _PAGE_ROWS = 4_000_000, 1_000


class Excerpts:
    """Serves one request. Entries come whole, the smallest first, until `room` is used up."""

    def __init__(self, database: Database, room: int) -> None:
        self._database, self._room = database, room

    async def journal(self, run_id: str, types: Collection[str] = (), last: int = 0) -> list[Entry]:
        query = _sizes_of(run_id).order_by(journal.c.seq.desc()).limit(last or None)
        query = query.where(journal.c.type.in_(types)) if types else query
        return await self._read(run_id, query)

    async def entries(self, run_id: str, seqs: Collection[int]) -> list[Entry]:
        return await self._read(run_id, _sizes_of(run_id).where(journal.c.seq.in_(seqs)))

    async def _read(self, run_id: str, query: sa.Executable) -> list[Entry]:
        found = sorted((row["size"], row["seq"]) for row in await self._database.rows(query))
        entries = []
        for page in _pages(found):
            wanted = journal.select().where(journal.c.run_id == run_id, journal.c.seq.in_(page))
            for entry in from_rows(Entry, await self._database.rows(wanted)):
                self._room -= page[entry.seq]
                if self._room < 0 and page[entry.seq] > _SMALL:
                    entry.data = _thinned(entry.data)
                entries.append(entry)
        return sorted(entries, key=lambda entry: entry.seq)


def _sizes_of(run_id: str) -> sa.Select[int, int]:
    size = sa.func.length(journal.c.data, type_=sa.Integer).label("size")
    return sa.select(journal.c.seq, size).where(journal.c.run_id == run_id)


def _pages(found: list[tuple[int, int]]) -> Iterator[dict[int, int]]:
    page: dict[int, int] = {}
    total = 0
    for size, seq in found:
        if page and (total + size > _PAGE_BYTES or len(page) == _PAGE_ROWS):
            yield page
            page, total = {}, 0
        page[seq], total = size, total + size
    if page:
        yield page


def _thinned(data: JsonObject) -> JsonObject:
    """Only these fields hold users' values. The others say what happened, and stay."""
    thin = {x: _noted(data[x]) for x in ("value", "input", "text", "arguments") if x in data}
    return data | thin | ({"calls": list(map(_thinned, data["calls"]))} if "calls" in data else {})


def _noted(value: Json, *, keep_names: bool = True) -> Json:
    if (size := size_of(value)) <= _SMALL:
        return value
    note = f"[{size:,} bytes, left out because the run is large]"
    if not (keep_names and isinstance(value, dict)):
        return note
    if sum(map(len, value)) > _SMALL * 10:
        return {"…": note}
    return {name: _noted(item, keep_names=False) for name, item in value.items()}
