"""Seals audit entries into the hash chain, shortly after their commit, and reads the chain.

Entries are committed in the order of their ids, and a seal follows from them alone. So machines
that seal at once write the same rows, and need no lock.
"""

from collections.abc import AsyncIterator, Collection
from functools import partial

import msgspec
import sqlalchemy as sa

from sayso.base.progress import Progress, unwatched
from sayso.base.values import encode
from sayso.records.audit_chain import NO_ENTRY, Head, Link, link_hash
from sayso.store.database import Database
from sayso.store.prepared import Row
from sayso.store.schema import audit, audit_seals
from sayso.store.statements import writes

_PAGE, _PAGE_CHARACTERS = 500, 2_000_000
_LOWEST, _HIGHEST = -(2**63), 2**63 - 1
# Named one by one, so that a column added later changes no stored hash.
_HASHED = ("at", "org", "type", "root_id", "run_id", "question_id", "who", "route", "policy")
_FIRST, _LAST = (sa.bindparam(name, type_=sa.BigInteger) for name in ("first", "last"))

_DATA = sa.type_coerce(audit.c.data, sa.Text)
_IN_RANGE = audit.c.id.between(_FIRST, _LAST)
_SIZES = sa.select(audit.c.id, sa.func.length(_DATA)).where(_IN_RANGE).order_by("id").limit(_PAGE)
_ENTRIES = sa.select(audit.c.id, _DATA, *audit.c[_HASHED]).where(_IN_RANGE).order_by("id")
_SEALS = (
    audit_seals.select().where(audit_seals.c.id.between(_FIRST, _LAST)).order_by("id").limit(_PAGE)
)
_LAST_SEAL = audit_seals.select().order_by(audit_seals.c.id.desc()).limit(1)
_NEWEST = sa.select(sa.func.max(audit.c.id))


class AuditChain:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def seal(self, progress: Progress = unwatched) -> Head:
        """Seal every entry that is committed by now."""
        head, newest = await self._database.read(_ends)
        while head.id < newest and (seals := await self._database.read_briefly(_next_seals)):
            if not await self._database.write_if({}, {"seal": seals}):
                await self._database.write(partial(_write, seals))
            head = Head(seals[-1]["id"], seals[-1]["hash"])
            progress(len(seals))
        return await self.head() if head.id < newest else head

    async def head(self) -> Head:
        return (await self._database.read(_last_seal))[0]

    async def pages(self) -> AsyncIterator[list[Link]]:
        """Up to the last seal. An entry without a seal, and a seal without an entry, are there."""
        first, last = _LOWEST, (await self.head()).id
        while first <= last and (page := await self._database.read(partial(_links, first, last))):
            yield page
            first = page[-1].id + 1

    async def latest(self, types: Collection[str], after: int, before: float) -> int | None:
        """The id of the last such entry that comes after an id, and before a time."""
        query = _NEWEST.where(audit.c.id > after, audit.c.type.in_(types), audit.c.at < before)
        found: int | None = await self._database.read(lambda connection: connection.scalar(query))
        return found


def _last_seal(connection: sa.Connection) -> tuple[Head, int]:
    row = connection.execute(_LAST_SEAL).first()
    return (Head(row.id, row.hash), row.number) if row else (Head(), 0)


def _ends(connection: sa.Connection) -> tuple[Head, int]:
    return _last_seal(connection)[0], connection.scalar(_NEWEST) or 0


def _next_seals(connection: sa.Connection) -> list[Row]:
    head, number = _last_seal(connection)
    seals, hash = [], head.hash
    for id, entry in _entries(head.id + 1, _HIGHEST, connection).items():
        hash, number = link_hash(hash, id, entry), number + 1
        seals.append({"id": id, "number": number, "hash": hash})
    return seals


def _write(seals: list[Row], connection: sa.Connection) -> None:
    writes(connection.dialect.name)["seal"](connection, seals)


def _entries(first: int, last: int, connection: sa.Connection) -> dict[int, msgspec.Raw]:
    """The first page of these. Each is JSON, with its `data` exactly as it is stored."""
    room, end = _PAGE_CHARACTERS, None
    # One by one, since SQLite reads a whole text in order to measure it.
    with connection.execute(_SIZES, {"first": first, "last": last}) as sizes:
        for id, size in sizes:
            room, end = room - (size or 0), id
            if room < 0:
                break
    if end is None:
        return {}
    return {
        id: msgspec.Raw(encode(dict(zip(_HASHED, rest, strict=True), data=msgspec.Raw(data or ""))))
        for id, data, *rest in connection.execute(_ENTRIES, {"first": first, "last": end}).all()
    }


def _links(first: int, last: int, connection: sa.Connection) -> list[Link]:
    found = connection.execute(_SEALS, {"first": first, "last": last}).all()
    seals = {id: (number, hash) for id, number, hash in found}
    last = max(seals, default=last)
    entries = _entries(first, last, connection)
    last = max(entries, default=last)  # The page ends where either table's does.
    return [
        Link(id, *seals.get(id, (None, None)), entries.get(id, NO_ENTRY))
        for id in sorted(seals.keys() | entries.keys())
        if id <= last
    ]
