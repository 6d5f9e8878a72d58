"""The image's entry point, run by the shell here, with `echo` standing in for sayso."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

DOCKERFILE = (Path(__file__).parents[2] / "docs/deploy/Dockerfile").read_text()


@pytest.mark.skipif(not shutil.which("mountpoint"), reason="It needs Linux.")
def test_it_serves_only_where_runs_outlive_the_container(tmp_path):
    entry = json.loads(DOCKERFILE.partition("\nENTRYPOINT ")[2].splitlines()[0])
    (tmp_path / "sayso").symlink_to(shutil.which("echo"))

    def start(command, folder=tmp_path, **env):
        env["PATH"] = f"{tmp_path}:{os.environ['PATH']}"
        done = subprocess.run(
            [*entry, command], cwd=folder, env=env, capture_output=True, text=True, check=False
        )
        return done.returncode, (done.stdout or done.stderr).strip()

    code, said = start("serve")
    assert (code, "Add -v sayso:/var/lib/sayso" in said) == (1, True)
    assert (
        start("serve", "/") == start("serve", SAYSO_DATABASE_URL="postgresql://db") == (0, "serve")
    )
    assert start("check") == (0, "check")
