"""Reads the notices that are waiting to be delivered."""

from typing import Literal, NamedTuple, TypeAlias

import sqlalchemy as sa

from sayso.records.notices import Notice
from sayso.store.database import Database, fetch
from sayso.store.rows import from_rows
from sayso.store.schema import notices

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


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def lanes(self, audience: Audience, now: float) -> list[Lane]:
        rows = await self._database.read(lambda it: fetch(it, _LANES[audience], {"now": now}))
        return [Lane(row["address"], bool(row["unsent"])) for row in rows]

    async def next(self, lane: Lane, now: float) -> Notice | None:
        """The oldest, except that what asks for or shows a decision goes before the rest."""
        first = ("card", "status") if lane.unsent else ("card",)
        query = (
            notices.select()
            .where(notices.c.address == lane.address, notices.c.due <= now)
            .where(_UNSENT if lane.unsent else ~_UNSENT)
            .order_by(notices.c.type.not_in(first), notices.c.id)
        )
        return next(iter(from_rows(Notice, await self._database.rows(query.limit(1)))), None)

    async def about(self, *subjects: str) -> list[Notice]:
        query = notices.select().where(notices.c.subject.in_(subjects)).order_by(notices.c.id)
        return from_rows(Notice, await self._database.rows(query))

    async def backlog(self, now: float) -> int:
        query = sa.select(sa.func.count().label("count")).where(notices.c.due <= now)
        return int((await self._database.rows(query))[0]["count"])
