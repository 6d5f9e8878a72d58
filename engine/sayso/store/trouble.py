"""Finds the runs that went wrong, which their status alone does not tell."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from sayso.store.listings import RunFilter
from sayso.store.schema import marks, runs


@dataclass(frozen=True)
class WentWrong(RunFilter):
    """It failed, or completed with a failed call or with work left undone."""

    def clauses(self) -> list[Any]:
        scopes = [runs.c.id + ":failed", runs.c.id + ":undone"]
        fell_short = (runs.c.status == "completed") & sa.exists().where(marks.c.scope.in_(scopes))
        return [*super().clauses(), (runs.c.status == "failed") | fell_short]
