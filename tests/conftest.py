import gc
import os
import shutil
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
import pytest_asyncio

from sayso_bot import starter
from sayso_bot.playground import Playground
from tests.kit import databases
from tests.kit.postgres import SERVER, scratch_database
from tests.kit.processes import Terminal, fork_server
from tests.kit.rigs import Rig, SlackRig
from tests.kit.servers import ModelServer, Server

# No test, and no process that a test starts, may go through this machine's proxy.
for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[variable]

# Nor may it trust a public authority, whose certificates each new HTTP client would load.
if not os.environ.get("SAYSO_TEST_MODEL_URL"):
    os.environ |= {"SSL_CERT_FILE": "", "SSL_CERT_DIR": str(Path(__file__).parent)}

# Most objects are the libraries', and live until the end.
gc.set_threshold(50_000, 10, 50)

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


def pytest_addoption(parser):
    parser.addoption("--afresh", action="store_true", help="Fork no command: start each afresh.")


def pytest_configure(config):
    config.addinivalue_line("markers", "empty_database: its database has yet to be migrated")
    config.addinivalue_line("markers", "slow: heavy by nature, and left to `make test-slow`")


def pytest_collection_finish():
    gc.freeze()


def pytest_generate_tests(metafunc):
    folder = metafunc.definition.path.relative_to(Path(__file__).parent).parts[0]
    engine_test = folder in ON_BOTH_DATABASES
    both = engine_test or metafunc.definition.get_closest_marker("both_databases")
    if SERVER and both and "database" in metafunc.fixturenames:
        metafunc.parametrize("database", ["sqlite", "postgres"], indirect=True)


@pytest.fixture(scope="session", autouse=True)
def quick_databases():
    with databases.without_fsync(), databases.compiling_once():
        yield


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def migrated_sqlite(tmp_path_factory):
    path = tmp_path_factory.mktemp("migrated") / "sayso.db"
    await databases.bring_up_to_date(f"sqlite:///{path}")
    return path


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def migrated_postgres():
    async with scratch_database() if SERVER else nullcontext() as url:
        if url:
            await databases.bring_up_to_date(url)
        yield url


@pytest.fixture
async def database(request, tmp_path, migrated_sqlite, migrated_postgres):
    """A copy of one that is migrated already, unless the test is marked `empty_database`."""
    empty = request.node.get_closest_marker("empty_database")
    if getattr(request, "param", None) == "postgres":
        async with scratch_database(like=None if empty else migrated_postgres) as url:
            yield url
    else:
        if not empty:
            shutil.copy(migrated_sqlite, tmp_path)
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


@pytest.fixture(scope="session")
def forking(pytestconfig):
    afresh = pytestconfig.getoption("afresh") or sys.platform != "linux"
    with nullcontext() if afresh else fork_server() as program:
        yield program


@pytest.fixture
async def terminal(tmp_path, forking):
    terminal = Terminal(tmp_path, forking)
    yield terminal
    await terminal.close()
