"""Adds the table of model calls."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

# Earlier runs kept only their tokens, so each becomes one call of an unknown model and cost.
# A root's figures include its children's.
_EARLIER = """
INSERT INTO model_calls (
    id, at, org, root_id, run_id, workflow, requester, seconds,
    input_tokens, cached_tokens, output_tokens
)
SELECT id, created_at, org, root_id, id, workflow, requester, 0, own_input, 0, own_output
FROM (
    SELECT
        run.id, run.created_at, run.org, run.root_id, root.name AS workflow, run.requester,
        run.input_tokens - COALESCE(below.input_tokens, 0) AS own_input,
        run.output_tokens - COALESCE(below.output_tokens, 0) AS own_output
    FROM runs AS run
    JOIN runs AS root ON root.id = run.root_id
    LEFT JOIN (
        SELECT root_id, SUM(input_tokens) AS input_tokens, SUM(output_tokens) AS output_tokens
        FROM runs WHERE parent_id IS NOT NULL GROUP BY root_id
    ) AS below ON below.root_id = run.id
    WHERE run.input_tokens + run.output_tokens > 0
) AS counted
WHERE own_input + own_output > 0
"""


def upgrade() -> None:
    op.create_table(
        "model_calls",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("org", sa.Text, nullable=False),
        sa.Column("root_id", sa.Text, nullable=False),
        sa.Column("run_id", sa.Text, nullable=False),
        sa.Column("workflow", sa.Text, nullable=False),
        sa.Column("requester", sa.Text, nullable=False),
        sa.Column("requester_name", sa.Text),
        sa.Column("model", sa.Text),
        sa.Column("seconds", sa.Double, nullable=False),
        sa.Column("input_tokens", sa.BigInteger, nullable=False),
        sa.Column("cached_tokens", sa.BigInteger, nullable=False),
        sa.Column("output_tokens", sa.BigInteger, nullable=False),
        sa.Column("cost", sa.Double),
    )
    op.execute(_EARLIER)
    op.create_index("model_calls_of_root", "model_calls", ["root_id"])
    op.create_index("model_calls_newest", "model_calls", ["org", "at"])
