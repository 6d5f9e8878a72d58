"""What a table of 100,000 rows costs: `python -m tests.bench.tables`."""

import asyncio
import csv
import io
import time
from datetime import date, timedelta
from tempfile import TemporaryDirectory

import openpyxl

import sayso
from sayso.base import offload_process
from sayso.base.limits import Limits
from sayso.base.sharing import sharing
from sayso.language.table_files import rows
from sayso.records.runs import Caller

COUNT = 100_000
COLUMNS = {
    "reference": {"type": "string"},
    "customer": {"type": "string"},
    "date": {"type": "string", "format": "date"},
    "amount": {"type": "number"},
}
ROW = {"type": "object", "properties": COLUMNS, "required": list(COLUMNS)}
INPUTS = {"properties": {"rows": {"format": "table", "items": ROW}}}


def files():
    text, saved, book = io.StringIO(), io.BytesIO(), openpyxl.Workbook(write_only=True)
    writer, sheet = csv.writer(text), book.create_sheet()
    writer.writerow(COLUMNS)
    sheet.append(list(COLUMNS))
    for n in range(COUNT):
        row = [f"{n:07}", f"Customer {n % 5_000}", date(2030, 1, 1) + timedelta(n % 365)]
        writer.writerow([*row, f"{n * 0.37:.2f}"])
        sheet.append([*row, round(n * 0.37, 2)])
    book.save(saved)
    return {"CSV": text.getvalue().encode(), "XLSX": saved.getvalue()}


async def watch_loop(stretches):
    while True:
        before = time.thread_time()
        await asyncio.sleep(0.001)
        stretches.append(time.thread_time() - before)


async def start(table, folder):
    steps = [{"type": "wait", "properties": {"for": "1h"}}]
    flow = {"name": "load", "inputs": INPUTS, "definition": {"actions": steps}}
    config = sayso.Config.of(
        {"policies": {"default": {"approvers": ["key:bench"]}}}, definitions=[flow]
    )
    async with sayso.Engine.open(config, f"{folder}/bench.db") as engine:
        me, stretches = engine.session(Caller(who="key:bench", route="terminal")), []
        watching = asyncio.create_task(watch_loop(stretches))
        used = time.process_time()
        await sharing(lambda: me.runs.start("load", {"rows": table}, key="once"))
        await engine.settle()
        watching.cancel()
        return time.process_time() - used, max(stretches)


def main():
    offload_process.is_helper = True  # So that all of a helper's work is done, and timed, here.
    for name, content in files().items():
        before = time.process_time()
        table = rows.read(content, ROW, Limits())
        assert len(table) == COUNT
        print(
            f"Reading {len(content) / 1e6:.1f} MB of {name}: {time.process_time() - before:.1f} s"
        )
    offload_process.is_helper = False
    with TemporaryDirectory() as folder:
        used, stretch = asyncio.run(start(table, folder))
    print(f"Starting the run: {used:.1f} s, and at most {stretch * 1_000:.0f} ms at one stretch")


if __name__ == "__main__":
    main()
