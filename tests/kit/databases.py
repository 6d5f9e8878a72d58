"""Spares each test what a service does only once. Processes that tests start get none of this."""

from contextlib import contextmanager
from unittest import mock

import sqlalchemy as sa

from sayso.store import sqlite
from sayso.store.connect import open_database
from sayso.store.migrate import migrate


async def bring_up_to_date(url):
    database = open_database(url)
    try:
        await migrate(database)
    finally:
        await database.close()


def without_fsync():
    """Only a loss of power would show the difference."""
    return mock.patch.object(sqlite, "_PRAGMAS", (*sqlite._PRAGMAS, "synchronous=OFF"))


class _Compiled(dict):
    """SQLAlchemy begins each key with the engine's own dialect object. Its class is enough."""

    def get(self, key):
        return super().get((type(key[0]), *key[1:]))

    def __setitem__(self, key, statement):
        super().__setitem__((type(key[0]), *key[1:]), statement)


@contextmanager
def compiling_once():
    """All engines share their compiled statements."""
    compiled = _Compiled()

    def share(connection):
        connection.execution_options(compiled_cache=compiled)

    sa.event.listen(sa.Engine, "engine_connect", share)
    yield
    sa.event.remove(sa.Engine, "engine_connect", share)
