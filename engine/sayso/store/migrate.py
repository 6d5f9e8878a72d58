"""Brings a database up to this release's schema."""

from functools import partial
from pathlib import Path

import sqlalchemy as sa

from sayso.base.errors import Invalid
from sayso.store import schema
from sayso.store.database import Database

HEAD = "0008"
"""Kept here so that a current database opens without importing Alembic."""

VERSION_TABLE = "sayso_version"
"""Not Alembic's usual name, which another application in the database may use."""


async def migrate(database: Database) -> None:
    if await database.read(_revision) != HEAD:
        await database.write(partial(_upgrade, database))


def _revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table(VERSION_TABLE):
        return None
    return connection.scalar(
        sa.select(sa.column("version_num")).select_from(sa.table(VERSION_TABLE))
    )


def _is_first_release(connection: sa.Connection) -> bool:
    """It kept its revision in `alembic_version`, so an index tells its tables from others'."""
    found = sa.inspect(connection)
    return (
        found.has_table("effects")
        and found.has_index("effects", "effects_of_run")
        and not found.has_table(VERSION_TABLE)
    )


def _require_free_names(database: Database, connection: sa.Connection) -> None:
    found = sa.inspect(connection)
    names = {*found.get_table_names(), *found.get_view_names()}
    taken = sorted(names & {*schema.metadata.tables, "pgqueuer"})
    # In this order, since another process may be migrating meanwhile.
    if taken and not _is_first_release(connection) and not _revision(connection):
        raise Invalid(
            f"The database {database} has another application's tables under names that sayso "
            f"needs: {', '.join(taken)}. Give SAYSO_DATABASE_URL a database of its own, or on "
            "PostgreSQL an empty schema, with ?search_path=NAME."
        )


def _upgrade(database: Database, connection: sa.Connection) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    _require_free_names(database, connection)
    database.prepare(connection)
    if _is_first_release(connection):
        connection.exec_driver_sql(f"ALTER TABLE alembic_version RENAME TO {VERSION_TABLE}")
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql(
                f"ALTER INDEX alembic_version_pkc RENAME TO {VERSION_TABLE}_pkc"
            )
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if (found := _revision(connection)) and found not in known:
        raise Invalid(f"The database (schema {found}) is from a newer sayso. Upgrade sayso.")
    command.upgrade(config, "head")
