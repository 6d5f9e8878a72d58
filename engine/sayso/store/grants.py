"""Reads of grants."""

from typing import Any

from sayso.records.grants import Grant
from sayso.store.database import Database
from sayso.store.rows import from_rows
from sayso.store.schema import grants


async def get(database: Database, id: str) -> Grant | None:
    return next(iter(await _where(database, grants.c.id == id)), None)


async def unended(database: Database, scope: str | None = None) -> list[Grant]:
    """The soonest to expire first. One that has just expired may be among them."""
    within = [grants.c.scope == scope] if scope else []
    return await _where(database, grants.c.ended.is_(None), *within)


async def _where(database: Database, *clauses: Any) -> list[Grant]:
    query = grants.select().where(*clauses).order_by(grants.c.until, grants.c.id)
    return from_rows(Grant, await database.rows(query))
