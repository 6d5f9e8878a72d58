"""What the gateway adds to an ungated call: `python -m tests.bench.gateway [CALLS]`.

The action does nothing, so the whole round trip to a real `sayso serve` is the gateway's cost.
"""

import asyncio
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client

from sayso_bot.playground import Playground
from tests.kit.definitions import settings
from tests.kit.processes import Terminal

ACTION = "import sayso\n@sayso.action\nasync def echo(n: int):\n    return {'n': n}"
WARM_UP = 50


def cpu_of(pid):
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(each.read_text().split()[0]) for each in threads) / 1e9


async def measure(service, token, mode, calls):
    times, headers = [], {"Authorization": f"Bearer {token}"}
    async with httpx2.AsyncClient(headers=headers, trust_env=False) as http:
        transport = streamable_http_client(f"{service.url}/mcp", http_client=http)
        async with mcp.Client(transport, mode=mode) as client:
            await client.list_tools()
            for n in range(WARM_UP + calls):
                if n == WARM_UP:
                    before = cpu_of(service.pid), time.process_time()
                began = time.perf_counter()
                result = await client.call_tool("echo", {"n": n})
                times.append((time.perf_counter() - began) * 1e3)
                assert result.structured_content == {"n": n}, result
            version = client.protocol_version
    cuts = statistics.quantiles(times[WARM_UP:], n=100)
    figures = {
        "median_ms": cuts[49],
        "p95_ms": cuts[94],
        "service_cpu_ms": (cpu_of(service.pid) - before[0]) / calls * 1e3,
        "client_cpu_ms": (time.process_time() - before[1]) / calls * 1e3,
    }
    return {"protocol": version} | {name: round(ms, 1) for name, ms in figures.items()}


async def main(folder, calls=500):
    terminal, slack = Terminal(folder), Playground()
    terminal.configure(settings(limits={"starts_per_key": 10**9}), [], [])
    terminal.write("config/actions/echo.py", ACTION)
    try:
        made = await terminal.run("key", "create", "bench", "--scope", "run", "--action", "echo")
        async with slack.serving():
            terminal.use(slack)
            service = await terminal.serve()
            for mode in ("auto", "legacy"):
                print(json.dumps(await measure(service, made.out.strip(), mode, int(calls))))
    finally:
        await terminal.close()


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(Path(folder), *sys.argv[1:]))
