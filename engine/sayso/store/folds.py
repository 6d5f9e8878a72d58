"""Reads what folding needs: the notices that could fold, and the questions of a fold."""

import sqlalchemy as sa

from sayso.records.notices import Notice
from sayso.records.questions import Question
from sayso.store.database import Database
from sayso.store.rows import from_rows
from sayso.store.schema import marks, notices, questions

MOST_AT_ONCE = 500
REPLACED = "folds replaced"
"""The scope of the marks of folds whose questions have moved to a later one."""


async def waiting(database: Database, address: str, now: float) -> list[Notice]:
    """The cards and reminders that are yet to be posted there, oldest first."""
    query = notices.select().where(
        notices.c.address == address,
        notices.c.due <= now,
        notices.c.receipt.is_(None),
        notices.c.type.in_(["card", "nudge"]),
    )
    return from_rows(Notice, await database.rows(query.order_by(notices.c.id).limit(MOST_AT_ONCE)))


async def changed(database: Database, address: str, now: float) -> list[Notice]:
    """The folded notices there whose questions have changed."""
    query = notices.select().where(
        notices.c.address == address,
        notices.c.due <= now,
        sa.cast(notices.c.receipt, sa.Text).contains('"fold":'),
    )
    return from_rows(Notice, await database.rows(query.limit(MOST_AT_ONCE)))


async def asked_at(database: Database, address: str, root_id: str) -> list[Question]:
    """A run's latest questions that have a card at an address, posted or not."""
    has_card = sa.exists().where(notices.c.subject == questions.c.id, notices.c.address == address)
    query = questions.select().where(questions.c.root_id == root_id, has_card)
    query = query.order_by(questions.c.asked_at.desc()).limit(MOST_AT_ONCE)
    return from_rows(Question, await database.rows(query))


async def by_id(database: Database, ids: list[str]) -> dict[str, Question]:
    rows = await database.rows(questions.select().where(questions.c.id.in_(ids)))
    return {each.id: each for each in from_rows(Question, rows)}


async def members(database: Database, fold_id: str) -> list[Question]:
    """In the order in which they were asked."""
    ids = sa.select(marks.c.key).where(marks.c.scope == fold_id)
    found = from_rows(
        Question, await database.rows(questions.select().where(questions.c.id.in_(ids)))
    )
    return sorted(found, key=lambda each: (each.asked_at, len(each.effect_id), each.effect_id))
