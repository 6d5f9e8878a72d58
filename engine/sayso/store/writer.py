"""Commits a batch of changes: one guard query for each table, and one statement for each verb."""

from collections import defaultdict
from typing import Any

import sqlalchemy as sa

from sayso.store.change import Change, Conflict
from sayso.store.database import Database
from sayso.store.schema import questions, runs
from sayso.store.statements import writes

# Rows are locked in one order everywhere, so that two writers cannot wait for each other.
_GUARDS = {
    table.name: sa.select(table.c.id, table.c.revision)
    .where(table.c.id.in_(sa.bindparam("ids", expanding=True)))
    .order_by(table.c.id)
    .with_for_update()
    for table in (runs, questions)
}


def apply(
    database: Database, changes: list[Change], connection: sa.Connection
) -> list[Conflict | None]:
    revisions = _revisions(changes, connection)
    rows: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    results: list[Conflict | None] = []
    for change in changes:
        if any(revisions.get(row) != revision for row, revision in change.expected.items()):
            results.append(Conflict())
            continue
        # Of two changes to one row in a batch, the first wins.
        for row in change.expected:
            del revisions[row]
        for verb, written in change.rows.items():
            rows[verb] += written
        results.append(None)
    for verb, statement in writes(connection.dialect.name).items():
        if rows.get(verb):
            connection.execute(statement, rows[verb])
    if calls := [row["call"] for row in rows.get("dispatch", [])]:
        database.enqueue(connection, calls)
    return results


def _revisions(changes: list[Change], connection: sa.Connection) -> dict[tuple[str, str], int]:
    found: dict[tuple[str, str], int] = {}
    rows = [row for change in changes for row in change.expected]
    for verb in ("use", "interrupt_run"):
        rows += [("runs", row["run"]) for change in changes for row in change.rows.get(verb, [])]
    for table, guard in _GUARDS.items():
        if ids := [id for name, id in rows if name == table]:
            found |= {(table, id): rev for id, rev in connection.execute(guard, {"ids": ids})}
    return found
