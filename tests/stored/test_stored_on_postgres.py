"""The rows that 0.1.0 stored, in a PostgreSQL as 0.1.0 left it, migrate and go on."""

import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory

from sayso.store import migrate
from sayso.store.connect import open_database
from tests.kit.postgres import needs_postgres, scratch_database
from tests.stored.test_stored import finish_every_run


def fill(database, new):
    database.prepare(new)
    scripts = ScriptDirectory(Path(migrate.__file__).with_name("migrations"))
    context = MigrationContext.configure(new)
    with Operations.context(context):
        scripts.get_revision("0001").module.upgrade()
    context.stamp(scripts, "0001")
    with closing(sqlite3.connect(":memory:")) as old:
        old.executescript(Path(__file__).with_name("0.1.0.sql").read_text(encoding="utf-8"))
        old.row_factory = sqlite3.Row
        names = old.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for name in {each["name"] for each in names} - {"alembic_version"}:
            table = sa.Table(name, sa.MetaData(), autoload_with=new)
            for row in old.execute(f"SELECT * FROM {name}"):
                new.execute(table.insert(), dict(row))
            if (serial := table.autoincrement_column) is not None:
                sequence = sa.func.pg_get_serial_sequence(name, serial.name)
                new.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))


@needs_postgres
async def test_a_paused_run_of_every_kind_finishes_on_postgresql(rig, model):
    async with scratch_database() as rig.database:
        database = open_database(rig.database)
        await database.write(lambda connection: fill(database, connection))
        await database.close()
        await finish_every_run(rig, model)
        await rig.down()
