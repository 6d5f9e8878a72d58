"""URLs as hosts hand them out, poolers, and databases that another application uses."""

import asyncio
import traceback
from operator import methodcaller
from urllib.parse import quote, unquote

import pytest
import sqlalchemy as sa

from sayso.base.errors import Invalid, SaysoError
from sayso.base.postgres_url import PostgresUrl
from sayso.store.connect import open_database
from sayso.store.migrate import migrate
from tests.actions.test_db_values import ask
from tests.kit.definitions import FINANCE, approval, workflow
from tests.kit.pgbouncer import PASSWORD, needs_pgbouncer, pgbouncer
from tests.kit.postgres import needs_postgres, scratch_database


async def opened(url, *statements):
    """Runs the statements, then migrates. Gives the rows of the last statement afterwards."""
    database = open_database(url)
    try:
        for each in statements:
            await database.write(methodcaller("exec_driver_sql", each))
        await migrate(database)
        return statements and await database.rows(sa.text(statements[-1]))
    finally:
        await database.close()


async def queried(url):
    assert await ask(url, "SELECT $1::int AS n", 1) == [{"n": 1}]


@pytest.mark.parametrize("password", ["a#b", "a/b", "a?b", "a@b", "12/b", "[a]:b", "a b", "é+%"])
def test_a_password_is_read_whether_or_not_it_is_encoded(password):
    for written in (password, quote(password, safe="")):
        url = PostgresUrl.parse(f" Postgres://me@corp:{written}@[::1]:6543,b/app?user=a@b\n")
        assert (unquote(url.login), url.address) == (f"me@corp:{password}", "[::1]:6543,b/app")


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://app:Zq7?kX=Jm9@127.0.0.1/app",
        "postgresql://app:Zq7@kX?w=Jm9@127.0.0.1/app",
        "postgresql://app:Zq7@kX/Jm9@127.0.0.1/app",
        "postgresql://app:Zq7#kX/Jm9",
        "postgresql://app:Zq7@127.0.0.1:port/app",
        "postgresql://127.0.0.1/app?password=Zq7&kX",
        "postgresql://127.0.0.1/app?password=Zq7&kX=Jm9",
        "postgresql:/app:Zq7@127.0.0.1/app",
        "mysql://app:Zq7@127.0.0.1/app",
        "host=127.0.0.1 password=Zq7",
    ],
)
async def test_an_unreadable_url_is_refused_without_any_of_its_password(url):
    for use in (opened, queried):
        with pytest.raises(SaysoError, match="postgresql://") as caught:
            await use(url)
        printed = "".join(traceback.format_exception(caught.value))
        assert not [part for part in ("Zq7", "kX", "Jm9") if part in printed]


@needs_pgbouncer
@pytest.mark.parametrize("use", [opened, queried])
async def test_the_parameters_of_hosts_work_and_certificates_are_checked(monkeypatch, use):
    async with scratch_database() as direct, pgbouncer(direct, "session") as (url, certificate):
        await use(f"{url}?sslmode=require&connect_timeout=10&keepalives=1&pgbouncer=true")
        await use(f"jdbc:{url}?channel_binding=require&sslrootcert={certificate}")
        for query in ("sslrootcert=system", "sslmode=require&channel_binding=require", "ssl=true"):
            with pytest.raises(SaysoError, match="is not trusted"):
                await use(f"{url}?{query}")
            with monkeypatch.context() as trusting:
                trusting.setenv("SSL_CERT_FILE", certificate)
                await use(f"{url}?{query}")
        with pytest.raises(SaysoError, match="sslmode"):
            await use(f"{url}?sslmode=yes")
        with pytest.raises(SaysoError, match="authentication failed") as caught:
            await use(url.replace(PASSWORD, PASSWORD[:-1]))
        assert "Zq7" not in str(caught.value)


@needs_pgbouncer
async def test_sayso_works_through_a_pool_of_sessions(rig):
    async with scratch_database() as direct, pgbouncer(direct, "session") as (rig.database, _):
        await rig.up(workflow(approval()))
        await rig.start()
        await rig.up(workflow(approval()))
        (question,) = await rig.questions()
        await rig.answer(question.ask.options[0], question, FINANCE)
        await rig.settle()
        assert [run.status for run in await rig.runs()] == ["completed"]
        assert await rig.store.database.rows(sa.text("SHOW jit")) == [{"jit": "off"}]
        await rig.down()


@needs_pgbouncer
@pytest.mark.parametrize("more", ["", "default_pool_size = 1", "server_round_robin = 1"])
async def test_a_pool_of_transactions_carries_a_datasource_but_not_sayso(more):
    async with scratch_database() as direct, pgbouncer(direct, "transaction", more) as (url, _):
        await ask(url, "CREATE TYPE mood AS ENUM ('fine')")
        # Leaves two idle connections in a pool that has room for them.
        await asyncio.gather(*(ask(url, "SELECT pg_sleep(0.1)") for _ in range(2)))
        for _ in range(2):
            assert await ask(url, "SELECT $1::mood[] AS m", ["fine"]) == [{"m": ["fine"]}]
            with pytest.raises(Invalid, match="pooler in transaction mode"):
                await opened(url)
        assert await ask(url, "SELECT name FROM pg_prepared_statements") == []


@pytest.mark.parametrize("revision", ["0001", "3f2a9c1d"])
@pytest.mark.empty_database
async def test_another_applications_migrations_are_left_alone(database, revision):
    made = f"CREATE TABLE alembic_version AS SELECT '{revision}' AS version_num"
    kept = await opened(database, made, "SELECT * FROM alembic_version")
    assert kept == [{"version_num": revision}]
    assert await opened(database, "SELECT * FROM runs") == []


@pytest.mark.parametrize("table", ["effects", "pgqueuer"])
@pytest.mark.empty_database
async def test_another_applications_table_is_refused_by_name(database, table):
    with pytest.raises(Invalid, match=f"another application's tables .*: {table}"):
        await opened(database, f"CREATE TABLE {table} (id int)")


@needs_postgres
async def test_a_schema_keeps_sayso_apart_from_tables_of_the_same_names():
    async with scratch_database() as url:
        await opened(url, "CREATE SCHEMA apart", "SELECT 1")
        query = "SELECT schemaname FROM pg_tables WHERE tablename IN ('runs', 'pgqueuer')"
        found = await opened(f"{url}?search_path=apart", query)
        assert sorted(row["schemaname"] for row in found) == ["apart", "apart", "public", "public"]
