"""The rows of custom tables."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any, TypeAlias

import sqlalchemy as sa

from sayso.base.errors import NotFound
from sayso.base.sharing import pause
from sayso.base.values import Json, JsonObject, fingerprint
from sayso.records.events import TableChanged
from sayso.store.change import Change
from sayso.store.database import Database
from sayso.store.schema import resources, table_cells, table_rows
from sayso.store.statements import writes

_Marks: TypeAlias = Callable[[str, Json], str]


@dataclass(frozen=True)
class Edit:
    """Set `values` in the rows that `where` selects. If there are none, add `new_rows`."""

    table_id: int
    where: JsonObject | None
    values: JsonObject
    new_rows: Callable[[], list[JsonObject]]
    event: TableChanged


class TableStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def rows(
        self, table_id: int, where: JsonObject, limit: int, before: int | None
    ) -> dict[int, JsonObject]:
        query = _select(table_id, where).order_by(table_rows.c.id.desc()).limit(limit)
        query = query if before is None else query.where(table_rows.c.id < before)
        return {row["id"]: row["data"] for row in await self._database.rows(query)}

    def edit(self, change: Change, edit: Edit) -> list[JsonObject]:
        """Once the change is committed, the list returned holds the rows as they then are."""
        rows: list[JsonObject] = []
        mark = lru_cache(maxsize=None, typed=True)(_mark)
        # Worked out now, and not while every other write waits.
        for row in edit.new_rows() if edit.where is None else []:
            pause()
            for item in row.items():
                mark(*item)
        change.locked_work.append(partial(_edit, edit, mark, rows))
        return rows


def _edit(edit: Edit, mark: _Marks, result: list[JsonObject], connection: sa.Connection) -> Change:
    # The table's own row is locked, so that two upserts cannot both find nothing.
    table = sa.select(resources.c.data).where(resources.c.stamp == edit.table_id)
    if connection.scalar(table.with_for_update()) is None:
        raise NotFound("The table has been deleted.")
    before: dict[int, JsonObject] = {}
    if edit.where is not None:
        before = {
            row.id: row.data for row in connection.execute(_select(edit.table_id, edit.where))
        }
    after = _update(edit, before, connection) if before else _insert(edit, connection)
    statements = writes(connection.dialect.name)
    changed = edit.values.keys() if before else None
    for verb, rows in (("drop_cell", before), ("add_cell", after)):
        if cells := _cells(edit.table_id, rows, mark, changed):
            statements[verb](connection, sorted(cells, key=itemgetter("mark")))
    result[:], change = after.values(), Change()
    for id, row in after.items():
        what = edit.event.what | {"row": id, "before": before.get(id), "after": row}
        change.record(edit.event.replace(what=what))
    return change


def _update(
    edit: Edit, before: dict[int, JsonObject], connection: sa.Connection
) -> dict[int, JsonObject]:
    after = {id: row | edit.values for id, row in before.items()}
    update = table_rows.update().where(table_rows.c.id == sa.bindparam("row"))
    connection.execute(update, [{"row": id, "data": row} for id, row in after.items()])
    return after


def _insert(edit: Edit, connection: sa.Connection) -> dict[int, JsonObject]:
    if not (rows := edit.new_rows()):
        return {}
    # The table is locked, so its rows after `last` are these. One text is quicker than many rows.
    id, ours = table_rows.c.id, table_rows.c.table_id == edit.table_id
    last = connection.scalar(sa.select(sa.func.max(id)).where(ours)) or 0
    added = [{"table_id": edit.table_id, "data": row} for row in rows]
    writes(connection.dialect.name)["add_row"](connection, added)
    listed = sa.select(sa.func.aggregate_strings(sa.cast(id, sa.Text), ",")).where(ours, id > last)
    ids = connection.execute(listed).scalar_one().split(",")
    return dict(zip(sorted(map(int, ids)), rows, strict=True))


def _select(table_id: int, where: JsonObject) -> Any:
    query = sa.select(table_rows.c.id, table_rows.c.data)
    for item in where.items():
        cell = table_cells.alias()
        query = query.join(cell, cell.c.row_id == table_rows.c.id)
        query = query.where(cell.c.table_id == table_id, cell.c.mark == fingerprint(item))
    return query if where else query.where(table_rows.c.table_id == table_id)


def _mark(name: str, value: Json) -> str:
    return fingerprint((name, value))


def _cells(
    table_id: int, rows: dict[int, JsonObject], mark: _Marks, only: Container[str] | None
) -> list[dict[str, Any]]:
    return [
        {"table_id": table_id, "mark": mark(name, value), "row_id": id}
        for id, row in rows.items()
        for name, value in row.items()
        if only is None or name in only
    ]
