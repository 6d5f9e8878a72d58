"""Limits hold before the memory is spent. `memory_cases.py` has the cases."""

import asyncio
import json
import sys
from pathlib import Path

import pytest

from tests.execution.memory_cases import CASES

MOST_MEGABYTES = 300


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="The cap and the measure are Linux's.")
async def test_nothing_that_enters_or_expands_takes_much_memory(tmp_path):
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "tests.execution.memory_cases", tmp_path),
        cwd=Path(__file__).parents[2],
        stdout=asyncio.subprocess.PIPE,
    )
    printed, _ = await child.communicate()
    seen = {name: rest for name, *rest in map(json.loads, printed.splitlines())}
    for name, (_, expected) in CASES.items():
        outcome, megabytes = seen[name]
        assert expected in outcome, name
        assert megabytes < MOST_MEGABYTES, name
