"""Searching many runs: `python -m tests.bench.search [RUNS] [postgresql://EMPTY]`.

A thousand real runs are indexed, and timed. SQL then copies one of them, with entries in the
index's own form, since a million real runs would take twenty minutes.
"""

import asyncio
import statistics
import sys
import tempfile
import time

import sqlalchemy as sa

import sayso
from sayso.interface import SERVICE, RunFilter
from sayso.interface.views import RunSearch
from sayso.store.connect import open_database
from sayso.store.schema import runs
from sayso.store.search.indexing import IDS_A_SECOND, Indexer

REAL, BEGAN = 1_000, 1_700_000_000
NUMBERS = "WITH RECURSIVE ns(n) AS (SELECT {} UNION ALL SELECT n + 1 FROM ns WHERE n < {}) "
TERMS = (
    "'''name=refund'' ''status=completed'' ''requester=u0' || (n % 500) || ''' ''refund'' ''ord'' "
    "''ord_' || n || ''' ''' || n || ''' ''c' || (n % 50000) || '@example.com'' ''charged'''"
)
SEARCHES = {
    "An order": {"search": "ORD-12345"},
    "An address": {"search": "c77@example.com"},
    "A word in every run": {"search": "charged"},
    "A word in none": {"search": "absent"},
    "A common word, long ago": {"search": "charged", "until": "2023-11-20"},
    "A word and a requester": {"search": "charged", "requester": "U077"},
    "A status that no run has": {"status": "failed"},
}


def copy(first, last, connection):
    own = {
        "id": "'run-' || n",
        "root_id": "'run-' || n",
        "requester": "'U0' || (n % 500)",
        "created_at": f"{BEGAN} + n * 30",
    }
    values = ", ".join(own.get(each.name, f'one."{each.name}"') for each in runs.c)
    names = ", ".join(f'"{each.name}"' for each in runs.c)
    terms = f"CAST({TERMS} AS tsvector)" if connection.dialect.name == "postgresql" else TERMS
    one = "(SELECT * FROM runs ORDER BY created_at DESC LIMIT 1) AS one"
    id = f"CAST({own['created_at']} AS BIGINT) * {IDS_A_SECOND} + 1"
    for statement in (
        f"INSERT INTO runs ({names}) SELECT {values} FROM ns, {one}",
        f"INSERT INTO search SELECT {id}, {own['id']}, {terms} FROM ns",
    ):
        connection.execute(sa.text(NUMBERS.format(first, last) + statement))


async def main(count, url):
    refund = {"name": "refund", "definition": {"actions": [{"type": "noop"}]}}

    async def noop():
        return "Refunded"

    settings = {"policies": {"default": {"approvers": ["U0A"]}}, "limits": {"starts_per_key": REAL}}
    config = sayso.Config.of(settings, actions=[noop], definitions=[refund])
    async with sayso.Engine.open(config, url, work=False) as engine:
        me, database = engine.session(SERVICE), open_database(url)
        given = [{"order": f"NEW-{n}", "to": f"n{n}@example.com"} for n in range(REAL)]
        async with engine.working(in_passing=True):
            await asyncio.gather(*(me.runs.start("refund", each) for each in given))
            await engine.settle()
        began = time.process_time()
        await Indexer(database).catch_up()
        print(f"Indexing: {(time.process_time() - began) / REAL * 1e3:.2f} ms of CPU for each run")
        for first in range(0, count, 100_000):
            last = min(first + 100_000, count) - 1
            await database.write(lambda it, span=(first, last): copy(*span, it))
        await database.write(lambda it: database.shared and it.exec_driver_sql("ANALYZE"))
        await database.close()
        for title, asked in SEARCHES.items():
            took = []
            for _ in range(9):
                began = time.perf_counter()
                found = await me.runs.search(RunSearch(**asked), RunFilter(), 20)
                took.append((time.perf_counter() - began) * 1e3)
            median = statistics.median(took)
            print(f"{title}: {len(found)} found, median {median:.0f} ms, least {min(took):.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        count, url = [*sys.argv[1:], *["1000000", f"{folder}/sayso.db"][len(sys.argv) - 1 :]]
        asyncio.run(main(int(count), url))
