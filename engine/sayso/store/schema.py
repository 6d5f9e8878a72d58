"""The tables. A test holds the migrations equal to them."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, Table, Text
from sqlalchemy.dialects.postgresql import TSVECTOR

from sayso.base.values import Json, decode, dumps

metadata = sa.MetaData()


class JsonText(sa.TypeDecorator[Any]):
    """JSON kept as text, which preserves key order and NUL on every database."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Json, dialect: sa.Dialect) -> str | None:
        return None if value is None else dumps(value)

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Json:
        return None if value is None else decode(value)


def _required(name: str, type: Any = Text) -> Column[Any]:
    return Column(name, type, nullable=False)


def _serial() -> Column[int]:
    return Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


def _partial(name: str, *columns: str, where: str) -> sa.Index:
    return sa.Index(name, *columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))


versions = Table(
    "versions",
    metadata,
    Column("version", Text, primary_key=True),
    _required("catalog", JsonText),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    _required("org"),
    _required("kind"),
    _required("name"),
    _required("version"),
    _required("origin", JsonText),
    _required("requester"),
    _required("started_by"),
    Column("channel", Text),
    _required("root_id"),
    Column("parent_id", Text),
    Column("parent_effect", Text),
    _required("chain", JsonText),
    _required("cleanup", Boolean),
    Column("partner", Text),
    _required("status"),
    _required("revision", Integer),
    _required("journal_length", Integer),
    _required("effect_count", Integer),
    _required("open_questions", Integer),
    _required("stored_bytes", BigInteger),
    _required("input_tokens", BigInteger),
    _required("output_tokens", BigInteger),
    _required("created_at", Double),
    Column("ended_at", Double),
    Column("parked", JsonText),
    Column("error", JsonText),
    Column("checkpoint", JsonText),
    Column("result", JsonText),
    Column("indexed", Integer, nullable=False, server_default="-1"),  # A revision; see `search`.
    _partial("runs_to_index", "created_at", "id", where="indexed <> revision"),
    sa.Index("runs_newest", "org", "created_at"),
    _partial("runs_of_channel", "channel", "ended_at", "open_questions", where="parent_id IS NULL"),
    _partial("runs_of_requester", "requester", "created_at", where="parent_id IS NULL"),
    _partial("runs_of_root", "root_id", where="parent_id IS NOT NULL"),
    _partial("runs_of_partner", "partner", "ended_at", where="partner IS NOT NULL"),
    _partial("runs_parked", "id", where="parked IS NOT NULL"),
)

# One for each root run. The migration puts a full-text index, `search_fts`, over `terms`.
search = Table(
    "search",
    metadata,
    Column(
        "id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True, autoincrement=False
    ),
    _required("root_id"),
    _required("terms", Text().with_variant(TSVECTOR, "postgresql")),
    sa.UniqueConstraint("root_id", name="search_of_root"),
)

journal = Table(
    "journal",
    metadata,
    Column("run_id", Text, primary_key=True),
    Column("seq", Integer, primary_key=True, autoincrement=False),
    _required("at", Double),
    _required("type"),
    _required("data", JsonText),
)

effects = Table(
    "effects",
    metadata,
    Column("id", Text, primary_key=True),
    _required("run_id"),
    _required("status"),
    Column("due", Double),
    _required("details", JsonText),
    sa.Index("effects_of_run", "run_id"),
    _partial("effects_due", "due", where="due IS NOT NULL"),
    _partial("effects_started", "run_id", where="status = 'started'"),
)

inbox = Table(
    "inbox",
    metadata,
    _serial(),
    _required("run_id"),
    _required("key"),
    _required("event", JsonText),
    sa.UniqueConstraint("run_id", "key", name="inbox_once"),
)

questions = Table(
    "questions",
    metadata,
    Column("id", Text, primary_key=True),
    _required("org"),
    _required("run_id"),
    _required("root_id"),
    Column("channel", Text),
    Column("run_channel", Text),
    _required("purpose"),
    _required("status"),
    _required("revision", Integer),
    _required("stage", Integer),
    _required("asked_at", Double),
    Column("due", Double),
    _required("details", JsonText),
    # With the stage, these decide who may answer. They allow NULL, so a migration can add them.
    Column("policy", Text),
    Column("version", Text),
    Column("chain", JsonText),
    Column("requesters", JsonText),
    Column("level", Text),
    Column("looked_up", JsonText),
    Column("lookups_key", Text),
    _partial(
        "questions_alike",
        *("policy", "version", "chain", "stage", "level", "lookups_key"),
        *("asked_at", "requesters", "looked_up"),
        where="status = 'open'",
    ),
    sa.Index("questions_of_root", "root_id"),
    _partial("questions_due", "due", where="due IS NOT NULL"),
    _partial("questions_open", "stage", "asked_at", where="status = 'open'"),
    _partial("questions_of_channel", "channel", "stage", "asked_at", where="status = 'open'"),
    _partial(
        "questions_shown_elsewhere",
        "run_channel",
        "stage",
        "asked_at",
        where="status = 'open' AND run_channel IS NOT NULL",
    ),
)

grants = Table(
    "grants",
    metadata,
    Column("id", Text, primary_key=True),
    _required("org"),
    _required("scope"),
    _required("revision", Integer),
    _required("until", Double),
    Column("ended", Text),
    _required("details", JsonText),
    _partial("grants_live", "scope", where="ended IS NULL"),
)

# Pruning leaves these, so each holds what it is summed by.
model_calls = Table(
    "model_calls",
    metadata,
    Column("id", Text, primary_key=True),
    _required("at", Double),
    _required("org"),
    _required("root_id"),
    _required("run_id"),
    _required("workflow"),
    _required("requester"),
    Column("requester_name", Text),
    Column("model", Text),
    _required("seconds", Double),
    _required("input_tokens", BigInteger),
    _required("cached_tokens", BigInteger),
    _required("output_tokens", BigInteger),
    Column("cost", Double),
    sa.Index("model_calls_of_root", "root_id"),
    sa.Index("model_calls_newest", "org", "at"),
)

notices = Table(
    "notices",
    metadata,
    _serial(),
    _required("key"),
    _required("type"),
    _required("root_id"),
    Column("subject", Text),
    _required("address"),
    _required("data", JsonText),
    Column("receipt", JsonText),
    Column("error", JsonText),
    _required("revision", Integer),
    Column("due", Double),
    Column("priority", Integer, nullable=False, server_default="0"),
    sa.UniqueConstraint("key", name="notices_once"),
    _partial("notices_of_subject", "subject", where="subject IS NOT NULL"),
    _partial("notices_due", "address", "due", where="due IS NOT NULL"),
)

# Small facts: idempotency keys, denied calls, the slots of `max_calls`, and how far schedules are.
marks = Table(
    "marks",
    metadata,
    Column("scope", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    _required("root_id"),
    Column("value", JsonText),
)

# A log, so that a process catches up by reading the stamps that it has not seen.
resources = Table(
    "resources",
    metadata,
    Column("stamp", Integer, primary_key=True, autoincrement=False),
    _required("org"),
    _required("type"),
    _required("name"),
    Column("data", JsonText),
    _required("at", Double),
    _partial("resources_current", "org", "type", "name", where="data IS NOT NULL"),
)

table_rows = Table(
    "table_rows",
    metadata,
    _serial(),
    _required("table_id", Integer),
    _required("data", JsonText),
    sa.Index("rows_of_table", "table_id", "id"),
)

# One for each value in a custom table, so that any field finds its rows without a scan.
table_cells = Table(
    "table_cells",
    metadata,
    Column("table_id", Integer, primary_key=True, autoincrement=False),
    Column("mark", Text, primary_key=True),
    Column("row_id", BigInteger, primary_key=True, autoincrement=False),
)

# Triggers in the migration refuse every UPDATE and DELETE here.
audit = Table(
    "audit",
    metadata,
    _serial(),
    _required("at", Double),
    _required("org"),
    _required("type"),
    Column("root_id", Text),
    Column("run_id", Text),
    Column("question_id", Text),
    Column("who", Text),
    Column("route", Text),
    Column("policy", Text),
    _required("data", JsonText),
    sa.Index("audit_of_root", "root_id"),
)

# The hash chain, with one row for each entry. Triggers refuse every UPDATE and DELETE here too.
audit_seals = Table(
    "audit_seals",
    metadata,
    Column(
        "id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True, autoincrement=False
    ),
    _required("number", BigInteger),
    _required("hash"),
)
