"""Reads what belongs to one stretch of a run's time, however long the run is."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from sayso.records.notices import AuditEntry
from sayso.records.questions import Question
from sayso.records.runs import Run
from sayso.records.usage import ModelCall
from sayso.store.database import Database
from sayso.store.prepared import Row
from sayso.store.rows import from_rows
from sayso.store.schema import audit, model_calls, questions, runs

MOST_ROWS = 300


@dataclass(frozen=True)
class Stretch:
    """Each list is oldest first, and stops at `MOST_ROWS`."""

    database: Database
    run: Run
    since: float | None
    until: float | None

    async def children(self) -> list[Run]:
        own = runs.c.parent_id == self.run.id
        return from_rows(Run, await self._rows(runs, runs.c.created_at, own))

    async def questions(self) -> list[Question]:
        own = questions.c.run_id == self.run.id
        return from_rows(Question, await self._rows(questions, questions.c.asked_at, own))

    async def audit(self, types: Collection[str]) -> list[AuditEntry]:
        own = (audit.c.run_id == self.run.id) & audit.c.type.in_(types)
        return from_rows(AuditEntry, await self._rows(audit, audit.c.at, own))

    async def model_calls(self) -> list[ModelCall]:
        own = model_calls.c.run_id == self.run.id
        return from_rows(ModelCall, await self._rows(model_calls, model_calls.c.at, own))

    async def _rows(self, table: sa.Table, moment: sa.Column[float], own: Any) -> list[Row]:
        query = table.select().where(table.c.root_id == self.run.root_id, own)
        query = query if self.since is None else query.where(moment >= self.since)
        query = query if self.until is None else query.where(moment < self.until)
        return await self.database.rows(query.order_by(moment, table.c.id).limit(MOST_ROWS))
