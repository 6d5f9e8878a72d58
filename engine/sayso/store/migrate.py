"""Brings a database up to this release's schema."""

from functools import partial
from pathlib import Path

import sqlalchemy as sa

from sayso.base.errors import Invalid
from sayso.store.database import Database

HEAD = "0002"
"""Kept here so that a current database opens without importing Alembic."""


async def migrate(database: Database) -> None:
    if await database.read(_revision) != HEAD:
        await database.write(partial(_upgrade, database))


def _revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(
        sa.select(sa.column("version_num")).select_from(sa.table("alembic_version"))
    )


def _upgrade(database: Database, connection: sa.Connection) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    database.prepare(connection)
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if (found := _revision(connection)) and found not in known:
        raise Invalid(f"The database (schema {found}) is from a newer sayso. Upgrade sayso.")
    command.upgrade(config, "head")
