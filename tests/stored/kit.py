"""Puts what a release stored into an empty database, of either kind, as that release left it."""

import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory

from sayso.store import migrate
from sayso.store.connect import open_database

RELEASES = sorted(each.stem for each in Path(__file__).parent.glob("*.sql"))


async def load(url, release):
    script = Path(__file__).with_name(f"{release}.sql").read_text(encoding="utf-8")
    on_sqlite = url.startswith("sqlite:///")
    path = url.removeprefix("sqlite:///") if on_sqlite else ":memory:"
    with closing(sqlite3.connect(path, check_same_thread=False)) as old:
        old.executescript(script)
        if not on_sqlite:
            database = open_database(url)
            await database.write(lambda new: _copy(old, database, new))
            await database.close()


def _copy(old, database, new):
    old.row_factory = sqlite3.Row
    tables = old.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
    names = {name for (name,) in tables if not name.startswith("search_fts")}
    (versions,) = names & {"alembic_version", migrate.VERSION_TABLE}
    (revision,) = old.execute(f"SELECT version_num FROM {versions}").fetchone()

    database.prepare(new)
    scripts = ScriptDirectory(Path(migrate.__file__).with_name("migrations"))
    context = MigrationContext.configure(new, opts={"version_table": versions})
    with Operations.context(context):
        for script in reversed(list(scripts.walk_revisions("base", revision))):
            script.module.upgrade()
    context.stamp(scripts, revision)

    for name in names - {versions}:
        table = sa.Table(name, sa.MetaData(), autoload_with=new)
        for row in old.execute(f"SELECT * FROM {name}"):
            new.execute(table.insert(), dict(row))
        if (serial := table.autoincrement_column) is not None:
            sequence = sa.func.pg_get_serial_sequence(name, serial.name)
            new.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))
