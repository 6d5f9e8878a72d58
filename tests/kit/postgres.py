"""Scratch databases on the server that `SAYSO_TEST_POSTGRES` names, like postgresql://USER@HOST."""

import os
import uuid
from contextlib import asynccontextmanager

import asyncpg
import pytest

SERVER = os.environ.get("SAYSO_TEST_POSTGRES")
needs_postgres = pytest.mark.skipif(not SERVER, reason="set SAYSO_TEST_POSTGRES")


async def execute(statement, server=SERVER):
    connection = await asyncpg.connect(f"{server}/postgres")
    try:
        await connection.execute(statement)
    finally:
        await connection.close()


@asynccontextmanager
async def scratch_database(server=SERVER, like=None):
    """Empty, or a copy of the database at the URL `like`."""
    name = f"sayso_{uuid.uuid4().hex}"
    template = like.rpartition("/")[2] if like else "template1"
    await execute(f"CREATE DATABASE {name} TEMPLATE {template}", server)
    try:
        yield f"{server}/{name}"
    finally:
        await execute(f"DROP DATABASE {name} WITH (FORCE)", server)
