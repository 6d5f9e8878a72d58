"""Limits hold before the memory is spent. `memory_cases.py` has the cases."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.execution.memory_cases import CASES

MOST_MEGABYTES = 300


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="The cap and the measure are Linux's.")
def test_nothing_that_enters_or_expands_takes_much_memory(tmp_path):
    command = [sys.executable, "-m", "tests.execution.memory_cases", tmp_path]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[2])
    seen = {name: rest for name, *rest in map(json.loads, printed.splitlines())}
    for name, (_, expected) in CASES.items():
        outcome, megabytes = seen[name]
        assert expected in outcome, name
        assert megabytes < MOST_MEGABYTES, name
