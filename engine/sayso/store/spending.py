"""Sums of the recorded model calls."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from sayso.records.runs import Run
from sayso.records.spending import Spending
from sayso.records.usage import UsageBy
from sayso.store.database import Database
from sayso.store.schema import model_calls, runs

_DAY = 86_400
_CALLS = model_calls.c
_SUMS = (
    sa.func.count().label("calls"),
    # PostgreSQL would make these sums decimals.
    sa.cast(sa.func.sum(_CALLS.input_tokens), sa.BigInteger).label("input_tokens"),
    sa.cast(sa.func.sum(_CALLS.output_tokens), sa.BigInteger).label("output_tokens"),
    sa.func.sum(_CALLS.seconds).label("seconds"),
    sa.func.coalesce(sa.func.sum(_CALLS.cost), 0).label("known_cost"),
    (sa.func.count() - sa.func.count(_CALLS.cost)).label("unpriced_calls"),
)


async def of_run(database: Database, run: Run) -> list[Spending]:
    """For each model that a run, or a run under it, has called."""
    query = sa.select(_CALLS.model.label("of"), *_SUMS).where(_CALLS.root_id == run.root_id)
    if run.parent_id:
        tree = sa.select(runs.c.id).where(runs.c.id == run.id).cte(recursive=True)
        below = sa.select(runs.c.id).where(
            runs.c.root_id == run.root_id, runs.c.parent_id == tree.c.id
        )
        query = query.where(_CALLS.run_id.in_(sa.select(tree.union_all(below).c.id)))
    rows = await database.rows(query.group_by(_CALLS.model).order_by(_CALLS.model))
    return [Spending(**row) for row in rows]


async def grouped(
    database: Database, org: str, by: UsageBy, since: float | None, until: float | None
) -> list[Spending]:
    """Days in their order, and anything else with the dearest first."""
    key: Any = _CALLS[by] if by != "day" else sa.func.floor(_CALLS.at / _DAY)
    named = [sa.func.max(_CALLS.requester_name).label("name")] if by == "requester" else []
    query = sa.select(of := key.label("of"), *named, *_SUMS).group_by(of)
    query = query.where(_CALLS.org == org, _CALLS.at >= (since or 0))
    rows = await database.rows(query if until is None else query.where(_CALLS.at < until))
    if by == "day":
        days = (Spending(**row).replace(of=_date(row["of"])) for row in rows)
        return sorted(days, key=lambda each: each.of or "")
    found = (Spending(**row) for row in rows)
    return sorted(found, key=lambda x: (-x.known_cost, -x.input_tokens, x.of or ""))


async def daily(
    database: Database, org: str, since: float | None, until: float | None
) -> dict[tuple[str, str], Spending]:
    """For each workflow and day."""
    day = sa.func.floor(_CALLS.at / _DAY).label("day")
    query = sa.select(_CALLS.workflow.label("of"), day, *_SUMS).group_by(_CALLS.workflow, day)
    query = query.where(_CALLS.org == org, _CALLS.at >= (since or 0))
    rows = await database.rows(query if until is None else query.where(_CALLS.at < until))
    return {(row["of"], _date(row.pop("day"))): Spending(**row) for row in rows}


def _date(day: float) -> str:
    return datetime.fromtimestamp(day * _DAY, UTC).date().isoformat()
