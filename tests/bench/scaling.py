"""How a foreach and the matcher grow, and how promptly Slack is answered meanwhile.

python -m tests.bench.scaling
"""

import asyncio
import json
import tempfile
import time
from pathlib import Path

import sayso
from sayso_bot.playground import Playground
from tests.kit.definitions import APPROVALS, REQUESTER, foreach, step, workflow
from tests.kit.rigs import SlackRig
from tests.kit.servers import ModelServer

EACH = foreach("@input.rows", step("do", what="@item"), max_concurrency=50, collect_results=True)
SIDES = {"left": "@input.rows", "right": "@input.others", "matchOn": ["currency"]}
MATCHER = step("matcher", tolerance=0.5, **SIDES)


async def measure(rig, size):
    rows = [{"currency": "EUR", "amount": n} for n in range(size)]
    others = [row | {"amount": row["amount"] + 0.25} for row in reversed(rows)]
    began, slowest = time.perf_counter(), 0
    caller = sayso.Caller(who=REQUESTER, route="bench")
    run = await rig.engine.start("flow", {"rows": rows, "others": others}, caller)
    ending = asyncio.create_task(rig.engine.wait(run.id))
    while not ending.done():
        typed = time.perf_counter()
        await rig.slack.command(REQUESTER, APPROVALS, "pending")
        slowest = max(slowest, time.perf_counter() - typed)
        await asyncio.wait([ending], timeout=0.05)
    assert (await ending).status == "completed"
    seconds, stored = time.perf_counter() - began, (await ending).stored_bytes
    return {"seconds": round(seconds, 2), "bytes": stored, "slowest_ack_ms": round(slowest * 1e3)}


async def main(folder):
    cases = {"foreach": (EACH, [1_000, 10_000]), "matcher": (MATCHER, [1_000, 10_000, 100_000])}
    slack = Playground()
    async with slack.serving(), ModelServer() as model:
        for name, (written, sizes) in cases.items():
            rig = SlackRig(str(folder / f"{name}.db"), model, slack)
            await rig.up(workflow(written))
            await measure(rig, 10)
            for size in sizes:
                print(json.dumps({"case": name, "size": size} | await measure(rig, size)))
            await rig.down()


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(Path(folder)))
