"""Alembic's entry point. `migrate` hands it a connection that is already in a transaction."""

from alembic import context

from sayso.store.migrate import VERSION_TABLE

context.configure(
    connection=context.config.attributes["connection"],
    transactional_ddl=True,
    version_table=VERSION_TABLE,
)
context.run_migrations()
