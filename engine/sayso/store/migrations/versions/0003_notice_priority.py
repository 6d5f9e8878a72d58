"""Lets a notice go before others at its address."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("notices", sa.Column("priority", sa.Integer, nullable=False, server_default="0"))
