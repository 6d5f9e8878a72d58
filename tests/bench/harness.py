"""Drives the approval cycle on any contestant, and prints one line of JSON.

A cycle: start, a durable step, a durable pause, the answer, another step, the end. A contestant
has `start(id)`, `resume(id)`, `grow(steps)`, `stored_bytes()` and `info`.
"""

import argparse
import asyncio
import gc
import json
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing
from pathlib import Path

INPUT = {"requester": "U012AB3CD", "amount": 1250, "reason": "conference travel"}
ANSWER = {"approved": True, "by": "U045EF6GH"}


def arguments():
    flags = argparse.ArgumentParser()
    flags.add_argument("--mode", choices=["cycle", "paused", "grow"], default="cycle")
    flags.add_argument("--synchronous", choices=["FULL"], default="FULL", help="sayso has no other")
    flags.add_argument("--postgres", help="postgresql://USER@HOST:PORT")
    for name, usual in {"cycles": 1000, "concurrency": 50, "steps": 200}.items():
        flags.add_argument(f"--{name}", type=int, default=usual)
    for name, usual in {"seconds": 30, "think-ms": 0}.items():
        flags.add_argument(f"--{name}", type=float, default=usual)
    return flags.parse_args()


def size_of(database):
    """Bytes in use, by a SQLite file's path or a PostgreSQL URL."""
    if "://" in str(database):
        query = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
        return int(subprocess.check_output(["psql", database, "-XAtc", query]))
    used = "SELECT (page_count - freelist_count) * page_size"
    with closing(sqlite3.connect(database)) as db:
        return db.execute(
            f"{used} FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        ).fetchone()[0]


def process_status(field, pid="self"):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:"))


async def closed_loop(work, count, clients, seconds):
    tickets, deadline, results = iter(range(count)), time.perf_counter() + seconds, []

    async def client():
        while time.perf_counter() < deadline and next(tickets, None) is not None:
            results.append(await work(uuid.uuid4().hex))

    await asyncio.gather(*[client() for _ in range(clients)])
    return results


async def resume_ms(contestant, id):
    began = time.perf_counter()
    assert await contestant.resume(id) == ANSWER
    return (time.perf_counter() - began) * 1e3


async def cycle(contestant, flags):
    async def once(id):
        await contestant.start(id)
        if flags.think_ms:
            await asyncio.sleep(random.uniform(0.5, 1.5) * flags.think_ms / 1e3)
        return await resume_ms(contestant, id)

    await closed_loop(once, max(5, flags.concurrency), flags.concurrency, 2)
    size, cpu, began = contestant.stored_bytes(), time.process_time(), time.perf_counter()
    times = sorted(await closed_loop(once, flags.cycles, flags.concurrency, flags.seconds))
    seconds, cpu, count = time.perf_counter() - began, time.process_time() - cpu, len(times)
    return {
        "cycles": count,
        "cycles_per_s": round(count / seconds, 1),
        "cpu_ms_per_cycle": round(cpu / count * 1e3, 2),
        "resume_p50_ms": round(times[count // 2], 2),
        "resume_p99_ms": round(times[count * 99 // 100], 2),
        "bytes_per_cycle": (contestant.stored_bytes() - size) // count,
    }


async def paused(contestant, flags):
    oldest = []

    async def pause(id):
        await contestant.start(id)
        oldest.extend([id] * (len(oldest) < 5))

    before = process_status("VmRSS")
    count = len(await closed_loop(pause, flags.cycles, flags.concurrency, flags.seconds))
    await asyncio.sleep(0.5)
    cpu = time.process_time()
    await asyncio.sleep(2)
    return {
        "paused": count,
        "idle_cpu_percent": round((time.process_time() - cpu) / 2 * 100, 1),
        "rss_before_mb": round(before / 1024, 1),
        "rss_mb": round(process_status("VmRSS") / 1024, 1),
        "threads": process_status("Threads"),
        "tasks": len(asyncio.all_tasks()),
        "resume_p50_ms": round(
            statistics.median([await resume_ms(contestant, x) for x in oldest]), 1
        ),
    }


async def grow(contestant, flags):
    size, began = contestant.stored_bytes(), time.perf_counter()
    assert await contestant.grow(flags.steps) == flags.steps
    seconds = round(time.perf_counter() - began, 2)
    return {"steps": flags.steps, "seconds": seconds, "bytes": contestant.stored_bytes() - size}


def tune_interpreter():
    """Every contestant gets the settings that `sayso serve` runs with."""
    gc.freeze()
    gc.set_threshold(20_000, 10, 50)
    sys.setswitchinterval(0.000_2)


def main(opening):
    """`opening(database, flags)` gives the contestant."""

    async def run(database):
        async with opening(database, flags) as contestant:
            tune_interpreter()
            figures = await globals()[flags.mode](contestant, flags)
        print(
            json.dumps(
                contestant.info | {"mode": flags.mode, "concurrency": flags.concurrency} | figures
            )
        )

    flags = arguments()
    if not flags.postgres:
        with tempfile.TemporaryDirectory() as folder:
            return asyncio.run(run(f"{folder}/bench.db"))
    name, admin = f"bench_{uuid.uuid4().hex}", ["psql", f"{flags.postgres}/postgres", "-Xqc"]
    subprocess.run([*admin, f"CREATE DATABASE {name}"], check=True)
    try:
        return asyncio.run(run(f"{flags.postgres}/{name}"))
    finally:
        subprocess.run([*admin, f"DROP DATABASE {name} WITH (FORCE)"], check=True)
