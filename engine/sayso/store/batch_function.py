"""Has PostgreSQL check and write a whole batch in one round trip, while Python works on the next.

The function holds the writer's own statements, in their order. It is temporary, so it belongs to
one connection and one release, and no migration has to keep it current.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import asyncpg
import sqlalchemy as sa

from sayso.base.values import encode
from sayso.store.database import Expected
from sayso.store.prepared import Row
from sayso.store.statements import writes
from sayso.store.writer import GUARDED

# As JSON, since the driver would call back into Python for each member of each array.
_CALL = "SELECT pg_temp.sayso_write(json_populate_record(NULL::pg_temp.sayso_batch, $1))"
_ARRAY = re.compile(r"\$(\d+)::([A-Z ]+\[\])")
_MAY_CREATE = "SELECT has_database_privilege(current_database(), 'TEMP')"


async def write(expected: Expected, rows: Mapping[str, list[Row]], connection: Any) -> bool:
    """False if nothing was written, and the batch has to go statement by statement."""
    batch: dict[str, list[Any]] = {}
    for table, guards in expected.items():
        batch[f"{table}_ids"], batch[f"{table}_revisions"] = map(list, zip(*guards, strict=True))
    for verb, statement in writes("postgresql").items():
        if given := rows.get(verb):
            arrays, *repeats = statement.arrays(given)
            if repeats:
                return False
            batch.update({f"{verb}_{n}": array for n, array in enumerate(arrays, 1)})
    try:
        return bool(await connection.fetchval(_CALL, encode(batch).decode()))
    except (asyncpg.IntegrityConstraintViolationError, asyncpg.DeadlockDetectedError):
        return False


async def create(lock_audit: str, dialect: sa.Dialect, connection: Any) -> bool:
    """False if the role may not."""
    if not await connection.fetchval(_MAY_CREATE):
        return False
    fields: dict[str, str] = {}
    body = "\n".join([*_guards(fields), *_writes(fields, lock_audit, dialect)])
    declared = ", ".join(f"{name} {type}" for name, type in fields.items())
    await connection.execute(
        f"""DO $create$ BEGIN
        CREATE TYPE pg_temp.sayso_batch AS ({declared});
        CREATE FUNCTION pg_temp.sayso_write(batch pg_temp.sayso_batch) RETURNS boolean
        SET plan_cache_mode = force_generic_plan LANGUAGE plpgsql
        AS $write$ BEGIN {body} RETURN true; END $write$;
        END $create$"""
    )
    return True


def _guards(fields: dict[str, str]) -> Iterator[str]:
    for table in GUARDED:
        ids, revisions = f"{table}_ids", f"{table}_revisions"
        fields |= {ids: "TEXT[]", revisions: "INTEGER[]"}
        unfinished = "ended_at IS NULL" if table == "runs" else "false"
        yield f"""IF batch.{ids} IS NOT NULL THEN
            IF cardinality(batch.{ids}) <> (SELECT count(*) FROM (
                SELECT FROM {table} AS stored
                JOIN unnest(batch.{ids}, batch.{revisions}) AS given(id, revision) USING (id)
                WHERE coalesce(stored.revision = given.revision, {unfinished})
                ORDER BY stored.id FOR UPDATE OF stored
            ) AS held) THEN RETURN false; END IF;
        END IF;"""


def _writes(fields: dict[str, str], lock_audit: str, dialect: sa.Dialect) -> Iterator[str]:
    for verb, statement in writes(dialect.name).items():
        sql = statement.sql(dialect)
        fields |= {f"{verb}_{number}": type for number, type in _ARRAY.findall(sql)}
        first = f"PERFORM {lock_audit};" if verb == "audit" else ""
        sql = _ARRAY.sub(rf"batch.{verb}_\1", sql)
        yield f"IF batch.{verb}_1 IS NOT NULL THEN {first} {sql}; END IF;"
