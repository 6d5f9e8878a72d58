import os
from pathlib import Path

import pytest

from sayso_bot import starter
from sayso_bot.playground import Playground
from tests.kit.postgres import SERVER, scratch_database
from tests.kit.processes import Terminal
from tests.kit.rigs import Rig, SlackRig
from tests.kit.servers import ModelServer, Server

# No test, and no process that a test starts, may go through this machine's proxy.
for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[variable]

ON_BOTH_DATABASES = {
    "store",
    "execution",
    "kinds",
    "actions",
    "approvals",
    "commands",
    "registry",
    "queries",
    "delivery",
}


def pytest_generate_tests(metafunc):
    folder = metafunc.definition.path.relative_to(Path(__file__).parent).parts[0]
    engine_test = folder in ON_BOTH_DATABASES
    both = engine_test or metafunc.definition.get_closest_marker("both_databases")
    if SERVER and both and "database" in metafunc.fixturenames:
        metafunc.parametrize("database", ["sqlite", "postgres"], indirect=True)


@pytest.fixture
async def database(request, tmp_path):
    if getattr(request, "param", None) == "postgres":
        async with scratch_database() as url:
            yield url
    else:
        yield f"sqlite:///{tmp_path}/sayso.db"


@pytest.fixture
async def model():
    async with ModelServer() as server:
        yield server


@pytest.fixture
async def remote():
    async with Server() as server:
        yield server


@pytest.fixture
async def rig(database, model):
    rig = Rig(database, model)
    yield rig
    await rig.down()


@pytest.fixture(scope="session")
def manifest_scopes():
    return starter.manifest()["oauth_config"]["scopes"]["bot"]


@pytest.fixture
async def slack(manifest_scopes):
    """A Slack that grants only the manifest's scopes."""
    playground = Playground(scopes=set(manifest_scopes))
    async with playground.serving():
        yield playground


@pytest.fixture
async def bot(database, model, slack):
    rig = SlackRig(database, model, slack)
    yield rig
    await rig.down()
    malformed = ("invalid_blocks", "invalid_arguments", "msg_blocks_too_long", "msg_too_long")
    refused = (*malformed, "block_mismatch", "view_too_large", "missing_scope")
    assert [call for call in slack.calls if call.error in refused] == []


@pytest.fixture
async def terminal(tmp_path):
    terminal = Terminal(tmp_path)
    yield terminal
    await terminal.close()
