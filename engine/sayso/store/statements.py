"""Every write, built once. A batch runs each at most once, in this order, for all its rows."""

from functools import cache
from typing import Any

import sqlalchemy as sa
from sqlalchemy import bindparam as given
from sqlalchemy.dialects import postgresql, sqlite

from sayso.records.runs import Usage
from sayso.store.prepared import Write
from sayso.store.schema import (
    audit,
    effects,
    inbox,
    journal,
    marks,
    notices,
    questions,
    resources,
    runs,
    table_cells,
    table_rows,
    versions,
)

_ONE: Any = sa.literal_column("1")
_RUN_STATE = ("status", "checkpoint", "journal_length", "parked", "result", "error", "ended_at")


@cache
def writes(dialect: str) -> dict[str, Write]:
    inserting: Any = postgresql.insert if dialect == "postgresql" else sqlite.insert

    def insert(table: sa.Table, *, existing: str = "fail") -> Write:
        statement = inserting(table).inline()
        if existing == "keep":
            statement = statement.on_conflict_do_nothing()
        elif existing == "replace":
            rest = {x.name: statement.excluded[x.name] for x in table.c if not x.primary_key}
            statement = statement.on_conflict_do_update(index_elements=table.primary_key, set_=rest)
        return Write(statement, [x.name for x in table.c if x is not table.autoincrement_column])

    one_run = runs.update().where(runs.c.id == given("run"))
    used = {name: runs.c[name] + given(f"more_{name}") for name in Usage.__struct_fields__}
    its_resource = (resources.c[name] == given(f"its_{name}") for name in ("org", "type", "name"))
    # A notice whose subject changed while it was being delivered stays due.
    unchanged = notices.c.revision == given("seen")
    next_due = sa.case((unchanged, given("again", type_=sa.Double)), else_=notices.c.due)
    return {
        "pin": insert(versions, existing="keep"),
        "create_run": insert(runs),
        "save_run": Write(one_run.values(revision=runs.c.revision + _ONE, **used), _RUN_STATE),
        "interrupt_run": Write(one_run.values(revision=runs.c.revision + _ONE), []),
        "park_run": Write(one_run, ["parked"]),
        "use": Write(one_run.values(**used), []),
        "append": insert(journal),
        "drop_effect": Write(effects.delete().where(effects.c.id == given("effect"))),
        "save_effect": insert(effects, existing="replace"),
        "consume": Write(
            inbox.delete().where(inbox.c.run_id == given("run"), inbox.c.key == given("consumed"))
        ),
        "send": insert(inbox, existing="keep"),
        "save_question": insert(questions, existing="replace"),
        "make_questions_due": Write(questions.update().where(sa.text("status = 'open'")), ["due"]),
        "release": Write(
            marks.delete().where(marks.c.scope == given("s"), marks.c.key == given("k"))
        ),
        "claim": insert(marks),
        "mark": insert(marks, existing="replace"),
        "retire": Write(
            resources.update()
            .where(resources.c.data.is_not(None), *its_resource)
            .values(data=sa.null()),
            [],
        ),
        "register": insert(resources),
        "drop_cells": Write(table_cells.delete().where(table_cells.c.table_id == given("table"))),
        "drop_rows": Write(table_rows.delete().where(table_rows.c.table_id == given("table"))),
        "delivered": Write(
            notices.update().where(notices.c.key == given("notice")).values(due=next_due),
            ["receipt", "error"],
        ),
        "refresh": Write(
            notices.update()
            .where(notices.c.subject == given("changed"))
            .values(revision=notices.c.revision + _ONE),
            ["due"],
        ),
        "notify": insert(notices, existing="keep"),
        "audit": insert(audit),
    }
