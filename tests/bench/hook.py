"""What a coding agent waits for on a call that needs no approval: `python -m tests.bench.hook`."""

import asyncio
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.kit.processes import Terminal

ROUNDS = 60
CALL = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git diff"}}


def children_cpu():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def measure(name, command, env):
    wall, cpu = [], []
    for _ in range(ROUNDS + 1):
        began, used = time.perf_counter(), children_cpu()
        done = subprocess.run(
            command, input=json.dumps(CALL).encode(), env=env, capture_output=True
        )
        wall.append((time.perf_counter() - began) * 1_000)
        cpu.append((children_cpu() - used) * 1_000)
        assert (done.returncode, done.stdout) == (0, b""), done
    wall, cpu = wall[1:], cpu[1:]  # The first caches bytecode.
    high = statistics.quantiles(wall, n=20)[-1]
    print(f"{name}: CPU {statistics.median(cpu):.0f} ms", end=", ")
    print(f"wall {statistics.median(wall):.0f} ms", end=", ")
    print(f"95th percentile {high:.0f} ms, fastest {min(wall):.0f} ms")


async def main(folder):
    terminal = Terminal(folder)
    try:
        demo = await terminal.serve("demo", "--port", "0")
        env = terminal.env | {"SAYSO_URL": demo.url, "PYTHONDONTWRITEBYTECODE": ""}
        sayso = Path(sys.executable).with_name("sayso")
        measure("Python alone", [sys.executable, "-c", ""], env)
        measure("sayso hook", [sayso, "hook", "claude-code", "--source", "coding"], env)
        print(f"Load: {os.getloadavg()[0]:.1f}")
    finally:
        await terminal.close()


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(Path(folder)))
