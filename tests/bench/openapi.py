"""What a large OpenAPI description costs: `python -m tests.bench.openapi DESCRIPTION`."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def measure(label, folder, *words):
    command = [Path(sys.executable).with_name("sayso"), *words]
    with tempfile.TemporaryFile("w+") as said:
        process = subprocess.Popen(command, cwd=folder, stdout=said, stderr=said)
        _, status, used = os.wait4(process.pid, 0)
        print(f"{label}: {used.ru_utime + used.ru_stime:.2f} s, {used.ru_maxrss // 1024} MB")
        said.seek(0)
        print(*said.readlines()[-12 if status else -1 :], sep="", end="")


def main(description):
    with tempfile.TemporaryDirectory() as folder:
        (actions := Path(folder, "config/actions")).mkdir(parents=True)
        (actions.parent / "sayso.yaml").write_text("policies: {default: {approvers: [U0000001]}}")
        measure("check, without the source", folder, "check")
        source = {"name": "api", "kind": "openapi", "url": "https://api.invalid"}
        source["spec"] = str(Path(description).resolve())
        (actions / "api.json").write_text(json.dumps(source))
        measure("first sync", folder, "tools", "sync")
        measure("second sync", folder, "tools", "sync")
        measure("check", folder, "check")
        print(len(json.loads((actions / "api.tools.json").read_text())), "tools")


if __name__ == "__main__":
    main(sys.argv[1])
