"""Reads much of the audit, a page at a time, with each root run's entries together."""

from collections.abc import AsyncIterator, Collection, Sequence
from typing import Any

import sqlalchemy as sa

from sayso.store.database import Database
from sayso.store.schema import audit, runs

_PAGE = 1_000
_COLUMNS = ("root_id", "id", "at", "type", "run_id", "question_id", "policy", "data")


class AuditScan:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def pages(
        self, org: str, types: Collection[str], since: float | None
    ) -> AsyncIterator[list[Sequence[Any]]]:
        """In this order a reader holds one root's entries, however many questions are open."""
        query = (
            sa.select(*(audit.c[name] for name in _COLUMNS))
            .where(audit.c.org == org, audit.c.type.in_(types), audit.c.at >= (since or 0))
            .order_by(audit.c.root_id, audit.c.id)
            .limit(_PAGE)
        )
        root, last = "", 0
        while page := await self._rows(
            query.where(audit.c.root_id >= root, (audit.c.root_id > root) | (audit.c.id > last))
        ):
            yield page
            root, last = page[-1][:2]

    async def version(self, run_id: str) -> str | None:
        """Of the catalog that a run pinned, unless the run was pruned."""
        found = await self._rows(sa.select(runs.c.version).where(runs.c.id == run_id))
        return found[0][0] if found else None

    async def _rows(self, query: sa.Select[Any]) -> list[Sequence[Any]]:
        return await self._database.read(lambda connection: list(connection.execute(query).all()))
