"""Every write, built once. A batch runs each at most once, in this order, for all its rows."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any, Literal

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from sayso.records.runs import Usage
from sayso.store.prepared import Given, Write
from sayso.store.schema import (
    audit,
    audit_seals,
    effects,
    grants,
    inbox,
    journal,
    marks,
    model_calls,
    notices,
    questions,
    resources,
    runs,
    table_cells,
    table_rows,
    versions,
)

_ONE: Any = sa.literal_column("1")
_USAGE = Usage.__struct_fields__
_RUN_STATE = ("status", "checkpoint", "journal_length", "parked", "result", "error", "ended_at")


@cache
def writes(dialect: str) -> dict[str, Write]:
    insert = partial(_insert, dialect)
    return {
        "pin": insert(versions, existing="keep"),
        "create_run": insert(runs, without="indexed"),
        "save_run": _update(runs, ["id"], _RUN_STATE, _USAGE, revises=True),
        "interrupt_run": _update(runs, ["id"], revises=True),
        "park_run": _update(runs, ["id"], ["parked"]),
        "use": _update(runs, ["id"], add=_USAGE),
        "append": insert(journal),
        "drop_effect": _delete(effects, "id"),
        "save_effect": insert(effects, existing="replace"),
        "consume": _delete(inbox, "run_id", "key"),
        "send": insert(inbox, existing="keep"),
        "save_question": insert(questions, existing="replace"),
        "save_grant": insert(grants, existing="replace"),
        "count_call": insert(model_calls, existing="keep"),
        "make_questions_due": _update(questions, [], ["due"], only="status = 'open'"),
        "release": _delete(marks, "scope", "key"),
        "claim": insert(marks),
        "mark": insert(marks, existing="replace"),
        "retire": _update(
            resources, ["org", "type", "name"], ["data"], only="resources.data IS NOT NULL"
        ),
        "register": insert(resources),
        "add_row": insert(table_rows),
        "add_cell": insert(table_cells),
        "drop_cell": _delete(table_cells, "table_id", "mark", "row_id"),
        "drop_cells": _delete(table_cells, "table_id"),
        "drop_rows": _delete(table_rows, "table_id"),
        "delivered": _update(notices, ["key"], ["receipt", "error"]),
        # A notice whose subject changed while it was being delivered stays due.
        "due_again": _update(notices, ["key", "revision"], ["due"]),
        "refresh": _update(notices, ["subject"], ["due"], revises=True),
        "notify": insert(notices, existing="keep"),
        "audit": insert(audit),
        "seal": insert(audit_seals, existing="keep"),
    }


def _insert(
    dialect: str,
    table: sa.Table,
    existing: Literal["fail", "keep", "replace"] = "fail",
    without: str = "",
) -> Write:
    def build(given: Given) -> Any:
        statement: Any = (
            postgresql.insert(table).from_select(list(given), sa.select(*given.values()))
            if dialect == "postgresql"
            else sqlite.insert(table).values(given).inline()
        )
        if existing == "replace":
            rest = {x.name: statement.excluded[x.name] for x in table.c if not x.primary_key}
            return statement.on_conflict_do_update(index_elements=table.primary_key, set_=rest)
        return statement.on_conflict_do_nothing() if existing == "keep" else statement

    types = {x.name: x.type for x in table.c if x is not table.autoincrement_column}
    types.pop(without, None)
    return Write(build, types, table.primary_key.columns.keys() if existing == "replace" else ())


def _update(
    table: sa.Table,
    where: Sequence[str],
    set: Sequence[str] = (),
    add: Sequence[str] = (),
    *,
    revises: bool = False,
    only: str | None = None,
) -> Write:
    def build(given: Given) -> Any:
        values: dict[str, Any] = {name: given[name] for name in set}
        values |= {name: table.c[name] + given[name] for name in add}
        values |= {"revision": table.c.revision + _ONE} if revises else {}
        clauses = [table.c[name] == given[name] for name in where]
        return table.update().where(*clauses, *([sa.text(only)] if only else [])).values(values)

    return Write(build, {name: table.c[name].type for name in (*where, *set, *add)}, where)


def _delete(table: sa.Table, *where: str) -> Write:
    def build(given: Given) -> Any:
        return table.delete().where(*(table.c[name] == given[name] for name in where))

    return Write(build, {name: table.c[name].type for name in where})
