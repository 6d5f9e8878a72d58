"""Times `backtest` and `insights` on a large audit: `python -m tests.bench.insights [COUNT]`."""

import asyncio
import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import sayso
from tests.kit.definitions import settings, step, workflow
from tests.kit.rigs import Rig

ACTION = """import sayso
@sayso.action(approval={gate})
def refund(order: str, amount: float): ...
"""
DRAFT = [{"when": {"greaterThan": ["@input.amount", 60]}, "policy": "default"}, {"policy": "none"}]


def configure(folder, gate):
    flow = workflow(step("refund", order="@input.order", amount="@input.amount"))
    for name, text in {
        "sayso.yaml": json.dumps(settings()),
        "workflows/flow.json": json.dumps(flow),
        "actions/refund.py": ACTION.format(gate=gate),
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


async def decide_one(folder):
    rig = Rig(None, None)
    config = sayso.Config.load(folder / "config")
    async with sayso.Engine.open(config, str(folder / "sayso.db")) as rig.engine:
        await rig.start(order="ORD-1", amount=10)
        await rig.answer()


def copies(entries, count):
    """Of one real cycle, over 80 days. Amounts differ, and one in twenty above 100 is denied."""
    chance, now = random.Random(1), time.time()
    for number in range(count):
        at, run = now - 80 * 86_400 * (1 - number / count), f"run-{chance.getrandbits(50):x}"
        amount, wait = round(chance.uniform(1, 500), 2), chance.expovariate(1 / 600)
        denied = amount > 100 and chance.random() < 0.05
        for type, text in entries:
            data = json.loads(text)
            if type == "asked":
                data["fields"] = {"order": f"ORD-{number}", "amount": amount}
            elif denied:
                data["approved"] = False
            yield at + wait * (type != "asked"), type, run, run, f"q-{number}", json.dumps(data)


def measure(folder, *words, stdout=None):
    began = time.perf_counter()
    command = [Path(sys.executable).with_name("sayso"), *words]
    environment = os.environ | {"SAYSO_DATABASE_URL": str(folder / "sayso.db")}
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=stdout) as process:
        _, _, used = os.wait4(process.pid, 0)
    print(
        f"== {' '.join(words)}: {time.perf_counter() - began:.1f} s, "
        f"{used.ru_utime + used.ru_stime:.1f} s of CPU, {used.ru_maxrss / 1024:.0f} MB at most",
        flush=True,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        configure(folder / "config", True)
        configure(folder / "draft", DRAFT)
        asyncio.run(decide_one(folder))
        with closing(sqlite3.connect(folder / "sayso.db")) as database, database:
            database.executemany(
                "INSERT INTO audit (org, policy, at, type, root_id, run_id, question_id, data) "
                "VALUES ('default', 'default', ?, ?, ?, ?, ?, ?)",
                copies(
                    database.execute("SELECT type, data FROM audit").fetchall(),
                    int([*sys.argv, 100_000][1]),
                ),
            )
        measure(folder, "backtest", "--config", "draft")
        measure(folder, "insights")
