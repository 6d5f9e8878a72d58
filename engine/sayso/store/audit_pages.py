"""Reads the audit from its newest entry back. A page costs the same however long the audit is.

Further indexes would slow every approval. So a time is found by bisecting the ids, and a page
gives up after a fixed number of entries.
"""

from dataclasses import dataclass

import sqlalchemy as sa

from sayso.records.notices import AuditEntry
from sayso.store.database import Database, fetch
from sayso.store.rows import from_rows
from sayso.store.schema import audit

_MOST_SEARCHED = 100_000
_SKEW = 86_400
"""By how much entries may be out of the order of their times, since clocks differ."""
_TIME_FROM = sa.select(audit.c.at).where(audit.c.id >= sa.bindparam("id")).order_by("id").limit(1)


@dataclass(frozen=True)
class AuditFilter:
    equal: dict[str, str]
    """The value that each of these columns must have."""
    since: float | None
    until: float | None


async def newest(
    database: Database, wanted: AuditFilter, before: int | None, limit: int
) -> tuple[list[AuditEntry], int | None]:
    """With the `before` of the next page, if there is more to search. A page may be empty."""
    clauses = [audit.c[name] == value for name, value in wanted.equal.items()]
    clauses += [] if wanted.since is None else [audit.c.at >= wanted.since]
    clauses += [] if wanted.until is None else [audit.c.at < wanted.until]

    def read(connection: sa.Connection) -> tuple[list[AuditEntry], int | None]:
        first, end = 0, (connection.scalar(sa.select(sa.func.max(audit.c.id))) or 0) + 1
        end = min(end, before or end)
        if wanted.until is not None:
            end = _first_from(connection, wanted.until + _SKEW, end)
        if wanted.since is not None:
            first = _first_from(connection, wanted.since - _SKEW, end)
        low = first if "root_id" in wanted.equal else max(first, end - _MOST_SEARCHED)
        query = audit.select().where(audit.c.id >= low, audit.c.id < end, *clauses)
        rows = fetch(connection, query.order_by(audit.c.id.desc()).limit(limit + 1), None)
        following = rows[limit - 1]["id"] if len(rows) > limit else low if low > first else None
        return from_rows(AuditEntry, rows[:limit]), following

    return await database.read(read)


def _first_from(connection: sa.Connection, moment: float, end: int) -> int:
    """The lowest id from which entries are no older than `moment`, or else `end`."""
    low = 0
    while low < end:
        middle = (low + end) // 2
        older = connection.scalar(_TIME_FROM, {"id": middle}) < moment
        low, end = (middle + 1, end) if older else (low, middle)
    return low
