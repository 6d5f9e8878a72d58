"""Statements that are compiled once, for the paths that every click and transition takes.

SQLAlchemy would otherwise spend more on each row than the database does.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress
from operator import itemgetter
from typing import Any, TypeAlias

import sqlalchemy as sa
from sqlalchemy.types import TypeEngine

from sayso.base.offload import decode_column
from sayso.base.values import dumps, encode
from sayso.store.schema import JsonText

Row: TypeAlias = dict[str, Any]
Given: TypeAlias = dict[str, sa.ColumnElement[Any]]
_GIVEN = "given_"  # SQLAlchemy keeps the names of columns for itself.
_ROWS_AT_ONCE = 250


class Write:
    """A statement for many rows.

    `build` makes it from the rows' values, by name. `types` says which there are, and `key` which
    of them name the stored row that is changed.
    """

    def __init__(
        self,
        build: Callable[[Given], Any],
        types: Mapping[str, TypeEngine[Any]],
        key: Sequence[str] = (),
    ) -> None:
        self._build, self._types = build, types
        self._key = itemgetter(*key) if key else None
        self._sql = self._sql_for_many = ""
        self._order: list[tuple[Callable[[Row], Any], bool]] = []

    def __call__(self, connection: sa.Connection, rows: list[Row]) -> None:
        if connection.dialect.name == "postgresql":
            sql = self.sql(connection.dialect)
            for arrays in self.arrays(rows):
                connection.exec_driver_sql(sql, tuple(arrays))
        else:
            for sql, parameters in self._for_sqlite(connection.dialect, rows):
                connection.exec_driver_sql(sql, parameters)

    def sql(self, dialect: sa.Dialect) -> str:
        if not self._sql:
            self._compile(dialect, as_arrays=dialect.name == "postgresql")
        return self._sql

    def arrays(self, rows: list[Row]) -> list[list[list[Any]]]:
        """Each execution's columns. Most of PostgreSQL's cost is in starting one."""
        return [self.columns(part) for part in self._without_repeats(rows)]

    def _for_sqlite(
        self, dialect: sa.Dialect, rows: list[Row]
    ) -> Iterator[tuple[str, list[tuple[Any, ...]]]]:
        """Statements, each with the parameters of its executions."""
        sql, values = self.sql(dialect), list(zip(*self.columns(rows), strict=True))
        # After each execution a thread waits for the interpreter, which a busy loop holds.
        whole = len(values) // _ROWS_AT_ONCE * _ROWS_AT_ONCE if self._sql_for_many else 0
        for start in range(0, whole, _ROWS_AT_ONCE):
            many = chain.from_iterable(values[start : start + _ROWS_AT_ONCE])
            yield self._sql_for_many, [tuple(many)]
        if rest := values[whole:]:
            yield sql, rest

    def _compile(self, dialect: sa.Dialect, *, as_arrays: bool) -> None:
        given: Given = {
            name: sa.bindparam(_GIVEN + name, type_=sa.ARRAY(type) if as_arrays else type)
            for name, type in self._types.items()
        }
        if as_arrays:
            rows = sa.func.unnest(*given.values()).table_valued(*given).render_derived("given")
            given = dict(rows.c.items())
        compiled = self._build(given).compile(dialect=dialect, column_keys=[])
        names = [each.removeprefix(_GIVEN) for each in compiled.positiontup]
        self._order = [
            (itemgetter(name), isinstance(self._types[name], JsonText)) for name in names
        ]
        self._sql = str(compiled)
        row = f"({', '.join('?' * len(names))})"
        if f"VALUES {row}" in self._sql:
            self._sql_for_many = self._sql.replace(row, ", ".join([row] * _ROWS_AT_ONCE))

    def columns(self, rows: list[Row]) -> list[list[Any]]:
        """The values of each parameter of `sql`, which must be called first."""
        return [
            [None if value is None else encode(value).decode() for value in map(read, rows)]
            if is_json
            else list(map(read, rows))
            for read, is_json in self._order
        ]

    def json_size(self, columns: list[list[Any]]) -> int:
        """In characters. No other column is ever large."""
        texts = compress(columns, (is_json for _, is_json in self._order))
        return sum(map(len, filter(None, chain.from_iterable(texts))))

    def _without_repeats(self, rows: list[Row]) -> Iterable[list[Row]]:
        """One execution changes a stored row only once, so a second change waits for the next."""
        if self._key is None or len(set(map(self._key, rows))) == len(rows):
            return [rows]
        parts, seen = defaultdict(list), dict[object, int]()
        for row in rows:
            key = self._key(row)
            seen[key] = number = seen.get(key, 0) + 1
            parts[number].append(row)
        return parts.values()


def with_text(column: sa.Column[Any]) -> sa.Select[Any]:
    """Selects a JSON column's whole table, and leaves that column as its stored text."""
    text = sa.type_coerce(column, sa.Text).label(column.name)
    return sa.select(*(text if each is column else each for each in column.table.c))


class ByKey:
    """A query for the rows whose `column` has any of some texts.

    JSON is left as text until `decode`, which keeps much of it off the event loop.
    """

    def __init__(self, query: sa.Select[Any], column: sa.Column[str]) -> None:
        self._query, self._column = query, column
        self._names = [str(each.name) for each in query.selected_columns]
        self._json = [x.name for x in query.selected_columns if isinstance(x.type, JsonText)]
        self._compiled: dict[str, str] = {}

    def __call__(self, connection: sa.Connection, keys: list[str]) -> list[Row]:
        given = keys if connection.dialect.name == "postgresql" else dumps(keys)
        return self.rows(connection.exec_driver_sql(self.sql(connection.dialect), (given,)).all())

    def sql(self, dialect: sa.Dialect) -> str:
        """All keys travel as one parameter, so that the text is the same for any number of them."""
        if dialect.name not in self._compiled:
            as_array = dialect.name == "postgresql"
            among = "= ANY(:keys)" if as_array else "IN (SELECT value FROM json_each(:keys))"
            query = self._query.where(sa.text(f"{self._column} {among}"))
            self._compiled[dialect.name] = str(query.compile(dialect=dialect))
        return self._compiled[dialect.name]

    def rows(self, found: Iterable[Sequence[Any]]) -> list[Row]:
        return [dict(zip(self._names, each, strict=True)) for each in found]

    async def decode(self, rows: list[Row]) -> list[Row]:
        for name in self._json:
            await decode_column(rows, name)
        return rows
