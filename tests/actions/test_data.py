"""The actions that work on records: the matcher, custom tables and SQL."""

import sqlite3
from contextlib import closing

import pytest

import sayso
from sayso.base.errors import Invalid
from sayso.records.tables import Operation, Table
from sayso.registry.catalogs import Catalogs
from sayso.registry.resources import Resources
from sayso.registry.tables import Tables
from tests.kit.definitions import foreach, react, step, workflow
from tests.kit.postgres import needs_postgres, scratch_database
from tests.kit.servers import call, complete, turn

CALLER = sayso.Caller(who="key:test", route="test")


def rows(key, *values):
    return [{key: value} for value in values]


@pytest.mark.parametrize(
    ("settings", "left", "right", "pairs"),
    [
        ({"matchOn": ["id"]}, rows("id", 1, 1, None, True), rows("id", None, 1), [(0, 1)]),
        ({"tolerance": 0}, rows("amount", 10, 20), rows("amount", 10.01, "20.00"), [(1, 1)]),
        ({"tolerance": 0.1}, rows("amount", 0.2, 5), rows("amount", 0.3, 5.11), [(0, 0)]),
        ({"tolerance": 5}, rows("amount", 9, 10), rows("amount", 10, 13, 7), [(0, 2), (1, 0)]),
        (
            {"dateWindowDays": 2},
            rows("date", "2030-01-01", "2030-02-01"),
            rows("date", "2030-02-04", "2030-01-03"),
            [(0, 1)],
        ),
        (
            {"fuzzyThreshold": 80, "descriptionKey": "who"},
            rows("who", "ACME Corp.", "Globex"),
            rows("who", "Initech", "corp acme"),
            [(0, 1)],
        ),
    ],
)
async def test_the_matcher_pairs_one_to_one(rig, settings, left, right, pairs):
    given = {"matchOn": [], "left": "@input.left", "right": "@input.right"} | settings
    report = step("do", what=["@pairs", "@unmatchedLeft.length", "@unmatchedRight.length"])
    await rig.up(workflow(step("matcher", outputMatched="pairs", **given), report))
    matched = [{"a": left[a], "b": right[b]} for a, b in pairs]
    run = await rig.start(left=left, right=right)
    assert run.result == [matched, len(left) - len(pairs), len(right) - len(pairs)]


async def test_a_registered_matcher_names_a_row_that_it_cannot_read(rig):
    close = {"name": "close", "kind": "matcher", "matchOn": ["amount"], "tolerance": 1}
    await rig.up(workflow(step("close", left="@input.left", right=[])), actions=[close])
    assert "left[1].amount is '1,5'" in (await rig.start(left=rows("amount", 1, "1,5"))).error


async def stock(rig):
    fields = [{"name": "sku", "type": "text"}, {"name": "left", "type": "integer"}]
    await rig.me.tables.create(Table(name="stock", fields=fields))


def table(operation, **more):
    return step("custom-table", table="stock", operation=operation, keys=["sku"], **more)


async def test_steps_write_upsert_update_and_read(rig):
    upserts = foreach("@input.all", table("upsert", values=["@item"], fields={"left": 2}))
    missing = table("update", values=["z"], fields={"left": 9})
    first = table("write", values=["a"], fields={"left": "1"})
    await rig.up(workflow(first, upserts, missing, table("read", values=["a"], fields=["left"])))
    await stock(rig)
    assert (await rig.start(all=["a", "b", "b"])).result == [{"left": 2}]
    stored = await rig.me.tables.rows("stock", 10)
    assert [(row["sku"], row["left"]) for row in stored.values()] == [("b", 2), ("a", 2)]
    assert len(await rig.audit("table_changed")) == 4


async def test_a_repeated_write_adds_one_row(rig):
    await rig.up(workflow(step("do")))
    await stock(rig)
    await (resources := Resources(rig.store, rig.clock)).refresh()
    catalogs, run = Catalogs(rig.config, rig.store, resources), await rig.start()
    tables = Tables(rig.store, resources, catalogs, rig.clock, CALLER, run, "the call's key")
    for _ in range(2):
        await tables.perform(Operation(table="stock", operation="write", fields={"sku": "a"}))
    assert len(await tables.rows("stock", {}, 10)) == 1


async def test_a_caller_cannot_override_what_a_registration_fixes(rig, model):
    look = {"name": "look", "kind": "custom-table", "table": "stock", "operation": "read"}
    model.will(turn(call("look", operation="write"), call("look")), complete())
    await rig.up(workflow(react("look")), actions=[look])
    await stock(rig)
    await rig.start()
    assert "look fixes operation" in model.told()[0]
    assert model.told()[1] == "[]"


@pytest.fixture
def shop(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as db:
        db.executescript("CREATE TABLE people (name); INSERT INTO people VALUES ('a'), ('b')")
    return f"sqlite:///{tmp_path}/shop.db"


def sql(name, datasource, query, **more):
    return {"name": name, "kind": "db", "datasource": datasource, "query": query, **more}


async def test_sql_values_are_bound_and_never_code(rig, shop):
    add = sql("add", "orgconfig:db", "INSERT INTO people VALUES ($1)", params=["@input.name"])
    find = sql("find", shop, "SELECT name, '$1:x' AS text FROM people WHERE name IN ($2, $1)")
    steps = [
        step("add", name="@input.text"),
        step("find", params=["@input.text", "@add.rows_affected"]),
    ]
    await rig.up(workflow(*steps), actions=[add, find])
    await rig.me.secrets.set("db", shop)
    hostile = "x' OR 1=1; DROP TABLE people; --"
    assert (await rig.start(text=hostile)).result == [{"name": hostile, "text": "$1:x"}]
    with pytest.raises(Invalid, match="cannot hold"):
        await rig.up(actions=[sql("find", shop, "SELECT {{name}}")])


async def test_sql_never_reaches_the_own_database_and_cannot_run_for_ever(rig, shop, tmp_path):
    endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT count(*) FROM n"
    for action, cause in (
        (sql("q", rig.database, "DELETE FROM questions"), "sayso's own database"),
        (sql("q", shop, f"ATTACH '{tmp_path}/sayso.db' AS own"), "not authorized"),
        (sql("q", shop, endless, timeout="0.5s"), "interrupted"),
    ):
        await rig.up(workflow(step("q")), actions=[action])
        assert cause in (await rig.start()).error


@needs_postgres
async def test_sql_on_postgresql_commits_and_gives_plain_json(rig):
    async with scratch_database() as url:
        queries = {
            "make": "CREATE TABLE paid (amount numeric, day date DEFAULT '2030-01-31')",
            "add": "INSERT INTO paid (amount) VALUES ($1)",
            "read": "SELECT * FROM paid",
        }
        steps = [
            step("make"),
            step("add", params=[2]),
            step("read"),
            step("do", what=["@add", "@read"]),
        ]
        await rig.up(workflow(*steps), actions=[sql(name, url, x) for name, x in queries.items()])
        rows = [{"amount": 2, "day": "2030-01-31"}]
        assert (await rig.start()).result == [{"rows_affected": 1}, rows]
        assert "already exists" in (await rig.start()).error
