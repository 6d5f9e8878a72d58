"""Open questions in groups that have the same approvers, but for those that a question names."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from sayso.records.questions import Question
from sayso.store.database import Database, fetch
from sayso.store.listings import QuestionFilter
from sayso.store.rows import from_rows
from sayso.store.schema import questions

_OPEN = QuestionFilter(None).clauses()
# As stored, so that a value which was read finds its rows again.
_CHAIN, _REQUESTERS = (sa.type_coerce(questions.c[x], sa.Text) for x in ("chain", "requesters"))
_ALIKE: list[Any] = [questions.c.policy, questions.c.version, _CHAIN, questions.c.stage]


@dataclass(frozen=True)
class Group:
    oldest: Question
    _database: Database
    _clauses: list[Any]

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
