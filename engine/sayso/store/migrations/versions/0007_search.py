"""Adds the full-text index of runs. Those stored before start as not yet indexed."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import TSVECTOR

revision = "0007"
down_revision = "0006"

_FTS5 = (
    """CREATE VIRTUAL TABLE search_fts USING fts5(
        terms, content=search, content_rowid=id, detail=none, columnsize=0,
        tokenize="ascii tokenchars '_@.+-='"
    )""",
    """CREATE TRIGGER search_added AFTER INSERT ON search BEGIN
        INSERT INTO search_fts (rowid, terms) VALUES (new.id, new.terms);
    END""",
    """CREATE TRIGGER search_removed AFTER DELETE ON search BEGIN
        INSERT INTO search_fts (search_fts, rowid, terms) VALUES ('delete', old.id, old.terms);
    END""",
)
_GIN = ("CREATE INDEX search_fts ON search USING gin (terms)",)


def upgrade() -> None:
    op.add_column("runs", sa.Column("indexed", sa.Integer, nullable=False, server_default="-1"))
    where = sa.text("indexed <> revision")
    op.create_index(
        "runs_to_index", "runs", ["created_at", "id"], sqlite_where=where, postgresql_where=where
    )
    id_type = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "search",
        sa.Column("id", id_type, primary_key=True, autoincrement=False),
        sa.Column("root_id", sa.Text, nullable=False),
        sa.Column("terms", sa.Text().with_variant(TSVECTOR, "postgresql"), nullable=False),
        sa.UniqueConstraint("root_id", name="search_of_root"),
    )
    for statement in _GIN if op.get_bind().dialect.name == "postgresql" else _FTS5:
        op.execute(statement)
