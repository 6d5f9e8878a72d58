"""Custom tables."""

from typing import Any

from pydantic import AliasChoices, Field

from sayso.base.specs import Spec, parse
from sayso.base.values import JsonObject
from sayso.interface import Session
from sayso.records.tables import Operation, Table
from sayso.records.views import View
from sayso_bot.api.pages import Deleted, NumberedPaging, Page
from sayso_bot.api.routes.audit import Audit
from sayso_bot.api.routing import Routes, flat_or_under_data

route = Routes("Tables")


class Bulk(Spec):
    rows: list[JsonObject] = Field(validation_alias=AliasChoices("rows", "data"), max_length=10_000)


class Update(Spec):
    keys: list[str]
    values: list[Any]
    fields: JsonObject


class Changed(View):
    count: int
    rows: list[JsonObject]


class Rows(Page):
    rows: list[JsonObject]


@route("POST /custom-tables", status=201)
async def create_table(me: Session, body: Table) -> Table:
    """Create a table."""
    await me.tables.create(body)
    return body


@route("GET /custom-tables/{name}", "read")
async def get_table(me: Session, name: str) -> Table:
    """Read a table's fields."""
    return me.tables.get(name)


@route("DELETE /custom-tables/{name}")
async def delete_table(me: Session, name: str) -> Deleted:
    """Delete a table with its rows."""
    await me.tables.delete(name)
    return Deleted(id=name)


@route("POST /custom-tables/{name}/insert", status=201)
async def insert_row(me: Session, name: str, body: JsonObject) -> Changed:
    """Add a row. Its fields stand at the top, or under `data`."""
    return await insert_rows(me, name, Bulk(rows=[flat_or_under_data(body)]))


@route("POST /custom-tables/{name}/bulk-insert", status=201)
async def insert_rows(me: Session, name: str, body: Bulk) -> Changed:
    """Add rows, all or none."""
    rows = await me.tables.insert(name, body.rows)
    return Changed(count=len(rows), rows=rows)


@route("PUT /custom-tables/{name}/update")
async def update_rows(me: Session, name: str, body: Update) -> Changed:
    """Set `fields` in the rows whose `keys` have these `values`."""
    asked = parse(Operation, body.model_dump() | {"table": name, "operation": "update"})
    return Changed(**await me.tables.perform(asked))


@route("GET /custom-tables/{name}/rows", "read")
async def list_rows(me: Session, name: str, query: NumberedPaging) -> Rows:
    """List rows."""
    rows = await me.tables.rows(name, query.limit, query.number or None)
    return Rows(rows=list(rows.values()), next_cursor=query.next(list(rows), str))


@route("GET /custom-tables/{name}/audit", "read")
async def list_changes(me: Session, name: str, query: NumberedPaging) -> Audit:
    """List every change of a row, oldest first."""
    found = await me.tables.audit(name, query.limit, query.number)
    cursor = query.next(found, lambda entry: entry.id)
    return Audit(entries=found, next_cursor=cursor)
