"""Finds the work that is due or under way. Sweeps ask for most of it every second."""

import sqlalchemy as sa

from sayso.base.values import decode_only
from sayso.records.runs import QUEUED, Claim, Effect
from sayso.store.database import Database
from sayso.store.prepared import with_text
from sayso.store.rows import from_rows
from sayso.store.schema import effects, inbox, questions, runs

_AT_ONCE = 1_000
_PARKED = sa.select(runs.c.id).where(runs.c.parked.is_not(None))
_QUEUED = sa.select(effects.c.run_id).where(
    effects.c.due == QUEUED, effects.c.run_id.not_in(_PARKED)
)


class Unfinished:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def started_effects(self) -> list[Effect]:
        query = effects.select().where(sa.text("status = 'started'"))
        return from_rows(Effect, await self._database.rows(query))

    async def unreported_claims(self) -> list[Claim]:
        """Of the effects that are started, and of which no attempt's result waits in an inbox."""
        its_result = inbox.c.key.startswith(effects.c.id + ":")
        reported = sa.exists().where(inbox.c.run_id == effects.c.run_id, its_result)
        query = with_text(effects.c.details).where(sa.text("status = 'started'"), ~reported)
        rows = await self._database.rows(query)
        # This is asked every second, and a call's arguments may be megabytes.
        for row in rows:
            row["details"] = decode_only(row["details"], Claim.__struct_fields__)
        return from_rows(Claim, rows)

    async def runnable(self, now: float) -> list[str]:
        """Runs with an event in their inbox or an effect that is due. Parked ones are left out."""
        cancel = inbox.c.key == "cancel"
        waiting = sa.select(inbox.c.run_id).where(cancel | inbox.c.run_id.not_in(_PARKED))
        due = sa.select(effects.c.run_id).where(
            effects.c.due > QUEUED, effects.c.due <= now, effects.c.run_id.not_in(_PARKED)
        )
        rows = await self._database.rows(waiting.union(due).limit(_AT_ONCE))
        return [row["run_id"] for row in rows]

    async def queued_runs(self) -> set[str]:
        """Those with a call that waits for its turn. So many may that they have their own query."""
        return {row["run_id"] for row in await self._database.rows(_QUEUED)}

    async def due_questions(self, now: float) -> list[str]:
        query = sa.select(questions.c.id).where(questions.c.due <= now).order_by(questions.c.due)
        return [row["id"] for row in await self._database.rows(query.limit(_AT_ONCE))]
