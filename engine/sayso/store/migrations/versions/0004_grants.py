"""Adds the table of grants."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "grants",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("org", sa.Text, nullable=False),
        sa.Column("scope", sa.Text, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("until", sa.Double, nullable=False),
        sa.Column("ended", sa.Text),
        sa.Column("details", sa.Text, nullable=False),
    )
    where = sa.text("ended IS NULL")
    op.create_index("grants_live", "grants", ["scope"], sqlite_where=where, postgresql_where=where)
