"""`kind: db`: one SQL statement, with bound parameters, in a transaction of its own."""

import asyncio
import re
import sqlite3
import time
from collections.abc import AsyncIterable, Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

import aiosqlite
from pydantic import model_validator

from sayso.actions import db_values
from sayso.actions.base import Call
from sayso.actions.context import ActionContext
from sayso.actions.trial import TriedAction
from sayso.base.errors import ActionFailed, Invalid, LimitPassed, NotDone, OutcomeUnknown, Problem
from sayso.base.limits import Limits
from sayso.base.postgres_url import PostgresUrl, is_postgres
from sayso.base.sizes import Room
from sayso.base.specs import Mistake
from sayso.base.values import Json, JsonObject, dumps
from sayso.language import lookalikes
from sayso.language.templates import Template, TransportTemplate

# An index that only sayso's own schema has. It gives that database away under any name or path.
_OUR_INDEX = "effects_of_run"
_OURS = "The datasource is sayso's own database, which no action may use."
# Quoted text and comments come first, so that a $5 in them is passed over.
_PARAMETER = re.compile(
    r"""\b[Ee]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/
        |\$(?P<tag>(?:[^\W\d]\w*)?)\$.*?\$(?P=tag)\$|(?<!\w)\$(?P<number>\d+)""",
    re.DOTALL | re.VERBOSE,
)
_ROUNDS = re.compile(r"\b(round|trunc|numeric|decimal)\s*\(", re.IGNORECASE)
# The connection broke, the server is full or stopping, or it chose this transaction to undo.
_NO_ANSWER, _UNDONE = ("08", "53300", "57P"), ("40001", "40P01")
_BAD_DATA, _TRIAL_SECONDS = "22", 5


class _Misfit(ActionFailed):
    """A value does not fit where the statement puts it."""


class DbAction(TriedAction):
    kind: Literal["db"]
    datasource: TransportTemplate
    query: str
    params: Template | None = None

    @model_validator(mode="after")
    def _data_must_stay_data(self) -> Self:
        Template(self.query)  # Refuses a secret.
        if not isinstance(self.datasource.source, str):
            raise Mistake("must be a URL or a secret.", "datasource")
        if self.params and not isinstance(self.params.source, list):
            raise Mistake("should be a list, with one value for each of $1, $2, ….", "params")
        return self

    def problems(self) -> Iterator[Problem]:
        if Template(self.query).references or lookalikes.find(self.query, {}):
            message = "cannot hold references or {{placeholders}}. Write $1, $2 and list `params`."
            yield Problem(message, ("query",))
        if self.datasource.references:
            yield Problem("must be a URL or a secret, with no placeholder.", ("datasource",))
        if self.params and (mismatch := self._mismatch(self.params.source)):
            yield Problem(mismatch, ("params",))

    def _mismatch(self, params: Json) -> str | None:
        numbers = (int(each["number"] or 0) for each in _PARAMETER.finditer(self.query))
        wanted = max(numbers, default=0)
        if isinstance(params, list) and len(params) >= wanted:
            return None
        return f"The query uses ${wanted}, so `params` must be a list with a value for each."

    def accept(self, arguments: JsonObject, limits: Limits) -> JsonObject:
        arguments = super().accept(arguments, limits)
        if mismatch := self._mismatch(self._params(arguments)):
            raise Invalid(mismatch)
        return arguments

    def _params(self, arguments: JsonObject) -> Json:
        if self.params:
            return self.params.render(self.scope(arguments))
        return arguments.get("params", [])

    def arguments_schema(self) -> JsonObject:
        schema = super().arguments_schema()
        if self.params or self.parameters or "$1" not in self.query:
            return schema
        params = {"type": "array", "items": {}, "description": "The values of $1, $2, …."}
        return schema | {"properties": {"params": params}, "required": ["params"]}

    async def trial(self, call: Call, context: ActionContext) -> None:
        url, params = self.datasource.render({}, call.secrets).strip(), self._params(call.arguments)
        try:
            if not is_postgres(url):
                _bound_for_sqlite(params)
            elif params:  # Planning it reads each value as its column would.
                planning = f"EXPLAIN (VERBOSE) {self.query}"
                plan = await _postgresql(url, planning, params, _TRIAL_SECONDS, context.limits)
                if not _ROUNDS.search(self.query):
                    db_values.require_unrounded(params, dumps(plan))
        except _Misfit as error:
            raise Invalid(str(error)) from None

    async def perform(self, call: Call, context: ActionContext) -> Json:
        url, params = self.datasource.render({}, call.secrets).strip(), self._params(call.arguments)
        # Ahead of the engine's deadline, while it is still certain that nothing was committed.
        seconds = self.seconds(context.limits) * 0.9
        if is_postgres(url):
            ends = time.monotonic() + seconds
            if call.approved and any(map(db_values.fraction, params)):
                with suppress(ActionFailed):  # Again, since an approver may have edited them.
                    await self.trial(call, context)
            left = ends - time.monotonic()
            return await _postgresql(url, self.query, params, left, context.limits)
        scheme, _, rest = url.partition("://")
        if scheme.lower().partition("+")[0] == "sqlite":
            return await _sqlite(Path(rest[1:]), self.query, params, seconds, context.limits)
        raise ActionFailed("The datasource must start with postgresql:// or sqlite:///.")


async def _sqlite(
    path: Path, query: str, params: list[Json], seconds: float, limits: Limits
) -> Json:
    deadline = time.monotonic() + seconds
    bound = _bound_for_sqlite(params)
    room, too_large = Room("The result"), "A value or a row has too many bytes"

    class Bounded(sqlite3.Connection):
        def cursor(self, *_: Any) -> Any:
            self.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, min(limits.value_bytes, 2**31 - 1))
            cursor = super().cursor()
            # Rows are fetched many at a time, so they are counted as each is made.
            cursor.row_factory = lambda _, row: tuple(map(room.take, row))
            return cursor

    try:
        async with aiosqlite.connect(
            f"{_uri(path)}?mode=rw", uri=True, timeout=seconds, factory=Bounded
        ) as db:
            await db.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
            await db.set_authorizer(_no_other_file)
            if await db.execute_fetchall("SELECT 1 FROM sqlite_master WHERE name=?", [_OUR_INDEX]):
                raise ActionFailed(_OURS)
            cursor = await (await db.cursor()).execute(query, bound)
            names = [column[0] for column in cursor.description or []]
            rows = await _rows(names, [db_values.from_sqlite] * len(names), cursor, limits)
            await db.commit()
            return rows if names else {"rows_affected": max(cursor.rowcount, 0)}
    except (sqlite3.Error, OverflowError) as error:
        if (code := getattr(error, "sqlite_errorcode", None)) == sqlite3.SQLITE_TOOBIG:
            raise LimitPassed(too_large, "value_bytes", limits.value_bytes) from None
        raise (NotDone if code == sqlite3.SQLITE_BUSY else ActionFailed)(
            f"The database said: {error}."
        ) from None


def _bound_for_sqlite(params: list[Json]) -> dict[str, object]:
    return {str(n): _bound(n, each, db_values.to_sqlite) for n, each in enumerate(params, 1)}


def _uri(path: Path) -> str:
    return path.absolute().as_uri()


def _no_other_file(action: int, *_: str | None) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK


async def _postgresql(
    url: str, query: str, params: list[Json], seconds: float, limits: Limits
) -> Json:
    try:
        import asyncpg
    except ImportError:
        raise ActionFailed(
            "PostgreSQL needs an extra. In a clone of sayso, run: pip install '.[postgres]'"
        ) from None

    db: Any = None
    failure: type[ActionFailed] = NotDone
    try:
        async with asyncio.timeout(seconds):
            # One transaction and no named statement, so that any mode of PgBouncer can carry it.
            db = await PostgresUrl.parse(url).connect(statement_cache_size=0)
            await (transaction := db.transaction()).start()
            await db.execute(db_values.TEXT_FORMS)
            if await db.fetchval("SELECT 1 FROM pg_class WHERE relname = $1", _OUR_INDEX):
                raise ActionFailed(_OURS)
            result = await _run(db, query, params, limits)
        failure = OutcomeUnknown
        await transaction.commit()
    except Invalid as error:
        raise ActionFailed(str(error)) from None
    except (OSError, asyncpg.PostgresError, asyncpg.InterfaceError, ValueError) as error:
        state = getattr(error, "sqlstate", None) or ""
        if isinstance(error, OSError) or state.startswith(_NO_ANSWER):
            raise failure(f"The database gave no answer: {str(error) or 'it timed out'}.") from None
        refusal = (
            NotDone if state in _UNDONE else _Misfit if state[:2] == _BAD_DATA else ActionFailed
        )
        raise refusal(f"The database said: {error}.") from None
    finally:
        if db:
            db.terminate()
    return result


async def _run(db: Any, query: str, params: list[Json], limits: Limits) -> Json:
    described = await db.prepare(query, name="")
    takes, columns = described.get_parameters(), described.get_attributes()
    if len(takes) != len(params):
        raise ActionFailed(f"The query takes {len(takes)} `params`, and got {len(params)}.")
    room = Room("The result")  # Rows are fetched many at a time, so each cell is counted.
    for each in {*takes, *(column.type for column in columns)}:
        # What `set_type_codec` calls. That itself refuses arrays, ranges and domains.
        db.get_settings().add_python_codec(
            each.oid, each.name, each.schema, [], "scalar", str, room.take, "text"
        )
    statement = await db.prepare(query, name="")
    bound = [
        _bound(n, value, partial(db_values.to_postgres, kind=each.name))
        for n, (value, each) in enumerate(zip(params, takes, strict=True), 1)
    ]
    if columns:
        readers = [partial(db_values.from_postgres, kind=each.type.name) for each in columns]
        names = [each.name for each in columns]
        return await _rows(names, readers, statement.cursor(*bound), limits)
    await statement.fetch(*bound)
    count = statement.get_statusmsg().rpartition(" ")[2]
    return {"rows_affected": int(count) if count.isdecimal() else 0}


def _bound(number: int, value: Json, convert: Callable[[Json], object]) -> object:
    try:
        return convert(value)
    except ValueError as wanted:
        raise _Misfit(f"The parameter ${number} must be {wanted}.") from None


async def _rows(
    names: list[str],
    readers: Sequence[Callable[[Any], Json]],
    found: AsyncIterable[Iterable[Any]],
    limits: Limits,
) -> list[JsonObject]:
    if twice := [name for name in names if names.count(name) > 1]:
        raise ActionFailed(f"Two columns are named {twice[0]}. Rename one with AS.")
    rows, size = [], 0
    async for values in found:
        cells = zip(names, readers, values, strict=True)
        rows.append({name: read(value) for name, read, value in cells})
        size += len(dumps(rows[-1]))
        limits.check("value_bytes", size, "The result has too many bytes")
    return rows
