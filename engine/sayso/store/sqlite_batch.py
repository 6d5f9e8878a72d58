"""Makes a batch ready on the event loop, so that SQLite's writer has only to execute it."""

from collections.abc import Mapping
from itertools import chain
from operator import length_hint

import sqlalchemy as sa

from sayso.base.values import dumps
from sayso.store.database import Expected
from sayso.store.prepared import Row
from sayso.store.sqlite_write import Guard, Statement
from sayso.store.statements import writes


def guards(expected: Expected) -> list[Guard]:
    return [(_held(table), dumps(given), len(given)) for table, given in expected.items()]


def statements(rows: Mapping[str, list[Row]], dialect: sa.Dialect) -> list[Statement]:
    return [
        each
        for verb, statement in writes(dialect.name).items()
        if (given := rows.get(verb))
        for each in statement.for_sqlite(dialect, given)
    ]


def characters(statements: list[Statement]) -> int:
    executions = chain.from_iterable(parameters for _, parameters in statements)
    return sum(map(length_hint, filter(None, chain.from_iterable(executions))))


def _held(table: str) -> str:
    """Counts the guards that hold. A cross join makes SQLite look each up by its key."""
    unfinished = "ended_at IS NULL" if table == "runs" else "false"
    return f"""SELECT count(*) FROM json_each(?) AS given CROSS JOIN {table} AS stored
        WHERE stored.id = json_extract(given.value, '$[0]')
        AND coalesce(stored.revision = json_extract(given.value, '$[1]'), {unfinished})"""
