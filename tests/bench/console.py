"""Times each page of the console: `python -m tests.bench.console [RUNS] [DATABASE]`.

Two real runs, one that was approved and one that failed, are copied by SQL with their journals.
Every fourth copy gets the question and its four audit entries too. A database that is named,
by path or URL, is filled once and then kept.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from functools import partial
from types import SimpleNamespace

import sqlalchemy as sa

import sayso
from sayso.store import schema
from sayso.store.search.indexing import IDS_A_SECOND
from sayso_bot.playground import Playground
from sayso_bot.service.app import favour_latency
from tests.bench.search import NUMBERS
from tests.console.kit import signed_in
from tests.kit.definitions import APPROVER, LEAD, REQUESTER, approval, foreach, step, workflow
from tests.kit.rigs import SlackRig

APART, STEPS = 30, 10_000
"""Seconds between two runs, so that a million take about a year."""
PLAN = "\n".join(f"+ resource aws_instance web_{n} ami-{n * 7919:08x}" for n in range(2_000))


@sayso.action(approval="default")
async def refund(order: str, amount: int):
    if not amount:
        raise sayso.ActionFailed("There is nothing to refund.")


FLOWS = [
    workflow(step("refund", order="@input.order", amount="@input.amount"), name="refunds"),
    workflow(foreach("@input.all", step("do", what="@each"), collect_results=True), name="long"),
    workflow(step("refund", order="@input.plan", amount=1), name="plan"),
    workflow(approval(), name="ask"),
]


def copy(run, which, began, first, last, connection):
    id, at = "'run-' || n", f"{began} + n * {APART}"
    own = {"run_id": id, "root_id": id, "at": at, "requester": "'U0' || (n % 500)"}
    tables = {
        schema.runs: {"id": id, "created_at": at, "ended_at": f"{at} + 600", "indexed": "revision"},
        schema.journal: {},
        schema.questions: {"id": "'q-' || n", "asked_at": at},
        schema.audit: {
            "question_id": "'q-' || n",
            "at": f"{at} + CASE WHEN type = 'asked' THEN 0 ELSE n % 977 END",
        },
    }
    numbers = NUMBERS.format(first, last)
    for table, values in tables.items():
        names = [each.name for each in table.c if (table.name, each.name) != ("audit", "id")]
        chosen = ", ".join((own | values).get(each, f'one."{each}"') for each in names)
        owner = "id" if table is schema.runs else "run_id"
        rows = f"SELECT * FROM {table.name} WHERE {owner} = '{run.id}'"
        order = ""
        if table in (schema.questions, schema.audit):
            rows, order = f"{rows} AND root_id = '{run.id}'", " AND n % 4 = 0 ORDER BY n, one.id"
        into = f"""INSERT INTO {table.name} ("{'", "'.join(names)}")"""
        selected = f"SELECT {chosen} FROM ns CROSS JOIN ({rows}) AS one WHERE {which}{order}"
        connection.execute(sa.text(f"{numbers} {into} {selected}"))
    terms = (
        f"'''name=refunds'' ''status={run.status}'' ''channel=c0approvals'' ''requester=u0' || "
        "(n % 500) || ''' ''refund'' ''ord'' ''ord_' || n || ''' ''' || n || ''''"
    )
    terms = f"CAST({terms} AS tsvector)" if connection.dialect.name == "postgresql" else terms
    entry = f"CAST({at} AS BIGINT) * {IDS_A_SECOND} + 1, {id}, {terms}"
    connection.execute(
        sa.text(f"{numbers} INSERT INTO search SELECT {entry} FROM ns WHERE {which}")
    )


async def fill(rig, count):
    await rig.start("refunds", order="ORD-1", amount=10)
    approved = await rig.answer()
    await rig.start("refunds", order="ORD-2", amount=0)
    failed, began = await rig.answer(), int(rig.clock.now()) + APART
    await rig.down()
    database = rig.store.database
    for first in range(0, count, 2_000):
        for run, which in ((approved, "n % 50 > 0"), (failed, "n % 50 = 0")):
            await database.write(
                partial(copy, run, which, began, first, min(first + 2_000, count) - 1)
            )
    await database.write(lambda it: database.shared and it.exec_driver_sql("ANALYZE"))
    await rig.store.audit_chain.seal()
    rig.clock.advance(f"{count * APART + 1_000}s")
    await rig.restart()
    await rig.start("long", all=list(range(STEPS)))
    await rig.start("plan", plan=PLAN)
    for _ in range(50):
        await rig.start("ask")


async def measure(visitor, title, path):
    took, used = [], time.process_time()
    for _ in range(9):
        began = time.perf_counter()
        page = await visitor(path)
        took.append((time.perf_counter() - began) * 1e3)
        assert page.status == 200, page.text
    cpu = (time.process_time() - used) / len(took) * 1e3
    median, rows = statistics.median(took), page.html.count("<li id=")
    print(
        f"{title}: median {median:.0f} ms, most {max(took):.0f}, CPU {cpu:.0f}, {rows} rows",
        flush=True,
    )


async def main(count, url):
    async with (slack := Playground()).serving():
        rig = SlackRig(url, SimpleNamespace(url="http://127.0.0.1/unused"), slack)
        await rig.up(*FLOWS, actions=[refund])
        if await rig.store.run("run-0"):
            rig.clock.advance(f"{count * APART + 1_000}s")
        else:
            await fill(rig, count)
        favour_latency()
        operator, member, requester = [await signed_in(rig, x) for x in (LEAD, APPROVER, REQUESTER)]
        await rig.store.indexer.catch_up()
        newest = await rig.runs(since=rig.clock.now() - 10)
        long, plan = (next(x for x in newest if x.name == name) for name in ("long", "plan"))
        (question,) = await rig.engine.open_questions(plan)
        for who, visitor in {"an operator": operator, "a member": member}.items():
            for query in ("", "search=ORD-12345", "status=failed", "status=stale", "status=parked"):
                await measure(visitor, f"Runs ?{query}, for {who}", f"?{query}")
            await measure(visitor, f"Runs, far back, for {who}", f"?after=run-{count // 2}")
        await measure(member, "A run", f"/runs/run-{count // 2 + 4}")
        await measure(requester, f"A run of {STEPS:,} steps", f"/runs/{long.id}")
        await measure(requester, "Its page 50", f"/runs/{long.id}?page=50")
        await measure(member, "A question of 2,000 lines", f"/questions/{question.id}")
        for path, done in {
            "/insights": "Questions asked",
            "/insights?days=90": "Questions asked",
            "/audit": "hash chain holds",
        }.items():
            began = time.perf_counter()
            await measure(operator, f"{path}, while it is counted", path)
            while done not in (await operator(path)).text:  # noqa: ASYNC110
                await asyncio.sleep(1)
            print(f"{path} was complete after {time.perf_counter() - began:.0f} s")
            await measure(operator, path, path)
        for query in ("type=absent", "until=200d", "since=1d&who=U0NOBODY", "run=run-77"):
            await measure(operator, f"/audit?{query}", f"/audit?{query}")
        await rig.down()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        count, url = [*sys.argv[1:], *["1000000", f"{folder}/sayso.db"][len(sys.argv) - 1 :]]
        asyncio.run(main(int(count), url))
