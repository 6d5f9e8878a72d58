"""Makes a batch ready on the event loop, so that SQLite's thread has only to execute it.

Python is slow on that thread, whose core finds neither the code nor the rows in its caches.
"""

import sqlite3
from collections.abc import Callable, Mapping

import sqlalchemy as sa

from sayso.base.values import dumps
from sayso.store.database import Expected
from sayso.store.prepared import Row
from sayso.store.statements import writes

# It changes no value. Without it, the driver searches for an adapter at each NULL that it binds.
sqlite3.register_adapter(type(None), lambda _: None)


def prepare(
    expected: Expected, rows: Mapping[str, list[Row]], dialect: sa.Dialect
) -> Callable[[sqlite3.Connection], bool]:
    """The work gives False if nothing was written, and the changes have to be judged singly."""
    guards = [(_held(table), dumps(given), len(given)) for table, given in expected.items()]
    statements = [
        each
        for verb, statement in writes(dialect.name).items()
        if (given := rows.get(verb))
        for each in statement.for_sqlite(dialect, given)
    ]

    def write(connection: sqlite3.Connection) -> bool:
        try:
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                for sql, wanted, count in guards:
                    if connection.execute(sql, [wanted]).fetchall() != [(count,)]:
                        return False
                for sql, parameters in statements:
                    connection.executemany(sql, parameters)
        except sqlite3.IntegrityError:
            return False
        return True

    return write


def _held(table: str) -> str:
    """Counts the guards that hold. A cross join makes SQLite look each up by its key."""
    unfinished = "ended_at IS NULL" if table == "runs" else "false"
    return f"""SELECT count(*) FROM json_each(?) AS given CROSS JOIN {table} AS stored
        WHERE stored.id = json_extract(given.value, '$[0]')
        AND coalesce(stored.revision = json_extract(given.value, '$[1]'), {unfinished})"""
