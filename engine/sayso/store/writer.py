"""Commits a batch of changes: one guard query for each table, and one statement for each verb."""

from collections import defaultdict
from functools import partial

import sqlalchemy as sa

from sayso.store.change import Change, Conflict
from sayso.store.database import Database, Expected
from sayso.store.prepared import ByKey, Row
from sayso.store.schema import grants, questions, runs
from sayso.store.statements import writes

# Rows are locked in one order everywhere, so that two writers cannot wait for each other.
GUARDED = {
    table.name: ByKey(
        sa.select(table.c.id, table.c.revision, *more).order_by(table.c.id).with_for_update(),
        table.c.id,
    )
    for table, more in ((runs, [runs.c.ended_at]), (questions, []), (grants, []))
}


async def commit(database: Database, changes: list[Change]) -> list[Conflict | None]:
    """First suppose that every guard holds, as nearly always."""
    supposed = _suppose(changes)
    if supposed and await database.write_if(*supposed):
        return [None] * len(changes)
    return await database.write(partial(apply, database, changes))


def _suppose(changes: list[Change]) -> tuple[Expected, dict[str, list[Row]]] | None:
    """What must be stored, and the rows to write. None unless all can be written together."""
    expected: Expected = defaultdict(list)
    stored: dict[tuple[str, str], Row] = {}
    rows: defaultdict[str, list[Row]] = defaultdict(list)
    for change in changes:
        guards = {("runs", id): None for id in change.revised} | change.expected
        for (table, id), revision in guards.items():
            expected[table].append((id, revision))
            stored.setdefault((table, id), {"revision": revision, "ended_at": None})
        if change.locked_work or not _admit(change, stored):
            return None
        _gather(change, rows)
    return expected, rows


def _gather(change: Change, rows: defaultdict[str, list[Row]]) -> None:
    for verb, written in change.rows.items():
        rows[verb] += written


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
        _gather(change, rows)
        for work in change.locked_work:
            _gather(work(connection), rows)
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
    ids: dict[str, list[str]] = {table: [] for table in GUARDED}
    for change in changes:
        ids["runs"] += change.revised
        for table, id in change.expected:
            ids[table].append(id)
    return {
        (table, row["id"]): row
        for table, guard in GUARDED.items()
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
