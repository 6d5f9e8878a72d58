"""Runs sayso beside its peers, interleaved, and prints medians and ratios: `make bench`.

The first argument is a Python that has the peers. SAYSO_TEST_POSTGRES adds PostgreSQL.
"""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

HERE, ROUNDS = Path(__file__).parent, 3
CONTESTANTS = {
    "sayso": [sys.executable, HERE / "cycle.py"],
    "LangGraph": [sys.argv[1], HERE / "on_langgraph.py"],
    "DBOS": [sys.argv[1], HERE / "on_dbos.py"],
}
AT_ONCE = ["--cycles", "100000", "--seconds", "3"]
ALONE = ["--cycles", "100", "--concurrency", "1", "--think-ms", "10"]
CASES = [
    ("Cycles a second, SQLite", "cycles_per_s", AT_ONCE, ["LangGraph", "DBOS"]),
    ("Resume to completed, ms", "resume_p50_ms", ALONE, ["LangGraph"]),
    ("Bytes of 200 steps", "bytes", ["--mode", "grow"], ["DBOS"]),
]
if server := os.environ.get("SAYSO_TEST_POSTGRES"):
    flags = [*AT_ONCE, "--postgres", server]
    CASES.append(("Cycles a second, PostgreSQL", "cycles_per_s", flags, ["DBOS"]))

for title, figure, flags, peers in CASES:
    found = {name: [] for name in ["sayso", *peers]}
    for _ in range(1 if figure == "bytes" else ROUNDS):
        for name, figures in found.items():
            line = subprocess.check_output([*CONTESTANTS[name], *flags]).splitlines()[-1]
            figures.append(json.loads(line)[figure])
    medians = {name: statistics.median(figures) for name, figures in found.items()}
    print(title)
    for name, figures in found.items():
        ratio = f"sayso is {medians['sayso'] / medians[name]:.2f} times this" * (name != "sayso")
        print(
            f"  {name:10}{medians[name]:>10,} ({min(figures):,} to {max(figures):,})  {ratio}",
            flush=True,
        )
