"""Makes a batch ready on the event loop, so that SQLite's writer has only to execute it."""

from collections.abc import Mapping

import sqlalchemy as sa

from sayso.base.values import dumps
from sayso.store.database import Expected
from sayso.store.prepared import Row
from sayso.store.sqlite_write import Batch
from sayso.store.statements import writes


def prepare(
    expected: Expected, rows: Mapping[str, list[Row]], dialect: sa.Dialect
) -> tuple[Batch, int]:
    """Also gives about how many characters it has."""
    guards = [(_held(table), dumps(given), len(given)) for table, given in expected.items()]
    statements, size = [], 0
    for verb, statement in writes(dialect.name).items():
        if given := rows.get(verb):
            sql, columns = statement.sql(dialect), statement.columns(given)
            statements.append((sql, columns))
            size += statement.json_size(columns)
    return (guards, statements), size


def _held(table: str) -> str:
    """Counts the guards that hold. A cross join makes SQLite look each up by its key."""
    unfinished = "ended_at IS NULL" if table == "runs" else "false"
    return f"""SELECT count(*) FROM json_each(?) AS given CROSS JOIN {table} AS stored
        WHERE stored.id = json_extract(given.value, '$[0]')
        AND coalesce(stored.revision = json_extract(given.value, '$[1]'), {unfinished})"""
