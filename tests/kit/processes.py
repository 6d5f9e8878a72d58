"""The `sayso` command as a real process."""

import asyncio
import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from sayso_bot.playground import APP_TOKEN, BOT_TOKEN

SAYSO = [sys.executable, "-m", "sayso_bot"]
_KIT = Path(__file__).parent
# An interpreter reads these as it starts, so a fork cannot follow a change in them.
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ")


@contextmanager
def fork_server():
    """Gives a program that does what `sayso` does, without importing everything again."""
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener,
    ):
        listener.bind(address := f"{folder}/socket")
        listener.listen()
        client = shlex.join([sys.executable, "-IS", str(_KIT / "fork_client.py"), address])
        (program := Path(folder, "sayso")).write_text(f'#!/bin/sh\nexec {client} "$@"\n')
        program.chmod(0o700)
        serving = [sys.executable, "-P", _KIT / "fork_server.py", str(listener.fileno())]
        with subprocess.Popen(serving, stdin=subprocess.PIPE, pass_fds=[listener.fileno()]):
            listener.close()
            yield program


def helper_of(parent):
    """The id of that process's helper for SQLite, or None. It needs Linux."""
    with suppress(FileNotFoundError, ProcessLookupError):
        for child in Path(f"/proc/{parent}/task/{parent}/children").read_text().split():
            if b"sqlite_write.py" in Path(f"/proc/{child}/cmdline").read_bytes():
                return int(child)
    return None


def _at_start(env):
    return {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}


@dataclass
class Finished:
    code: int
    out: str
    err: str


class Terminal:
    """Runs commands in a folder of its own, and ends what it started."""

    def __init__(self, folder, forking=None):
        """`forking` is the program of a `fork_server`. Without it, each command starts afresh."""
        self.folder, self.forking, self.started = folder, forking, []
        self.command = SAYSO
        theirs = ("SLACK_", "OPENAI_", "SAYSO_")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(theirs)}
        self.env |= {"SAYSO_PORT": "0", "COLUMNS": "200"}
        self.env["PATH"] = os.pathsep.join(
            [*(str(Path(x).parent) for x in (forking, sys.executable) if x), self.env["PATH"]]
        )

    def configure(self, settings, actions=(), definitions=()):
        self.write("config/sayso.yaml", json.dumps(settings))
        for folder, written in (("actions", actions), ("workflows", definitions)):
            for index, each in enumerate(written):
                self.write(f"config/{folder}/{index}.json", json.dumps(each))

    def use(self, slack, model=None):
        self.env |= {"OPENAI_BASE_URL": model.url} if model else {}
        self.env |= {
            "SLACK_BOT_TOKEN": BOT_TOKEN,
            "SLACK_APP_TOKEN": APP_TOKEN,
            "SLACK_API_URL": slack.api_url,
        }

    def write(self, name, text):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    async def spawn(self, *words, stderr=asyncio.subprocess.PIPE, **env):
        pipe, env = asyncio.subprocess.PIPE, self.env | env
        options = {"cwd": self.folder, "stdin": pipe, "stdout": pipe, "stderr": stderr}
        usual = self.command == SAYSO and _at_start(env) == _at_start(os.environ)
        # A hook imports next to nothing, and has to work so.
        if self.forking and usual and words[:1] != ("hook",):
            return await self._fork(words, env, options)
        process = await asyncio.create_subprocess_exec(*self.command, *words, env=env, **options)
        self.started.append(process)
        return process

    async def _fork(self, words, env, options):
        """The client's streams and status are the command's. Signals go straight to the fork."""
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                env |= {"SAYSO_TEST_PID_PIPE": str(theirs.fileno())}
                process = await asyncio.create_subprocess_exec(
                    self.forking, *words, env=env, pass_fds=[theirs.fileno()], **options
                )
            self.started.append(process)
            ours.setblocking(False)
            process.pid = int(await asyncio.get_running_loop().sock_recv(ours, 20))

        def send_signal(how):
            with suppress(ProcessLookupError):  # It has ended, and the client is about to.
                os.kill(process.pid, how)

        process.send_signal = send_signal
        process.terminate = lambda: send_signal(signal.SIGTERM)
        process.kill = lambda: send_signal(signal.SIGKILL)
        return process

    async def run(self, *words, input="", **env):
        process = await self.spawn(*words, **env)
        out, err = await process.communicate(input.encode())
        return Finished(process.returncode, out.decode(), err.decode())

    async def serve(self, *words, **env):
        """Start a service, and return it once it has printed its address."""
        log = self.folder / "service.log"
        with log.open("ab") as stderr:
            process = await self.spawn(*(words or ["serve"]), stderr=stderr, **env)
        found = re.search(r"http://[\d.:]+", (await process.stdout.readline()).decode())
        assert found, log.read_text()
        process.url = found[0].rstrip(".")
        return process

    async def kill(self, process, how=signal.SIGKILL):
        if process.returncode is None:
            process.send_signal(how)
        await process.communicate()

    async def close(self):
        for process in self.started:
            await self.kill(process)
