"""`kind: db`: one SQL statement, with bound parameters, in a transaction of its own."""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterable, Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, Self

import aiosqlite
from pydantic import model_validator
from pydantic_core import to_jsonable_python

from sayso.actions.base import Action, Call
from sayso.actions.context import ActionContext
from sayso.base.errors import ActionFailed, NotDone, OutcomeUnknown, Problem
from sayso.base.limits import Limits
from sayso.base.specs import Mistake
from sayso.base.values import Json, JsonObject, as_text, dumps
from sayso.language import lookalikes
from sayso.language.templates import Template, TransportTemplate

# An index that only sayso's own schema has. It gives that database away under any name or path.
_OUR_INDEX = "effects_of_run"
_OURS = "The datasource is sayso's own database, which no action may use."


class DbAction(Action):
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

    def arguments_schema(self) -> JsonObject:
        schema = super().arguments_schema()
        if self.params or self.parameters or "$1" not in self.query:
            return schema
        params = {"type": "array", "items": {}, "description": "The values of $1, $2, …."}
        return schema | {"properties": {"params": params}, "required": ["params"]}

    async def perform(self, call: Call, context: ActionContext) -> Json:
        scheme, _, rest = self.datasource.render({}, call.secrets).partition("://")
        given = call.arguments.get("params", [])
        params = self.params.render(self.scope(call.arguments)) if self.params else given
        params = [as_text(each) if isinstance(each, dict) else each for each in params]
        # Ahead of the runtime's deadline, while it is still certain that nothing was committed.
        seconds = self.seconds(context.limits) * 0.9
        match scheme.partition("+")[0]:
            case "sqlite":
                return await _sqlite(Path(rest[1:]), self.query, params, seconds, context.limits)
            case "postgresql" | "postgres":
                url = f"postgresql://{rest}"
                return await _postgresql(url, self.query, params, seconds, context.limits)
        raise ActionFailed("The datasource must start with postgresql:// or sqlite:///.")


async def _sqlite(
    path: Path, query: str, params: list[Json], seconds: float, limits: Limits
) -> Json:
    deadline = time.monotonic() + seconds
    try:
        async with aiosqlite.connect(f"{_uri(path)}?mode=rw", uri=True, timeout=seconds) as db:
            await db.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
            await db.set_authorizer(_no_other_file)
            if await db.execute_fetchall("SELECT 1 FROM sqlite_master WHERE name=?", [_OUR_INDEX]):
                raise ActionFailed(_OURS)
            cursor = await db.execute(query, {str(n): each for n, each in enumerate(params, 1)})
            names = [column[0] for column in cursor.description or []]
            rows = await _rows(names, cursor, limits)
            await db.commit()
            return rows if names else {"rows_affected": max(cursor.rowcount, 0)}
    except (sqlite3.Error, OverflowError) as error:
        busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        raise (NotDone if busy else ActionFailed)(f"The database said: {error}.") from None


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
        raise ActionFailed("PostgreSQL needs the extra: install sayso[postgres].") from None

    db: Any = None
    failure: type[ActionFailed] = NotDone
    try:
        async with asyncio.timeout(seconds):
            db = await asyncpg.connect(url)
            if await db.fetchval("SELECT 1 FROM pg_class WHERE relname = $1", _OUR_INDEX):
                raise ActionFailed(_OURS)
            await (transaction := db.transaction()).start()
            result = await _run_prepared(await db.prepare(query), params, limits)
        failure = OutcomeUnknown
        await transaction.commit()
    except (OSError, asyncpg.PostgresConnectionError, asyncpg.CannotConnectNowError) as error:
        raise failure(f"The database gave no answer: {str(error) or 'it timed out'}.") from None
    except (asyncpg.PostgresError, asyncpg.InterfaceError, ValueError) as error:
        raise ActionFailed(f"The database said: {error}.") from None
    finally:
        if db:
            db.terminate()
    return result


async def _run_prepared(statement: Any, params: list[Json], limits: Limits) -> Json:
    if names := [column.name for column in statement.get_attributes()]:
        return await _rows(names, statement.cursor(*params), limits)
    await statement.fetch(*params)
    count = statement.get_statusmsg().rpartition(" ")[2]
    return {"rows_affected": int(count) if count.isdecimal() else 0}


async def _rows(
    names: list[str], found: AsyncIterable[Iterable[Any]], limits: Limits
) -> list[JsonObject]:
    rows, size = [], 0
    async for values in found:
        row = dict(zip(names, values, strict=True))
        rows.append(to_jsonable_python(row, bytes_mode="base64", fallback=str))
        size += len(dumps(rows[-1]))
        limits.check("value_bytes", size, "The result has too many bytes")
    return rows
