"""Removes runs that ended long ago. The audit keeps what people were asked and what they said."""

from functools import partial
from typing import Any

import sqlalchemy as sa

from sayso.base.progress import Progress
from sayso.store.database import Database
from sayso.store.schema import effects, inbox, journal, marks, notices, questions, runs, search

_AT_ONCE = 200


async def prune(
    database: Database, before: float, progress: Progress, *, dry_run: bool = False
) -> int:
    """Returns how many runs went, not counting their children.

    A run stays whole while any child is unfinished, or a notice that fell due after
    `before` is undelivered. Nothing is going to send an older one.
    """
    child = runs.alias()
    unfinished = sa.exists().where(
        child.c.root_id == runs.c.id, child.c.parent_id.is_not(None), child.c.ended_at.is_(None)
    )
    undelivered = sa.select(notices.c.root_id).where(notices.c.due >= before)
    old = sa.select(runs.c.id).where(
        runs.c.parent_id.is_(None),
        runs.c.ended_at < before,
        ~unfinished,
        runs.c.id.not_in(undelivered),
    )
    ids = [row["id"] for row in await database.rows(old)]
    if ids and not dry_run:
        # These two have no index on the run, so each is swept once.
        for table in (marks, notices):
            await database.write(partial(_execute, table.delete().where(table.c.root_id.in_(old))))
        for start in range(0, len(ids), _AT_ONCE):
            await database.write(partial(_delete_runs, some := ids[start : start + _AT_ONCE]))
            progress(len(some))
        await database.tidy()
    return len(ids)


def _execute(statement: Any, connection: sa.Connection) -> None:
    connection.execute(statement)


def _delete_runs(roots: list[str], connection: sa.Connection) -> None:
    children = runs.c.root_id.in_(roots) & runs.c.parent_id.is_not(None)
    for these in (children, runs.c.id.in_(roots)):
        for table in (journal, effects, inbox):
            owners = sa.select(runs.c.id).where(these)
            connection.execute(table.delete().where(table.c.run_id.in_(owners)))
        connection.execute(runs.delete().where(these))
    for table in (questions, search):
        connection.execute(table.delete().where(table.c.root_id.in_(roots)))
