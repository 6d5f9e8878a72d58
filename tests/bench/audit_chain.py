"""Times verifying and exporting an audit: `python -m tests.bench.audit_chain [COUNT]`."""

import asyncio
import sqlite3
import sys
import tempfile
from contextlib import closing
from itertools import islice
from pathlib import Path

from tests.bench.insights import configure, copies, decide_one, measure

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder, count = Path(name), int([*sys.argv, 1_000_000][1])
        configure(folder / "config", True)
        asyncio.run(decide_one(folder))
        with closing(sqlite3.connect(folder / "sayso.db")) as database, database:
            cycle = database.execute("SELECT type, data FROM audit").fetchall()
            database.executemany(
                "INSERT INTO audit (org, policy, at, type, root_id, run_id, question_id, data) "
                "VALUES ('default', 'default', ?, ?, ?, ?, ?, ?)",
                islice(copies(cycle, count), count - len(cycle)),
            )
        measure(folder, "audit", "verify")  # This one seals them first.
        measure(folder, "audit", "verify")
        with (folder / "audit.jsonl").open("wb") as export:
            measure(folder, "audit", "export", stdout=export)
        measure(folder, "audit", "verify", "--file", "audit.jsonl")
