"""Commits a batch of changes: one guard query for each table, and one statement for each verb."""

from collections import defaultdict

import sqlalchemy as sa

from sayso.store.change import Change, Conflict
from sayso.store.database import Database
from sayso.store.prepared import ByKey, Row
from sayso.store.schema import grants, questions, runs
from sayso.store.statements import writes

# Rows are locked in one order everywhere, so that two writers cannot wait for each other.
_GUARDS = {
    table.name: ByKey(
        sa.select(table.c.id, table.c.revision, *more).order_by(table.c.id).with_for_update(),
        table.c.id,
    )
    for table, more in ((runs, [runs.c.ended_at]), (questions, []), (grants, []))
}


def apply(
    database: Database, changes: list[Change], connection: sa.Connection
) -> list[Conflict | None]:
    stored = _lock(changes, connection)
    rows: defaultdict[str, list[Row]] = defaultdict(list)
    results: list[Conflict | None] = []
    for change in changes:
        if not _admit(change, stored):
            results.append(Conflict())
            continue
        for part in (change, *(work(connection) for work in change.locked_work)):
            for verb, written in part.rows.items():
                rows[verb] += written
        results.append(None)
    entries = rows.pop("audit", None)
    for verb, write in (statements := writes(connection.dialect.name)).items():
        if rows.get(verb):
            write(connection, rows[verb])
    if entries:
        # Last, so that whoever holds this lock waits for no other.
        database.lock_audit(connection)
        statements["audit"](connection, entries)
    return results


def _lock(changes: list[Change], connection: sa.Connection) -> dict[tuple[str, str], Row]:
    ids: dict[str, list[str]] = {table: [] for table in _GUARDS}
    for change in changes:
        ids["runs"] += change.revised
        for table, id in change.expected:
            ids[table].append(id)
    return {
        (table, row["id"]): row
        for table, guard in _GUARDS.items()
        if ids[table]
        for row in guard(connection, ids[table])
    }


def _admit(change: Change, stored: dict[tuple[str, str], Row]) -> bool:
    """Whether its guards hold. If so, `stored` is as the changes after it will find it."""
    for key, revision in change.expected.items():
        if (row := stored.get(key)) is None:
            return False
        holds = row["ended_at"] is None if revision is None else row["revision"] == revision
        if not holds:
            return False
    for key in change.expected:
        stored[key]["revision"] = None
    for row in change.rows.get("interrupt_run", ()):
        stored.get(("runs", row["id"]), {})["revision"] = None
    for row in change.rows.get("save_run", ()):
        stored["runs", row["id"]]["ended_at"] = row["ended_at"]
    return True
