"""Open questions in groups that have the same approvers, but for those that a question names."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from sayso.base.values import decode
from sayso.records.questions import Question
from sayso.store.database import Database, fetch
from sayso.store.listings import QuestionFilter
from sayso.store.rows import from_rows
from sayso.store.schema import questions

_OPEN = QuestionFilter(None).clauses()
# As stored, so that a value which was read finds its rows again.
_CHAIN, _REQUESTERS, _LOOKED_UP = (
    sa.type_coerce(questions.c[x], sa.Text) for x in ("chain", "requesters", "looked_up")
)
_ALIKE: list[Any] = [_CHAIN, *questions.c["policy", "version", "stage", "level", "lookups_key"]]


@dataclass(frozen=True)
class Group:
    oldest: Question
    _database: Database
    _clauses: list[Any]

    async def where_looked_up(self, fits: Callable[[list[str]], Awaitable[bool]]) -> "Group":
        """Those of its questions whose looked-up people fit. Each list is judged once."""
        query = sa.select(_LOOKED_UP.label("names")).where(*_OPEN, *self._clauses).distinct()
        lists = filter(None, (row["names"] for row in await self._database.rows(query)))
        fitting = [each for each in lists if await fits(decode(each))]
        return replace(self, _clauses=[*self._clauses, _LOOKED_UP.in_(fitting)])

    async def page(
        self,
        wanted: QuestionFilter,
        limit: int,
        skip: int,
        *,
        naming: Sequence[str] = (),
        not_naming: Sequence[str] = (),
    ) -> list[Question]:
        """Oldest first. Its requesters include one of `naming`, and none of `not_naming`."""
        clauses = [*self._clauses, *wanted.clauses(), *(~_names(who) for who in not_naming)]
        clauses += [sa.or_(*map(_names, naming))] if naming else []
        query = questions.select().where(*clauses).order_by(questions.c.asked_at)
        return from_rows(Question, await self._database.rows(query.limit(limit).offset(skip)))


async def groups(database: Database) -> list[Group]:
    def read(connection: sa.Connection) -> list[Group]:
        found = []
        for values in connection.execute(sa.select(*_ALIKE).where(*_OPEN).distinct()).all():
            same = [column == value for column, value in zip(_ALIKE, values, strict=True)]
            oldest = questions.select().where(*_OPEN, *same).order_by(questions.c.asked_at).limit(1)
            rows = fetch(connection, oldest, None)
            found += [Group(each, database, same) for each in from_rows(Question, rows)]
        return found

    return await database.read(read)


def _names(who: str) -> Any:
    return _REQUESTERS.contains(f'"{who}"', autoescape=True)
