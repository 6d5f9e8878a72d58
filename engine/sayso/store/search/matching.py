"""Reads the index: the newest runs that have some terms."""

from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from sayso.records.runs import Run
from sayso.store.database import Database
from sayso.store.listings import MOST_COUNTED, Listings, RunFilter
from sayso.store.rows import from_rows
from sayso.store.schema import runs, search
from sayso.store.search import terms
from sayso.store.search.indexing import IDS_A_SECOND

_FTS = sa.table("search_fts", sa.column("rowid"), sa.column("search_fts"))
_RECENT = 5_000


@dataclass(frozen=True)
class Viewer:
    """Someone who finds what they requested, and what is no dialog in these channels."""

    who: str
    channels: list[str]

    def clause(self) -> Any:
        here = runs.c.channel.in_(self.channels) & runs.c.partner.is_(None)
        return (runs.c.requester == self.who) | here

    def finds(self, run: Run) -> bool:
        return run.requester == self.who or (run.channel in self.channels and not run.private)


async def matching(
    database: Database,
    sought: list[str],
    wanted: RunFilter,
    viewer: Viewer | None,
    limit: int,
    after: str | None,
) -> list[Run]:
    """The filter's terms only make it quick. Its clauses decide, as in any list."""
    expression, ids = _expression(sought, wanted, viewer, database.shared), search.c.id
    clauses = [*wanted.clauses(), *([viewer.clause()] if viewer else [])]

    def within(id: Any) -> list[Any]:
        last = search.alias()
        before = sa.select(last.c.id).where(last.c.root_id == after).scalar_subquery()
        found = [id < before] if after else []
        if wanted.since is not None:
            found.append(id >= int(wanted.since) * IDS_A_SECOND)
        if wanted.until is not None:
            found.append(id < int(wanted.until + 1) * IDS_A_SECOND)
        return found

    async def newest(query: sa.Select[Any], id: Any) -> list[Run]:
        query = query.where(*clauses).order_by(id.desc()).limit(limit)
        return from_rows(Run, await database.rows(query))

    if not expression:
        query = runs.select().join(search, runs.c.id == search.c.root_id)
        return await newest(query.where(*within(ids)), ids)
    if not database.shared:
        query = runs.select().select_from(
            _FTS.join(search, ids == _FTS.c.rowid).join(runs, runs.c.id == search.c.root_id)
        )
        query = query.where(_FTS.c.search_fts.match(expression), *within(_FTS.c.rowid))
        return await newest(query, _FTS.c.rowid)

    # A GIN index has no order, and the planner cannot tell a rare term from one that no run has.
    # So common terms are found by reading the latest entries, and the others through the index.
    def has(column: Any) -> Any:
        return column.op("@@")(sa.text("CAST(:terms AS tsquery)").bindparams(terms=expression))

    recent = search.select().where(*within(ids)).order_by(ids.desc()).limit(_RECENT).subquery()
    query = runs.select().join(recent, runs.c.id == recent.c.root_id).where(has(recent.c.terms))
    if len(found := await newest(query, recent.c.id)) == limit:
        return found
    every = sa.select(ids, search.c.root_id).where(has(search.c.terms), *within(ids + 0))
    ordered = every.order_by((ids + 0).desc()).offset(0).subquery()
    return await newest(runs.select().join(ordered, runs.c.id == ordered.c.root_id), ordered.c.id)


async def parked(
    database: Database, wanted: RunFilter, viewer: Viewer | None, limit: int, after: str | None
) -> list[Run]:
    """All are read, and then narrowed, or the database would go through an org's runs."""
    found = await Listings(database).runs(replace(wanted, org=None), MOST_COUNTED, after)
    found = [each for each in found if wanted.org in (None, each.org)]
    return [each for each in found if viewer is None or viewer.finds(each)][:limit]


def facts(wanted: RunFilter) -> list[str]:
    """The terms that all runs of a filter have."""
    known = {"name": wanted.named, "status": wanted.status, "requester": wanted.requester}
    known |= {"ended": "no" if False in (wanted.finished, wanted.ended) else None}
    return [terms.fact(name, value) for name, value in known.items() if value]


def _expression(sought: list[str], wanted: RunFilter, viewer: Viewer | None, postgres: bool) -> str:
    quote, all_of, any_of = ("'", " & ", " | ") if postgres else ('"', " AND ", " OR ")

    def either(*these: str) -> str:
        return "(" + any_of.join(f"{quote}{each}{quote}" for each in these) + ")"

    required = [either(each) for each in facts(wanted)]
    anywhere = [either(each, terms.private(each)) for each in sought]
    if viewer is None:
        return all_of.join([*required, *anywhere])
    ways = [[either(terms.fact("requester", viewer.who)), *anywhere]]
    if viewer.channels:
        here = either(*(terms.fact("channel", each) for each in viewer.channels))
        ways.append([here, *map(either, sought)])
    return all_of.join([*required, "(" + any_of.join(f"({all_of.join(x)})" for x in ways) + ")"])
