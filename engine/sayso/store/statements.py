"""Every write, built once. A batch runs each at most once, in this order, for all its rows."""

from functools import cache
from typing import Any

import sqlalchemy as sa
from sqlalchemy import bindparam as given
from sqlalchemy.dialects import postgresql, sqlite

from sayso.records.runs import Usage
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


@cache
def writes(dialect: str) -> dict[str, Any]:
    insert: Any = postgresql.insert if dialect == "postgresql" else sqlite.insert

    def insert_once(table: sa.Table) -> Any:
        return insert(table).on_conflict_do_nothing()

    def upsert(table: sa.Table) -> Any:
        statement = insert(table)
        rest = {
            each.name: statement.excluded[each.name] for each in table.c if not each.primary_key
        }
        return statement.on_conflict_do_update(index_elements=table.primary_key, set_=rest)

    one_run = runs.update().where(runs.c.id == given("run"))
    used = {name: runs.c[name] + given(f"more_{name}") for name in Usage.model_fields}
    return {
        "pin": insert_once(versions),
        "create_run": runs.insert(),
        "save_run": one_run.values(revision=runs.c.revision + 1, **used),
        "interrupt_run": one_run.values(revision=runs.c.revision + 1),
        "park_run": one_run,
        "use": one_run.values(**used),
        "append": journal.insert(),
        "drop_effect": effects.delete().where(effects.c.id == given("effect")),
        "save_effect": upsert(effects),
        "consume": inbox.delete().where(
            inbox.c.run_id == given("run"), inbox.c.key == given("letter")
        ),
        "send": insert_once(inbox),
        "save_question": upsert(questions),
        "make_questions_due": questions.update().where(sa.text("status = 'open'")),
        "release": marks.delete().where(marks.c.scope == given("s"), marks.c.key == given("k")),
        "claim": marks.insert(),
        "mark": upsert(marks),
        "retire": resources.update()
        .where(
            resources.c.data.is_not(None),
            *(resources.c[name] == given(f"its_{name}") for name in ("org", "type", "name")),
        )
        .values(data=sa.null()),
        "register": resources.insert(),
        "drop_cells": table_cells.delete().where(table_cells.c.table_id == given("table")),
        "drop_rows": table_rows.delete().where(table_rows.c.table_id == given("table")),
        "audit": audit.insert(),
        # A notice whose subject changed while it was being delivered stays due.
        "delivered": notices.update()
        .where(notices.c.key == given("notice"))
        .values(
            due=sa.case(
                (notices.c.revision == given("seen"), given("again", type_=sa.Double)),
                else_=notices.c.due,
            )
        ),
        "refresh": notices.update()
        .where(notices.c.subject == given("changed"))
        .values(revision=notices.c.revision + 1),
        "notify": insert_once(notices),
    }
