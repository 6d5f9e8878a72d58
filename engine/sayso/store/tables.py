"""The rows of custom tables."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import sqlalchemy as sa

from sayso.base.errors import NotFound
from sayso.base.values import JsonObject, decode, fingerprint
from sayso.records.tables import TableChanged
from sayso.store import table_parts
from sayso.store.change import Change, Conflict
from sayso.store.database import Database
from sayso.store.schema import marks, table_cells, table_rows


@dataclass(frozen=True)
class Edit:
    """Set `values` in the rows that `where` selects. If there are none, add `new_rows`."""

    table_id: int
    where: JsonObject | None
    values: JsonObject
    new_rows: Callable[[], list[JsonObject]]
    event: TableChanged


class TableStore:
    def __init__(self, database: Database, commit: Callable[[Change], Awaitable[None]]) -> None:
        self._database, self._commit = database, commit
        self._finishing = WeakValueDictionary[int, asyncio.Lock]()

    async def rows(
        self, table_id: int, where: JsonObject, limit: int, before: int | None
    ) -> dict[int, JsonObject]:
        query = _select(table_id, where).order_by(table_rows.c.id.desc()).limit(limit)
        query = query if before is None else query.where(table_rows.c.id < before)
        # In one statement, so that both are true of one moment.
        unfinished = sa.select(sa.null(), sa.null()).where(_is_unfinished(table_id))
        both = sa.select(query.subquery()).union_all(unfinished).order_by(sa.desc("id"))
        while None in (rows := {x["id"]: x["data"] for x in await self._database.rows(both)}):
            await self.finish(table_id)
        return rows

    def edit(self, change: Change, edit: Edit) -> list[JsonObject]:
        """Once the change is committed, the list returned holds the rows as they then are.

        It is a `Conflict` unless the edit before it was finished.
        """
        rows: list[JsonObject] = []
        change.locked_work.append(partial(_edit, edit, rows))
        return rows

    def drop(self, change: Change, table_id: int) -> None:
        change.locked_work.append(partial(_lock_finished, table_id))
        change.drop_table(table_id)

    async def finish(self, table_id: int) -> None:
        """Write what is left of the table's last edit, in a commit for each part."""
        query = sa.select(_is_unfinished(table_id))
        while await self._database.read_briefly(lambda connection: connection.scalar(query)):
            async with self._finishing.setdefault(table_id, asyncio.Lock()):
                change = Change()
                change.locked_work.append(partial(table_parts.write_next, table_id))
                await self._commit(change)

    async def finish_all(self) -> None:
        """For edits whose process ended, so that their audit is whole though nobody reads them."""
        found = await self._database.rows(sa.select(marks.c.key).where(table_parts.stored()))
        for table_id in {int(row["key"].partition(":")[0]) for row in found}:
            await self.finish(table_id)


def _is_unfinished(table_id: int) -> sa.Exists:
    return sa.exists().where(table_parts.stored(table_id))


def _lock_finished(table_id: int, connection: sa.Connection) -> Change:
    if not table_parts.lock(table_id, connection):
        raise NotFound("The table has been deleted.")
    if connection.scalar(sa.select(_is_unfinished(table_id))):
        raise Conflict
    return Change()


def _edit(edit: Edit, result: list[JsonObject], connection: sa.Connection) -> Change:
    _lock_finished(edit.table_id, connection)  # So two upserts cannot both find nothing.
    rows = [] if edit.where is None else _found(edit.table_id, edit.where, connection)
    if rows:
        result[:] = [row | edit.values for _, row in rows]
    else:
        result[:] = edit.new_rows()
        rows = [(None, row) for row in result]
    return table_parts.begin(table_parts.Part(edit.event, rows, edit.values), connection)


def _found(
    table_id: int, where: JsonObject, connection: sa.Connection
) -> list[tuple[int | None, JsonObject]]:
    # As one text, since this thread would wait for the interpreter after each row.
    id, data = (sa.cast(each, sa.Text) for each in _select(table_id, where).subquery().c)
    text = connection.scalar(sa.select(sa.func.aggregate_strings("[" + id + "," + data + "]", ",")))
    return sorted(map(tuple, decode(f"[{text or ''}]")))


def _select(table_id: int, where: JsonObject) -> Any:
    query = sa.select(table_rows.c.id, table_rows.c.data)
    for item in where.items():
        cell = table_cells.alias()
        query = query.join(cell, cell.c.row_id == table_rows.c.id)
        query = query.where(cell.c.table_id == table_id, cell.c.mark == fingerprint(item))
    return query if where else query.where(table_rows.c.table_id == table_id)
