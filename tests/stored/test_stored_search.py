"""Runs that were stored before there was an index are found."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sayso.store.connect import open_database
from tests.kit.definitions import APPROVER
from tests.kit.postgres import needs_postgres, scratch_database
from tests.kit.searching import found
from tests.stored.test_stored_on_postgres import fill


async def find_them(rig):
    await rig.up(policies={"pair": {"quorum": 2}})
    assert await found(rig.me, search="item") == ["run-2xweekjvfr"]
    assert await found(rig.me, search="Outside?") == ["run-ea2txq2xsg"]
    assert "run-72wmvfjfhv" in await found(rig.me, approver=APPROVER)
    await rig.down()


@pytest.mark.empty_database
async def test_on_sqlite(rig):
    with closing(sqlite3.connect(rig.database.removeprefix("sqlite:///"))) as db:
        db.executescript(Path(__file__).with_name("0.1.0.sql").read_text(encoding="utf-8"))
    await find_them(rig)


@needs_postgres
async def test_on_postgresql(rig):
    async with scratch_database() as rig.database:
        database = open_database(rig.database)
        await database.write(lambda connection: fill(database, connection))
        await database.close()
        await find_them(rig)
