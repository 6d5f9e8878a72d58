"""Copies everything from one database into another, which is empty."""

from functools import partial

import sqlalchemy as sa

from sayso.base.errors import Invalid
from sayso.base.progress import Progress
from sayso.store import schema
from sayso.store.sqlite import Sqlite
from sayso.store.store import Store

_AT_ONCE = 500


async def copy_all(source: Sqlite, target: Store, progress: Progress) -> dict[str, int]:
    """In one transaction, so that a failure leaves the target empty. Returns the rows copied."""
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(source.path)))
    try:
        with engine.connect() as old:
            old.exec_driver_sql("BEGIN")  # One moment's rows, whatever a terminal writes meanwhile.
            return await target.database.write(partial(_copy, old, progress))
    finally:
        engine.dispose()


def _copy(old: sa.Connection, progress: Progress, new: sa.Connection) -> dict[str, int]:
    counts = {}
    for name, table in schema.metadata.tables.items():
        if new.execute(table.select().limit(1)).first():
            raise Invalid("The target already holds sayso's data. Name an empty database.")
        counts[name] = 0
        for rows in old.execute(table.select()).mappings().partitions(_AT_ONCE):
            new.execute(table.insert(), [dict(row) for row in rows])
            counts[name] += len(rows)
            progress(len(rows))
        if (serial := table.autoincrement_column) is not None and counts[name]:
            sequence = sa.func.pg_get_serial_sequence(name, serial.name)
            new.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))
    return counts
