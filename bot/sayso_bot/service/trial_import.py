"""Imports action files in a process of their own, where a hang or a crash costs nothing."""

import asyncio
import os
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from sayso.base.errors import Invalid
from sayso.config.config import marked_functions

IMPORT_SECONDS = 120


async def require_importable(files: list[Path]) -> None:
    """An exception is left for the real import to report, with the folder's other problems."""
    if not files:
        return
    with tempfile.NamedTemporaryFile() as note:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", __name__, str(IMPORT_SECONDS), note.name),
            *files,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.DEVNULL,
            stderr=asyncio.subprocess.DEVNULL,
        )
        try:
            code = await process.wait()
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()
        culprit = os.fsdecode(note.read())
    if culprit:
        late = f"was still being imported after {IMPORT_SECONDS} s"
        what = late if code == -signal.SIGALRM else f"ended its process (status {code}) on import"
        raise Invalid(f"{culprit}: It {what}. Move that work into a function.")


def _import_all(seconds: str, note: str, *files: str) -> None:
    """The note names the file that is being imported."""
    for file in files:
        Path(note).write_bytes(os.fsencode(file))
        signal.alarm(int(seconds))  # It ends this process, even if the service has gone.
        with suppress(Invalid):
            marked_functions(Path(file))
    Path(note).write_bytes(b"")
    os._exit(0)  # Without waiting for threads that a file has started.


if __name__ == "__main__":
    _import_all(*sys.argv[1:])
