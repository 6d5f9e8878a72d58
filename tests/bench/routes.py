"""What each route costs on a database in use: `python -m tests.bench.routes [COUNT]`.

It measures at COUNT runs and at ten times that. Figures are ms of CPU: of a real `sayso serve`, of
a command, or of this process.
"""

import asyncio
import json
import random
import resource
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import httpx

import sayso
from sayso.interface import SERVICE, RunFilter
from sayso_bot.playground import Playground
from tests.bench.harness import closed_loop
from tests.kit.definitions import (
    APPROVALS,
    APPROVER,
    GENERAL,
    LEAD,
    REQUESTER,
    approval,
    foreach,
    settings,
    step,
    workflow,
)
from tests.kit.processes import Terminal

FLOWS = {
    "asks": (4, [approval()]),
    "ends": (5, [step("work")]),
    "fails": (1, [step("work", fail=True)]),
    "large": (0, [foreach("@input.items", step("work"), max_concurrency=20), approval()]),
}
ACTION = "import sayso\n@sayso.action\nasync def work(fail: bool = False):\n    assert not fail"


async def fill(folder, more, items):
    """Add that many runs of mixed kinds, and return one more, of `items` steps."""
    config, choose = sayso.Config.load(folder / "config"), random.Random(more)
    async with sayso.Engine.open(config, folder / "sayso.db") as engine:

        async def start(name, **input):
            channel = choose.choice([APPROVALS, GENERAL])
            caller = sayso.Caller(who=REQUESTER, route="bench", channel=channel)
            return await engine.wait((await engine.start(name, input, caller)).id, or_asks=True)

        names = [name for name, (weight, _) in FLOWS.items() for _ in range(weight)]
        await closed_loop(lambda _: start(choose.choice(names)), more, 50, 3_600)
        large = await start("large", items=list(range(items)))
        me = engine.session(SERVICE)
        figures = {
            "python: list": await cost(time.process_time, me.runs.newest, RunFilter(None), 50),
            "python: large run": await cost(time.process_time, me.runs.details, large),
        }
    with closing(sqlite3.connect(folder / "sayso.db")) as db, db:
        db.execute("UPDATE notices SET due = NULL")
    return large, figures


async def cost(cpu, work, *arguments, times=10):
    await work(*arguments)
    before = cpu()
    for _ in range(times):
        await work(*arguments)
    return round((cpu() - before) / times * 1e3)


async def measure(terminal, slack, token, large):
    service = await terminal.serve()
    await slack.connected()
    http = httpx.AsyncClient(base_url=service.url, headers={"Authorization": f"Bearer {token}"})

    def served():
        threads = Path(f"/proc/{service.pid}/task").glob("*/schedstat")
        return sum(int(each.read_text().split()[0]) for each in threads) / 1e9

    def commands():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    async def type(text):
        assert (await slack.command(REQUESTER, APPROVALS, text)).ok

    async def home(user):
        before = len(slack.calls)
        await slack.open_home(user)
        await slack.until(lambda: any(x.method == "views.publish" for x in slack.calls[before:]))

    async def get(path):
        (await http.get(path)).raise_for_status()

    async def run(words):
        assert (await terminal.run(*words.split())).code == 0

    figures = {}
    async with http:
        for name, text in {"status": "status", "large run": f"status {large.id}"}.items():
            figures[f"slack: {name}"] = await cost(served, type, text)
        for path in ("/runs", "/questions", "/audit", "/metrics", f"/runs/{large.id}/status"):
            figures[f"GET {path.replace(large.id, 'LARGE')}"] = await cost(served, get, path)
    for name, user in {"approver": APPROVER, "operator": LEAD}.items():
        figures[f"slack: Home of an {name}"] = await cost(served, home, user, times=2)
    for name, words in {"runs": "runs", "show LARGE": f"show {large.id}"}.items():
        figures[f"sayso {name}"] = await cost(commands, run, words, times=1)
    await terminal.kill(service)
    return figures


async def main(folder, count=1_000):
    terminal, slack, count = Terminal(folder), Playground(), int(count)
    flows = [workflow(*steps, name=name) for name, (_, steps) in FLOWS.items()]
    terminal.configure(settings(limits={"starts_per_person": 10**9}), [], flows)
    terminal.write("config/actions/work.py", ACTION)
    try:
        token = (await terminal.run("key", "create", "bench", "--scope", "admin")).out.strip()
        async with slack.serving():
            terminal.use(slack)
            for before, size in ((0, count), (count, count * 10)):
                large, figures = await fill(folder, size - before, size // 10)
                figures |= await measure(terminal, slack, token, large)
                print(json.dumps({"runs": size} | figures), flush=True)
    finally:
        await terminal.close()


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(Path(folder), *sys.argv[1:]))
