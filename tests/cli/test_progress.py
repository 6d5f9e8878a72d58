"""Long commands show how far they have come, on a terminal only."""

import asyncio
from contextlib import chdir

from typer.testing import CliRunner

from sayso.base.clock import Clock
from sayso_bot.cli.app import app
from tests.kit.definitions import settings, step, workflow
from tests.kit.postgres import needs_postgres, scratch_database


async def two_runs(rig, terminal):
    rig.database, rig.clock = f"sqlite:///{terminal.folder}/sayso.db", Clock()
    await rig.up(workflow(step("do")))
    await rig.start(), await rig.start()
    await rig.down()
    terminal.configure(settings())
    terminal.write(".env", f"SAYSO_SECRET_KEY={'k' * 32}")


async def shown(terminal, *words, on_terminal=True):
    env = {"TTY_COMPATIBLE": str(int(on_terminal)), "TERM": "xterm"}
    env |= {"SAYSO_SECRET_KEY": None}  # Or that of the .env would stay in this process.
    with chdir(terminal.folder):
        done = await asyncio.to_thread(CliRunner().invoke, app, words, env=env)
    assert done.exit_code == 0, done.exception
    return done.stderr


async def test_each_says_what_it_is_doing(rig, terminal):
    await two_runs(rig, terminal)
    assert await shown(terminal, "backup", "quiet.db", on_terminal=False) == ""
    for command, text in {
        "runs --search flow": "Indexing: 2 runs",
        "backup copy.db": "Backing up: 0 MB",
        "secret rotate": "Encrypting the secrets",
        "restore copy.db": "Marking unfinished work",
        "prune --older-than 0.001s": "Pruning: 2 runs",
    }.items():
        assert text in await shown(terminal, *command.split()), command


@needs_postgres
async def test_a_move_counts_its_rows(rig, terminal):
    await two_runs(rig, terminal)
    async with scratch_database() as url:
        *_, last = (await shown(terminal, "move", url)).split("Moving: ")
    assert int(last.split()[0]) > 2
