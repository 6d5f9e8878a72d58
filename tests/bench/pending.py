"""Times `pending` behind other people's questions: `python -m tests.bench.pending [COUNT]`."""

import asyncio
import sys
import tempfile
import time

import sayso
from tests.interface.test_pending import multiply, pending
from tests.kit.definitions import COLLEAGUE, approval, settings, workflow
from tests.kit.rigs import Rig


async def measure(approver, count, path):
    written = settings({"approvers": [approver]}, {"mine": {"approvers": [COLLEAGUE]}})
    flows = [workflow(approval()), workflow(approval(), name="mine", policy="mine")]
    rig = Rig(path, None)
    async with sayso.Engine.open(sayso.Config.of(written, definitions=flows), path) as rig.engine:
        await rig.start()
        await multiply(rig, count)
        run, seconds = await rig.start("mine"), []
        for _ in range(5):
            began = time.perf_counter()
            assert await pending(rig, COLLEAGUE) == [run.id]
            seconds.append(time.perf_counter() - began)
    print(f"Behind {count:,} for {approver}: {min(seconds) * 1_000:.0f} ms, the best of five")


if __name__ == "__main__":
    for approver in ("U0APPROVER", "requester"):
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(measure(approver, int([*sys.argv, 100_000][1]), f"{folder}/sayso.db"))
