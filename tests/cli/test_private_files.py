"""What sayso keeps on disk is for its owner only, whatever the umask."""

import os
import sqlite3
from contextlib import closing

import pytest

from sayso_bot.demo import demo
from sayso_bot.environment import Environment

pytestmark = pytest.mark.empty_database

DATABASE = dict.fromkeys(["sayso.db", "sayso.db-wal", "sayso.db-shm", "sayso.db.lock"], 0o600)


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def modes(folder):
    return {each.name: each.stat().st_mode & 0o777 for each in folder.iterdir()}


async def test_a_new_database_and_its_side_files(rig, tmp_path):
    await rig.up()
    assert modes(tmp_path) == DATABASE


async def test_files_that_were_made_readable_to_all(rig, tmp_path):
    (tmp_path / "sayso.db.lock").touch()
    with closing(sqlite3.connect(tmp_path / "sayso.db")) as earlier:
        earlier.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t (x); DROP TABLE t")
        assert modes(tmp_path) == dict.fromkeys(DATABASE, 0o644)
        await rig.up()
        assert modes(tmp_path) == DATABASE


async def test_the_data_of_the_demo(tmp_path):
    async with demo.running(0, tmp_path, None, Environment.model_construct()):
        assert modes(tmp_path) == DATABASE | {"secret.key": 0o600, "slack.jsonl": 0o600}


async def test_an_env_file_that_exists_already(terminal, tmp_path):
    terminal.write(".env", "MINE=1\n")
    for command in ("init", "check"):
        (tmp_path / ".env").chmod(0o644)
        assert ((await terminal.run(command)).code, modes(tmp_path)[".env"]) == (0, 0o600)


def test_a_virtual_environment_named_env_is_left_alone(tmp_path, monkeypatch):
    (tmp_path / ".env").mkdir()
    monkeypatch.chdir(tmp_path)
    Environment.read()
    assert modes(tmp_path) == {".env": 0o755}
