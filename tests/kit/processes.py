"""The `sayso` command as a real process."""

import asyncio
import json
import os
import re
import signal
import sys
from dataclasses import dataclass

from sayso_bot.playground import APP_TOKEN, BOT_TOKEN


@dataclass
class Finished:
    code: int
    out: str
    err: str


class Terminal:
    """Runs commands in a folder of its own, and ends what it started."""

    def __init__(self, folder):
        self.folder, self.started = folder, []
        self.command = [sys.executable, "-m", "sayso_bot"]
        theirs = ("SLACK_", "OPENAI_", "SAYSO_")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(theirs)}
        self.env |= {"SAYSO_PORT": "0", "COLUMNS": "200"}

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
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            *self.command,
            *words,
            cwd=self.folder,
            env=self.env | env,
            stdin=pipe,
            stdout=pipe,
            stderr=stderr,
        )
        self.started.append(process)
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
