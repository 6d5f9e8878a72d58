"""Writes an edit of a custom table in parts, so that no other write waits for all of it.

The edit's own commit writes the first part and stores the others. From then on the edit has
happened: whoever uses the table writes the stored parts first, so nobody sees half of it.
"""

from operator import itemgetter

import msgspec
import sqlalchemy as sa

from sayso.base.values import JsonObject, fingerprint
from sayso.records.tables import TableChanged
from sayso.store.change import Change
from sayso.store.schema import marks, resources, table_rows
from sayso.store.statements import writes

_SCOPE = "table parts"
_VALUES_IN_A_PART = 1_000
_ROW_COSTS_VALUES = 5


class Part(msgspec.Struct):
    event: TableChanged
    rows: list[tuple[int | None, JsonObject]]
    """New rows, which have no number yet, or else stored rows as they were."""
    values: JsonObject
    """What to set in stored rows."""


def stored(table_id: int | None = None) -> sa.ColumnElement[bool]:
    """Selects the marks that hold the parts of one table, or of all."""
    ours = marks.c.scope == _SCOPE
    return ours if table_id is None else ours & marks.c.key.startswith(f"{table_id}:")


def lock(table_id: int, connection: sa.Connection) -> bool:
    """Keep other edits out until the commit. Gives whether the table still exists."""
    table = sa.select(resources.c.data).where(resources.c.stamp == table_id)
    return connection.scalar(table.with_for_update()) is not None


def begin(whole: Part, connection: sa.Connection) -> Change:
    if not whole.rows:
        return Change()
    size = max(1, _VALUES_IN_A_PART // (len(whole.rows[0][1]) + _ROW_COSTS_VALUES))
    first, *rest = (
        Part(whole.event, whole.rows[start : start + size], whole.values)
        for start in range(0, len(whole.rows), size)
    )
    later = [
        {"scope": _SCOPE, "key": f"{whole.event.table_id}:{n:09}", "root_id": "", "value": part}
        for n, part in enumerate(rest)
    ]
    if later:  # At once, so that another edit in the same batch finds them.
        writes(connection.dialect.name)["claim"](connection, later)
    return _write(first, connection)


def write_next(table_id: int, connection: sa.Connection) -> Change:
    lock(table_id, connection)
    query = marks.select().where(stored(table_id)).order_by(marks.c.key).limit(1)
    if (mark := connection.execute(query).mappings().first()) is None:
        return Change()
    writes(connection.dialect.name)["release"](connection, [dict(mark)])
    return _write(msgspec.convert(mark["value"], Part), connection)


def _write(part: Part, connection: sa.Connection) -> Change:
    table_id, statements = part.event.table_id, writes(connection.dialect.name)
    before = {id: row for id, row in part.rows if id is not None}
    after = _update(part, before, connection) if before else _insert(part, connection)
    for verb, rows in (("drop_cell", before), ("add_cell", after)):
        cells = [
            {"table_id": table_id, "mark": fingerprint((name, value)), "row_id": id}
            for id, row in rows.items()
            for name, value in row.items()
            if not before or name in part.values
        ]
        if cells:
            statements[verb](connection, sorted(cells, key=itemgetter("mark")))
    change = Change()
    for id, row in after.items():
        what = part.event.what | {"row": id, "before": before.get(id), "after": row}
        change.record(part.event.replace(what=what))
    return change


def _update(
    part: Part, before: dict[int, JsonObject], connection: sa.Connection
) -> dict[int, JsonObject]:
    after = {id: row | part.values for id, row in before.items()}
    update = table_rows.update().where(table_rows.c.id == sa.bindparam("row"))
    connection.execute(update, [{"row": id, "data": row} for id, row in after.items()])
    return after


def _insert(part: Part, connection: sa.Connection) -> dict[int, JsonObject]:
    table_id, rows = part.event.table_id, [row for _, row in part.rows]
    # The table is locked, so its rows after `last` are these. One text is quicker than many rows.
    id, ours = table_rows.c.id, table_rows.c.table_id == table_id
    last = connection.scalar(sa.select(sa.func.max(id)).where(ours)) or 0
    added = [{"table_id": table_id, "data": row} for row in rows]
    writes(connection.dialect.name)["add_row"](connection, added)
    listed = sa.select(sa.func.aggregate_strings(sa.cast(id, sa.Text), ",")).where(ours, id > last)
    ids = connection.execute(listed).scalar_one().split(",")
    return dict(zip(sorted(map(int, ids)), rows, strict=True))
