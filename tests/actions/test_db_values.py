"""Every JSON type into every ordinary column type, and back. Values are written as JSON text."""

import sqlite3
from contextlib import closing
from types import SimpleNamespace

import asyncpg
import pytest

from sayso.actions.db import DbAction
from sayso.base.errors import ActionFailed, Invalid, NotDone, OutcomeUnknown
from sayso.base.limits import Limits
from sayso.base.values import dumps, loads
from tests.kit.definitions import step, workflow
from tests.kit.postgres import needs_postgres, scratch_database

SAME, REFUSED = "same", "refused"
# Each is refused by a column unless its row lists it.
SAMPLES = ("true", "58", "41.7", '"word"', '["a"]', '{"a":1}')
AS_TEXT = {"true": '"true"', "58": '"58"', "41.7": '"41.7"', '"word"': SAME}
NESTED = {'["a"]': r'"[\"a\"]"', '{"a":1}': r'"{\"a\": 1}"'}
WHOLE = {"58": SAME, '"58"': "58", "41.0": "41", '"41.7"': REFUSED, "1e30": REFUSED}
FRACTIONS = {"58": SAME, "41.7": SAME, "12.35": SAME, '"0.1"': "0.1", '"NaN"': SAME}
DOCUMENTS = dict.fromkeys((*SAMPLES, '"58"', '{"a":[19.90,null]}'), SAME) | {'"[1]"': "[1]"}
MOMENT = '"2031-03-01T09:30:00.123456Z"'
OFFSET = '"2031-03-01T09:30:00+02:00"'
POSTGRES = {
    "smallint": WHOLE | {"40000": REFUSED},
    "integer": WHOLE,
    "bigint": WHOLE | {"9007199254740993": SAME},
    "positive": WHOLE | {"-1": REFUSED},
    "numeric": FRACTIONS | {"19.90": SAME, "12345678901234567890.123456789": SAME},
    "numeric(6,2)": {"58": "58.00", "41.7": "41.70", "0.125": "0.13", "12345": REFUSED},
    "real": FRACTIONS,
    "float8": FRACTIONS | {'"-Infinity"': SAME, "0.30000000000000004": SAME},
    "boolean": {"true": SAME, "false": SAME, '"false"': "false", "1": "true"},
    "text": AS_TEXT | NESTED | {"19.90": '"19.90"', '"007 é"': SAME, r'"a\u0000"': REFUSED},
    "varchar(4)": AS_TEXT | {'"words"': REFUSED},
    "mood": {'"fine"': SAME},
    "uuid": {'"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"': SAME},
    "inet": {'"10.0.0.1"': SAME, '"10.0.0.1/8"': SAME},
    "bytea": {'"word"': SAME, '"+/8A"': SAME, '""': SAME, '"no Base64"': REFUSED},
    "json": DOCUMENTS,
    "jsonb": DOCUMENTS,
    "date": {
        **dict.fromkeys(('"2031-03-01"', '"9999-12-31"', '"infinity"'), SAME),
        **dict.fromkeys(('"03/04/2031"', '"2031-02-30"', "20310301", MOMENT), REFUSED),
        '"2031-03-01T00:00:00Z"': '"2031-03-01"',
    },
    "timestamp": {MOMENT: MOMENT.replace("Z", ""), '"2031-03-01T09:30:00"': SAME, OFFSET: REFUSED},
    "timestamptz": {
        MOMENT: SAME,
        OFFSET: '"2031-03-01T07:30:00Z"',
        '"2031-03-01"': '"2031-02-28T15:00:00Z"',
        '"infinity"': SAME,
    },
    "time": {'"09:30"': '"09:30:00"', '"09:30+02"': REFUSED},
    "interval": {'"1 month"': '"P1M"', '"P1DT2H"': SAME},
    "daterange": {'"[2031-03-01,2031-04-01)"': SAME},
    "pair": {'"(1,a)"': SAME},
    "integer[]": {"[]": SAME, "[[1,2],[3,null]]": SAME, '["58"]': "[58]", "[41.7]": REFUSED},
    "numeric[]": {"[19.90]": SAME},
    "text[]": {'["a"]': SAME, r'["","NULL",null,"a,\"b\\}"," "]': SAME},
    "mood[]": {'["fine"]': SAME},
    "jsonb[]": {'["a"]': SAME, '[{"a":1},[2]]': SAME},
}
NUMBERS = {"true": "1", "58": SAME, "41.7": SAME, '"word"': SAME, '"58"': "58"} | NESTED
TOO_LONG = dict.fromkeys(("9223372036854775808", "0.12345678901234567890"), REFUSED)
SQLITE = {
    "INTEGER": NUMBERS | TOO_LONG | {"9007199254740993": SAME},
    "NUMERIC": NUMBERS | TOO_LONG | {"12.35": SAME, "19.90": "19.9"},
    "REAL": NUMBERS | {"true": "1.0", "58": "58.0", '"58"': "58.0"},
    "TEXT": AS_TEXT | NESTED | {"true": '"1"', '"007"': SAME, MOMENT: SAME, r'"a\u0000"': SAME},
    "BLOB": NUMBERS | {'"58"': SAME},
}


async def ask(url, query, *params):
    action = DbAction(name="q", kind="db", datasource=url, query=query)
    call = SimpleNamespace(arguments={"params": list(params)}, secrets={}, approved=False)
    return await action.perform(call, SimpleNamespace(limits=Limits()))


async def wrong_cells(url, table):
    wrong = []
    for number, (column, listed) in enumerate(table.items()):
        await ask(url, f"CREATE TABLE t{number} (x {column})")
        for given, wanted in (dict.fromkeys(SAMPLES, REFUSED) | {"null": SAME} | listed).items():
            try:
                rows = await ask(
                    url, f"INSERT INTO t{number} VALUES ($1) RETURNING x", loads(given)
                )
                got = dumps(rows[0]["x"])
            except ActionFailed as error:
                got = repr(error) if isinstance(error, NotDone | OutcomeUnknown) else REFUSED
            if got != (given if wanted == SAME else wanted):
                wrong.append((column, given, got))
    return wrong


@pytest.fixture
async def postgres():
    """With defaults that print values in unusual ways."""
    async with scratch_database() as url:
        db = await asyncpg.connect(url)
        for setting in ("DateStyle='German'", "bytea_output=escape", "TimeZone='Asia/Tokyo'"):
            await db.execute(f"ALTER DATABASE {url.rpartition('/')[2]} SET {setting}")
        await db.execute(
            "CREATE TYPE mood AS ENUM ('fine'); CREATE TYPE pair AS (a int, b text);"
            "CREATE DOMAIN positive AS int CHECK (VALUE > 0);"
            "CREATE TABLE paid AS SELECT 41 AS id, 12.35 AS amount, '\\xff'::bytea AS raw"
        )
        await db.close()
        yield url


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as db:
        db.executescript("CREATE TABLE paid AS SELECT 41 AS id, 12.35 AS amount, x'ff' AS raw")
    return f"sqlite:///{tmp_path}/shop.db"


@needs_postgres
async def test_a_value_arrives_in_postgresql_or_is_refused(postgres):
    assert await wrong_cells(postgres, POSTGRES) == []
    found = await ask(
        postgres, "SELECT * FROM paid WHERE amount = $1 AND id = ANY($2)", 12.35, [41]
    )
    assert found == [{"id": 41, "amount": 12.35, "raw": "/w=="}]
    with pytest.raises(ActionFailed, match=r"\$1 must be a whole number"):
        await ask(postgres, "DELETE FROM paid WHERE id = $1", 41.7)


async def test_a_value_arrives_in_sqlite_or_is_refused(sqlite):
    assert await wrong_cells(sqlite, SQLITE) == []
    found = await ask(sqlite, "SELECT *, 9e999 AS far FROM paid WHERE amount = $1", 12.35)
    assert found == [{"id": 41, "amount": 12.35, "raw": "/w==", "far": "Infinity"}]
    assert await ask(sqlite, "DELETE FROM paid WHERE id = $1", 41.7) == {"rows_affected": 0}
    with pytest.raises(ActionFailed, match="Two columns are named id"):
        await ask(sqlite, "SELECT a.id, b.id FROM paid a, paid b")


@needs_postgres
async def test_a_run_keeps_digits_and_can_pass_the_time(rig, postgres):
    query = "SELECT $1::numeric AS amount, $2::timestamptz IS NOT NULL AS dated"
    action = {"name": "q", "kind": "db", "datasource": postgres, "query": query}
    await rig.up(workflow(step("q", params=["@input.amount", "@now"])), actions=[action])
    run = await rig.start(amount=loads("19.90"))
    assert dumps(run.result) == '[{"amount":19.90,"dated":true}]'


async def test_a_missing_parameter_is_found_before_anyone_is_asked(rig, sqlite):
    query = "SELECT $2, '$3', $$ $4 $$ -- $5"
    action = {"name": "q", "kind": "db", "datasource": sqlite, "query": query}
    with pytest.raises(Invalid, match=r"uses \$2"):
        await rig.up(actions=[action | {"params": [1]}])
    gated = action | {"query": "SELECT $1, $2", "approval": "default"}
    await rig.up(workflow(step("q", params=[1])), actions=[gated])
    assert "uses $2" in (await rig.start()).error
    assert await rig.questions() == []
