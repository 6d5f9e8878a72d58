"""Gives columns and an index to what decides who may answer a question."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_ADDED = ("policy", "version", "chain", "requesters")
_AT_ONCE = 1_000


def upgrade() -> None:
    for name in _ADDED:
        op.add_column("questions", sa.Column(name, sa.Text))
    _fill(op.get_bind())
    where = sa.text("status = 'open'")
    columns = ["policy", "version", "chain", "stage", "asked_at", "requesters"]
    op.create_index(
        "questions_alike", "questions", columns, sqlite_where=where, postgresql_where=where
    )


def _fill(connection: sa.Connection) -> None:
    """In Python, since PostgreSQL's JSON functions refuse a text that holds a NUL."""
    table = sa.table("questions", *map(sa.column, ("id", "details", *_ADDED)))
    page = sa.select(table.c.id, table.c.details).order_by(table.c.id).limit(_AT_ONCE)
    update, after = table.update().where(table.c.id == sa.bindparam("its_id")), ""
    while rows := connection.execute(page.where(table.c.id > after)).all():
        connection.execute(update, [_columns(id, json.loads(details)) for id, details in rows])
        after = rows[-1].id


def _columns(id: str, details: dict[str, str]) -> dict[str, str]:
    lists = {name: json.dumps(details[name]) for name in ("chain", "requesters")}
    return {"its_id": id, "policy": details["policy"], "version": details["version"], **lists}
