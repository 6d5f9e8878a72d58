"""Finds the runs that went wrong, which their status alone does not tell."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from sayso.store.database import Database
from sayso.store.listings import RunFilter
from sayso.store.schema import marks, questions, runs

_FAILED, _UNDONE = ":failed", ":undone"


@dataclass(frozen=True)
class WentWrong(RunFilter):
    """It failed, or completed with a failed call or with work left undone."""

    def clauses(self) -> list[Any]:
        scopes = [runs.c.id + _FAILED, runs.c.id + _UNDONE]
        fell_short = (runs.c.status == "completed") & sa.exists().where(marks.c.scope.in_(scopes))
        return [*super().clauses(), (runs.c.status == "failed") | fell_short]


async def left_undone(database: Database, roots: Collection[str]) -> set[str]:
    """Those of them with a question that expired, a call that failed or other work left undone."""
    scopes = [root + end for root in roots for end in (_FAILED, _UNDONE)]
    marked = await database.rows(marks.select().where(marks.c.scope.in_(scopes)))
    expired = sa.select(questions.c.root_id).where(
        questions.c.root_id.in_(roots), questions.c.status == "expired"
    )
    return {row["root_id"] for row in await database.rows(expired)} | {
        row["root_id"]
        for row in marked
        if row["scope"].endswith(_FAILED) or any(row["value"]["undone"].values())
    }
