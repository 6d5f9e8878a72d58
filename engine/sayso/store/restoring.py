"""Puts a backup in a SQLite file's place, and finds what is unfinished in a restored database."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from sayso.base.errors import Invalid
from sayso.base.private_files import create_private, move_durably
from sayso.records.questions import Question
from sayso.records.runs import UNFINISHED
from sayso.store.change import Change
from sayso.store.database import Database
from sayso.store.prepared import Row
from sayso.store.rows import from_rows
from sayso.store.schema import grants, notices, questions, runs
from sayso.store.trouble import WentWrong

_SIDE_FILES = ("-wal", "-shm", "-journal")
_UNFINISHED = runs.c.status.in_(UNFINISHED)


@contextmanager
def copy_of(backup: Path, database: Path) -> Iterator[Path]:
    """A draft beside the database, to be worked on. The backup itself is never opened by SQLite."""
    draft = Path(f"{database}.restoring")
    _remove(draft, "", *_SIDE_FILES)
    try:
        # A database that an earlier restore set aside has its latest commits in its -wal.
        _copy(backup, draft, "", "-wal")
        yield draft
    finally:
        _remove(draft, "", ".lock", *_SIDE_FILES)


def require_sound(draft: Path, name: Path) -> None:
    try:
        with closing(sqlite3.connect(draft)) as connection:
            (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
            names = {row[0] for row in connection.execute("SELECT name FROM sqlite_master")}
    except sqlite3.DatabaseError as error:
        verdict, names = str(error), set()
    if verdict != "ok" or not {"effects_of_run", "audit_of_root"} <= names:
        fault = "it has no tables of sayso's" if verdict == "ok" else " ".join(verdict.split())
        raise Invalid(
            f"{name} cannot be restored: {fault}. Nothing was changed. "
            "Name a whole, uncompressed file that `sayso backup` wrote."
        )


def swap_in(draft: Path, database: Path, kept: Path) -> None:
    """The old -wal goes with the old file, or SQLite would replay it onto the new one."""
    if Path(f"{draft}-wal").exists():
        raise Invalid(f"Another program has {draft} open. Nothing was changed. Close it first.")
    _copy(database, kept, "-wal", "-journal")
    if database.exists():
        move_durably(database, kept)
    _remove(database, *_SIDE_FILES)
    move_durably(draft, database)


def _copy(source: Path, target: Path, *suffixes: str) -> None:
    for suffix in suffixes:
        if Path(f"{source}{suffix}").exists():
            create_private(Path(f"{target}{suffix}"))
            shutil.copyfile(f"{source}{suffix}", f"{target}{suffix}")


def _remove(path: Path, *suffixes: str) -> None:
    for suffix in suffixes:
        Path(f"{path}{suffix}").unlink(missing_ok=True)


async def open_questions(database: Database) -> list[Question]:
    query = questions.select().where(questions.c.status == "open")
    return from_rows(Question, await database.rows(query))


async def mark_runs(database: Database, change: Change, now: float) -> int:
    """Mark those that can still act, and have their messages redrawn. Counts unfinished roots."""
    # A run that failed, or that completed without some of its items, may have been retried since.
    may_act = _UNFINISHED | sa.and_(*WentWrong(None).clauses())
    query = sa.select(runs.c.id, runs.c.origin).where(may_act)
    marked = [
        {"which": row["id"], "origin": row["origin"] | {"restored_at": now}}
        for row in await database.rows(query)
    ]
    roots = sa.select(runs.c.root_id).where(_UNFINISHED).distinct()
    shown = sa.select(notices.c.id, notices.c.receipt).where(
        notices.c.receipt.is_not(None),
        notices.c.subject.is_not(None),
        notices.c.type != "event",
        # A card that stands for the questions of many runs has no root.
        notices.c.root_id.in_(roots)
        | (notices.c.root_id == "")
        | notices.c.subject.in_(sa.select(grants.c.id).where(grants.c.ended.is_(None))),
    )
    # A sender skips a message whose `digest` says that it is drawn already.
    redrawn = [
        {"which": row["id"], "receipt": _without_digest(row["receipt"]), "due": now}
        for row in await database.rows(shown)
    ]
    change.locked_work += [partial(_update, runs, marked), partial(_update, notices, redrawn)]
    return len(await database.rows(roots))


def _without_digest(receipt: Row) -> Row:
    return {key: value for key, value in receipt.items() if key != "digest"}


def _update(table: sa.Table, rows: list[Row], connection: sa.Connection) -> Change:
    if rows:
        connection.execute(table.update().where(table.c.id == sa.bindparam("which")), rows)
    return Change()
