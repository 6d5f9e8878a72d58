"""Gives columns to a question's level and looked-up people, which decide who may answer it."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for name in ("level", "looked_up", "lookups_key"):
        op.add_column("questions", sa.Column(name, sa.Text))
    op.drop_index("questions_alike", "questions")
    where = sa.text("status = 'open'")
    alike = ["policy", "version", "chain", "stage", "level", "lookups_key"]
    columns = [*alike, "asked_at", "requesters", "looked_up"]
    op.create_index(
        "questions_alike", "questions", columns, sqlite_where=where, postgresql_where=where
    )
