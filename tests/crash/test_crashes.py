"""Runs of every kind, while services are killed or frozen and Slack and the model fail at random.

docs/guarantees.md says how to run a long one.
"""

import asyncio
import json
import os
import random

import aiohttp
import pytest

import sayso
from tests.crash import checks, configuration
from tests.crash.callers import Callers
from tests.crash.evidence import Evidence
from tests.crash.far_ends import FarEnds
from tests.crash.people import People
from tests.crash.services import Services
from tests.crash.storm import Storm
from tests.crash.totals import totals
from tests.kit import mcp_server

KILLS = int(os.environ.get("SAYSO_TEST_KILLS", "5"))
SEED = int(os.environ.get("SAYSO_TEST_SEED", "1"))
MINUTES = float(os.environ.get("SAYSO_TEST_MINUTES", "inf"))
LONG = 100


@pytest.fixture
async def mcp_host(tmp_path):
    async with mcp_server.over_http(tmp_path, legacy=False) as host:
        yield host


@pytest.mark.both_databases
@pytest.mark.timeout(600 + KILLS * 30)
async def test_every_promise_holds(terminal, slack, model, remote, mcp_host, database):
    evidence, dice, shared = Evidence(), random.Random(SEED), database.startswith("postgres")
    far_ends, services = FarEnds(evidence, dice), Services(evidence, dice, terminal)
    model.otherwise, remote.otherwise = far_ends.think, far_ends.serve
    slack.trigger_seconds = 30  # Or on a loaded machine no form would ever open.
    terminal.use(slack, model)
    terminal.env["SAYSO_DATABASE_URL"] = database
    token = await configuration.install(terminal, remote, mcp_host)
    config = sayso.Config.load(terminal.folder / "config")
    people = People(evidence, dice, slack)

    async with aiohttp.ClientSession() as http, asyncio.TaskGroup() as group:
        callers = Callers(evidence, dice, slack, services, http, token)
        storm = Storm(evidence, dice, slack, terminal, services, callers, people)
        await asyncio.gather(*(services.add() for _ in range(3 if shared else 1)))
        await slack.connected(120)
        await storm.rage(KILLS, MINUTES, group)
        await services.reload(configuration.remove_timetables)
        async with sayso.Engine.open(config, database, work=False) as engine:
            unended = await storm.settle(engine)
            await evidence.read(engine)

    far_ends.read_mcp_calls(terminal.folder)
    people.count_refusals()
    evidence.messages = slack.messages()
    evidence.export = (await terminal.run("audit", "export")).out.splitlines()
    verified = await terminal.run("audit", "verify", "--head", evidence.heads[-1])
    strikes = ["freezes"] if shared else ["kills of a helper", "kills that left a helper"]
    had = totals(evidence) | {name: evidence.counts[name] for name in strikes}
    print(json.dumps(had))

    broken = checks.broken(evidence) | ({"": f"This never ended: {unended}"} if unended else {})
    assert not broken, "\n".join(broken.values())
    assert verified.code == 0, verified
    assert "Traceback" not in services.log(), "A service met an error that it did not expect."
    missing = [what for what, count in had.items() if not count]
    assert KILLS < LONG or not missing, f"These never happened, so were not checked: {missing}"
