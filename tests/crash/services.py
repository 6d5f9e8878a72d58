"""The `sayso serve` processes, and the strikes that kill or freeze them."""

import asyncio
import os
import signal
from contextlib import suppress

from tests.kit.processes import helper_of

FREEZE_SECONDS = 3
"""Twice as long as the others wait before they take over."""
_LINE_BYTES, _MOST_POLLS = 80, 1_000


class Services:
    def __init__(self, evidence, dice, terminal):
        self.counts, self.dice, self.terminal = evidence.counts, dice, terminal
        self.running, self._calm, self._changed = [], False, asyncio.Condition()
        self._log = terminal.folder / "service.log"

    async def add(self):
        self.running.append(await self.terminal.serve())
        await self._announce()

    async def any_url(self):
        await self._until(lambda: self.running)
        return self.dice.choice(self.running).url

    async def next_strike(self):
        before = self.counts["kills"] + self.counts["freezes"]
        await self._until(
            lambda: self._calm or self.counts["kills"] + self.counts["freezes"] > before
        )

    async def work(self, steps):
        """Let them log that many lines. A time would let a loaded machine get nothing done."""
        wanted = self._log.stat().st_size + steps * _LINE_BYTES
        for _ in range(_MOST_POLLS):
            if self._log.stat().st_size >= wanted:
                return
            await asyncio.sleep(0.01)

    async def strike(self):
        self.require_alive()
        victim = self.dice.choice(self.running)
        if len(self.running) > 1 and self.dice.random() < 0.2:
            victim.send_signal(signal.SIGSTOP)
            await asyncio.sleep(FREEZE_SECONDS)
            victim.send_signal(signal.SIGCONT)
            self.counts["freezes"] += 1
            await self._announce()
        else:
            await self._strike_helper(victim)
            self.running.remove(victim)
            await self.terminal.kill(victim)
            assert victim.returncode == -signal.SIGKILL
            self.counts["kills"] += 1
            await self.add()

    async def _strike_helper(self, victim):
        """Half the time SQLite's helper is killed first. Otherwise it outlives the service."""
        if not (helper := helper_of(victim.pid)):
            return
        if self.dice.random() < 0.5:
            self.counts["kills that left a helper"] += 1
            return
        with suppress(ProcessLookupError):
            os.kill(helper, signal.SIGKILL)
        self.counts["kills of a helper"] += 1
        await asyncio.sleep(self.dice.random() * 0.3)

    async def stop_striking(self):
        self._calm = True
        await self._announce()

    async def reload(self, change):
        """Change the configuration, and return once every service has taken it up."""
        change(self.terminal)
        async with asyncio.timeout(120):
            while self.log().count("Reloaded") < len(self.running):  # noqa: ASYNC110
                await asyncio.sleep(0.2)

    def log(self):
        return self._log.read_text()

    def require_alive(self):
        ended = [each.returncode for each in self.running if each.returncode is not None]
        assert not ended, f"A service ended by itself, with the status {ended}."

    async def _announce(self):
        async with self._changed:
            self._changed.notify_all()

    async def _until(self, condition):
        async with self._changed:
            await self._changed.wait_for(condition)
