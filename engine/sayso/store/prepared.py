"""Statements that are compiled once, for the paths that every click and transition takes.

SQLAlchemy would otherwise spend more on each row than the database does.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import sqlalchemy as sa

from sayso.base.values import decode, encode
from sayso.store.schema import JsonText

Row: TypeAlias = dict[str, Any]


class Write:
    """A statement for many rows. `columns` names those that an INSERT or an UPDATE sets."""

    def __init__(self, statement: Any, columns: Sequence[str] | None = None) -> None:
        self._statement, self._columns = statement, columns
        self._compiled: dict[str, tuple[str, list[tuple[str, bool]]]] = {}

    def __call__(self, connection: sa.Connection, rows: list[Row]) -> None:
        dialect = connection.dialect
        if dialect.name not in self._compiled:
            compiled = self._statement.compile(dialect=dialect, column_keys=self._columns)
            given = [
                (x, isinstance(compiled.binds[x].type, JsonText)) for x in compiled.positiontup
            ]
            self._compiled[dialect.name] = str(compiled), given
        sql, given = self._compiled[dialect.name]
        columns = [
            [None if (value := row[name]) is None else encode(value).decode() for row in rows]
            if is_json
            else [row[name] for row in rows]
            for name, is_json in given
        ]
        connection.exec_driver_sql(sql, list(zip(*columns, strict=True)))


class ByKey:
    """A query for the rows whose `column` has any of some texts."""

    def __init__(self, query: sa.Select[Any], column: sa.Column[str]) -> None:
        self._query, self._column = query, column
        self._names = [str(each.name) for each in query.selected_columns]
        self._json = [x.name for x in query.selected_columns if isinstance(x.type, JsonText)]
        self._compiled: dict[str, str] = {}

    def __call__(self, connection: sa.Connection, keys: list[str]) -> list[Row]:
        dialect = connection.dialect
        # All keys travel as one parameter, so that the text is the same for any number of them.
        as_array = dialect.name == "postgresql"
        if dialect.name not in self._compiled:
            among = "= ANY(:keys)" if as_array else "IN (SELECT value FROM json_each(:keys))"
            query = self._query.where(sa.text(f"{self._column} {among}"))
            self._compiled[dialect.name] = str(query.compile(dialect=dialect))
        given = (keys if as_array else encode(keys).decode(),)
        found = connection.exec_driver_sql(self._compiled[dialect.name], given).all()
        rows = [dict(zip(self._names, each, strict=True)) for each in found]
        for name in self._json:
            for row in rows:
                if row[name] is not None:
                    row[name] = decode(row[name])
        return rows
