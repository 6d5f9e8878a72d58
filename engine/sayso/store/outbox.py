"""Reads the notices that are waiting to be delivered."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import sqlalchemy as sa

from sayso.records.notices import Notice
from sayso.store.database import Database, fetch
from sayso.store.rows import from_rows
from sayso.store.schema import notices, questions

Audience: TypeAlias = Literal["people", "programs"]

_UNSENT = notices.c.receipt.is_(None)
_DUE = sa.select(notices.c.address, _UNSENT.label("unsent")).where(
    notices.c.due <= sa.bindparam("now")
)
_LANES: dict[Audience, sa.Executable] = {
    "people": _DUE.where(notices.c.type != "event").distinct(),
    # Only their stretches of the index, since the cards of an engine without Slack pile up.
    "programs": sa.union(
        *(
            _DUE.where(notices.c.type == "event", notices.c.address.between(*stretch))
            for stretch in (("callback", "callbacl"), ("webhook", "webhool"))
        )
    ),
}


def audience_of(notice: Notice) -> Audience:
    return "programs" if notice.type == "event" else "people"


class Lane(NamedTuple):
    """Notices that go out one after another. Updates never wait behind new messages."""

    address: str
    unsent: bool


def _order(lane: Lane, served: Sequence[str]) -> list[Any]:
    """By priority, then run by run in turn, then the oldest first."""
    places = {root_id: place for place, root_id in enumerate(served)}
    turn = [sa.case(places, value=notices.c.root_id, else_=-1)] if places else []
    if lane.unsent:
        # A card may stand for its run's status, and a status heads the thread of the rest.
        by_type = sa.case({"card": 0, "status": 1}, value=notices.c.type, else_=2)
        return [notices.c.priority.desc(), *turn, by_type, notices.c.id]
    # What people have decided, and what came of it, goes before cards that only grew older.
    decided = sa.exists().where(
        questions.c.id == notices.c.subject, questions.c.status == "settled"
    )
    news = sa.case((decided, 0), (notices.c.type == "status", 1), else_=2)
    return [news, notices.c.priority.desc(), *turn, notices.c.id]


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def lanes(self, audience: Audience, now: float) -> list[Lane]:
        rows = await self._database.read(lambda it: fetch(it, _LANES[audience], {"now": now}))
        return [Lane(row["address"], bool(row["unsent"])) for row in rows]

    async def next(self, lane: Lane, now: float, served: Sequence[str] = ()) -> Notice | None:
        """`served` are the runs that have just had a turn, the latest last."""
        query = (
            notices.select()
            .where(notices.c.address == lane.address, notices.c.due <= now)
            .where(_UNSENT if lane.unsent else ~_UNSENT)
            .order_by(*_order(lane, served))
        )
        return next(iter(from_rows(Notice, await self._database.rows(query.limit(1)))), None)

    async def about(self, *subjects: str) -> list[Notice]:
        query = notices.select().where(notices.c.subject.in_(subjects)).order_by(notices.c.id)
        return from_rows(Notice, await self._database.rows(query))

    async def only_card(self, root_id: str) -> Notice | None:
        """The first card of a run that has asked exactly one question."""
        asked = sa.select(questions.c.id).where(questions.c.root_id == root_id).limit(2)
        ids = [row["id"] for row in await self._database.rows(asked)]
        return next(iter(await self.about(*ids)), None) if len(ids) == 1 else None

    async def backlog(self, now: float) -> int:
        query = sa.select(sa.func.count().label("count")).where(notices.c.due <= now)
        return int((await self._database.rows(query))[0]["count"])
