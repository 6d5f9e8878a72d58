"""Keeps callers and approvers busy while services are struck, and then lets all work finish."""

import asyncio
import time

from sayso.interface import SERVICE, RunFilter

_MOST_CARDS, _MOST_CALLERS = 15, 12
"""No run is started while there are more, so that a slow machine does not fall ever behind."""
_OPENING = 14
"""Runs that are started before the first strike, so that a short storm has every kind."""
_SETTLING_SECONDS = 400


class Storm:
    def __init__(self, evidence, dice, slack, terminal, services, callers, people):
        self.evidence, self.dice, self.slack, self.terminal = evidence, dice, slack, terminal
        self.services, self.callers, self.people = services, callers, people
        self._calling = set()

    async def rage(self, kills, minutes, group):
        counts, dice, end = self.evidence.counts, self.dice, time.monotonic() + minutes * 60
        for _ in range(_OPENING):
            self._start(group)
        await self.services.work(2 * _OPENING)  # Each is logged as it starts, and as it asks.
        while counts["kills"] < kills and time.monotonic() < end:
            if dice.random() < 0.9:  # Or else the strike may find it still starting up.
                await self.slack.connected(120)
            if dice.random() < 0.3:
                counts["Slack failures"] += 1
                method = dice.choice(["chat.postMessage", "chat.update"])
                self.slack.fail(method, dice.choice(["http_503", "ratelimited", "drop"]))
            crowd = group.create_task(self._keep_busy(group))
            await self.services.work(dice.randint(0, dice.choice([5, 20, 40])))
            await asyncio.sleep(dice.random() * 0.03)
            await self.services.strike()
            crowd.cancel()  # It would wait for acknowledgements from the dead.
            if counts["kills"] == 1 or dice.random() < 0.02:
                group.create_task(self._keep_head())
            if counts["kills"] % 25 == 0:
                print(counts["kills"], "kills", flush=True)
        await self.services.stop_striking()

    async def settle(self, engine):
        """Returns what never ends. No service is started again: none may need that to finish."""
        me, deadline = engine.session(SERVICE), time.monotonic() + _SETTLING_SECONDS
        while left := (
            await me.runs.newest(RunFilter(ended=False), 5)
            or (await engine.health()).delivery_backlog
            or self.people.cards()
            or self._calling
        ):
            if time.monotonic() > deadline:
                for each in self._calling:
                    each.cancel()
                return left
            self.services.require_alive()
            await self.people.answer_some()
            await asyncio.sleep(0.1)
        return None

    def _start(self, group):
        self._calling.add(task := group.create_task(self.callers.start()))
        task.add_done_callback(self._calling.discard)

    async def _keep_busy(self, group):
        while True:
            if len(self.people.cards()) < _MOST_CARDS and len(self._calling) < _MOST_CALLERS:
                self._start(group)
            await self.people.answer_some()
            await asyncio.sleep(0.1)

    async def _keep_head(self):
        finished = await self.terminal.run("audit", "head")
        assert finished.code == 0, finished
        self.evidence.heads.append(finished.out.strip())
