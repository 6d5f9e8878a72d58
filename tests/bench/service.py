"""The service as a real process: `python -m tests.bench.service clicks`, or `paused [COUNT]`."""

import asyncio
import json
import os
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import sayso
from sayso.interface import SERVICE
from sayso.store import schema
from sayso_bot.playground import Playground
from tests.bench.harness import closed_loop, process_status
from tests.bench.search import NUMBERS
from tests.kit.definitions import (
    APPROVALS,
    APPROVER,
    REQUESTER,
    agent,
    approval,
    settings,
    step,
    workflow,
)
from tests.kit.processes import Terminal
from tests.kit.servers import ModelServer, call, turn

WAITING = workflow(approval(), step("noop"))
BUSY = agent(name="busy", max_iterations=1_000)
CALLER = sayso.Caller(who="key:bench", route="bench")


async def fill(folder, count):
    """Pause that many runs, as if their cards had been posted."""
    config = sayso.Config.load(folder / "config")
    async with sayso.Engine.open(config, folder / "sayso.db") as engine:

        async def pause(_):
            await engine.wait((await engine.start("flow", {}, CALLER)).id, or_asks=True)

        await closed_loop(pause, count, 50, 3_600)
    with closing(sqlite3.connect(folder / "sayso.db")) as db, db:
        db.execute("UPDATE notices SET due = NULL")


async def copy(folder, count):
    """Add that many copies of one paused run, with all its rows."""
    with closing(sqlite3.connect(folder / "sayso.db")) as db, db:
        db.execute("PRAGMA cache_size = -500000")
        run, question = db.execute("SELECT run_id, id FROM questions").fetchone()
        for table, (column, id) in {
            schema.runs: ("id", run),
            schema.journal: ("run_id", run),
            schema.effects: ("run_id", run),
            schema.questions: ("run_id", run),
            schema.notices: ("subject", question),
            schema.audit: ("root_id", run),
        }.items():
            values = {x.name: f'"{x.name}"' for x in table.c if x is not table.autoincrement_column}
            names = ", ".join(values.values())
            for name, value in values.items():
                renamed = (
                    f"replace(replace({value}, '{run}', 'run-' || n), '{question}', 'q-' || n)"
                )
                values[name] = f"iif(typeof({value}) = 'text', {renamed}, {value})"
            values |= {"indexed": "revision"} if table is schema.runs else {}
            one = f"SELECT * FROM {table.name} WHERE {column} = '{id}'"
            db.execute(
                f"{NUMBERS.format(1, count)}, one AS MATERIALIZED ({one}) "
                f"INSERT INTO {table.name} ({names}) "
                f"SELECT {', '.join(values.values())} FROM ns CROSS JOIN one"
            )
    config = sayso.Config.load(folder / "config")
    async with sayso.Engine.open(config, folder / "sayso.db", work=False) as engine:
        await engine.session(SERVICE).audit_chain.seal()


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


async def paused(terminal, slack, most=1_000_000):
    for add, before, count in ((fill, 0, 1_000), (copy, 1_000, int(most))):
        await add(terminal.folder, count - before)
        figures = {"paused": count}
        starts = []
        for _ in range(3):
            began = time.perf_counter()
            service = await terminal.serve()
            starts.append(time.perf_counter() - began)
            await slack.connected()
            acks = [await slack.command(REQUESTER, APPROVALS, "status") for _ in range(7)]
            cpu = cpu_seconds(service.pid)
            await asyncio.sleep(10 * (len(starts) == 3))
            figures["idle_cpu_percent"] = (cpu_seconds(service.pid) - cpu) * 10
            figures["serve_mb"] = process_status("VmRSS", service.pid) / 1024
            await terminal.kill(service)
        figures["start_s"] = statistics.median(starts)
        figures["status_ms"] = statistics.median(ack.seconds for ack in acks) * 1e3
        print(json.dumps({name: round(value, 2) for name, value in figures.items()}), flush=True)


async def clicks(terminal, slack, rate=100, count=1_000, agents=10):
    async def think(_):
        await asyncio.sleep(0.5)
        return turn(call("__store_memory__", key="k", value=time.time()))

    await fill(terminal.folder, count)
    with closing(sqlite3.connect(terminal.folder / "sayso.db")) as db:
        ids = [id for (id,) in db.execute("SELECT id FROM questions")]
    async with ModelServer() as model:
        model.otherwise = think
        terminal.use(slack, model)
        await terminal.serve()
        for name in ["flow", *["busy"] * agents]:
            await slack.command(REQUESTER, APPROVALS, f"run {name}")
        card = (await slack.until(lambda: [x for x in slack.messages() if x.buttons], 30))[0]
        await model.until(agents * 3)
        await slack.click(APPROVER, card, "Approve")
        # Slack takes a second for each card, so the other clicks are copies of this one.
        payload, sent, turns = slack.last_payload, [], len(model.received)
        began = time.perf_counter()
        for index, id in enumerate(ids):
            await asyncio.sleep(began + index / rate - time.perf_counter())
            action = payload["actions"][0] | {"block_id": f"{id}:0:0"}
            copy = payload | {"actions": [action], "container": {"type": "view"}}
            sent.append(asyncio.create_task(slack.deliver("interactive", copy)))
        acks, took = await asyncio.gather(*sent), time.perf_counter() - began
        turns = len(model.received) - turns
    assert all(ack.ok for ack in acks) and not slack.ephemerals(APPROVER), acks[-1]
    times = sorted(round(ack.seconds * 1e3, 1) for ack in acks)
    figures = {"p50_ms": times[count // 2], "p99_ms": times[count * 99 // 100], "max_ms": times[-1]}
    print(json.dumps({"clicks_per_s": round(count / took), "model_turns": turns} | figures))


async def main(folder, name, *arguments):
    terminal, slack = Terminal(folder), Playground()
    terminal.configure(settings(limits={"starts_per_key": 10**9}), [], [WAITING, BUSY])
    terminal.write("config/actions/noop.py", "import sayso\n@sayso.action\nasync def noop(): ...")
    try:
        async with slack.serving():
            terminal.use(slack)
            await {"paused": paused, "clicks": clicks}[name](terminal, slack, *arguments)
    finally:
        await terminal.close()


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(Path(folder), *sys.argv[1:]))
