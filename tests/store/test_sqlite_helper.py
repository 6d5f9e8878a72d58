"""The helper process that writes SQLite's batches under load."""

import asyncio
import os
import resource
import select
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from sayso.base.errors import Unavailable, Unreachable
from sayso.base.values import dumps, loads
from sayso.interface import RunFilter
from sayso.store import schema, sqlite_helper, sqlite_write
from sayso.store.change import Change, Conflict
from sayso.store.migrate import migrate
from sayso.store.sqlite import Sqlite
from sayso.store.store import Store
from tests.kit.definitions import approval, workflow
from tests.kit.processes import helper_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")


@pytest.fixture
async def store(tmp_path):
    store = Store(Sqlite(tmp_path / "a b#c%20é.db"))
    await migrate(store.database)
    yield store
    await store.close()


@pytest.fixture
async def helper(store):
    await store.commit(crowded("first"))
    return helper_now()


def helper_now():
    return helper_of(os.getpid())


def marking(key, value=None):
    change = Change()
    change.claim("scope", key, "run", value)
    return change


def crowded(scope):
    change = Change()
    for number in range(40):
        change.claim(scope, str(number), "run")
    return change


def ending(process):
    """A file that becomes readable once the process has ended."""
    return os.fdopen(os.pidfd_open(process), "rb")


async def test_only_load_starts_it_and_closing_ends_it(tmp_path):
    store = Store(Sqlite(tmp_path / "sayso.db"))
    await migrate(store.database)
    await store.commit(marking("alone"))
    assert helper_now() is None
    await store.commit(crowded("many"))
    assert helper_now()
    assert len(await store.marks("many")) == 40
    await store.close()
    assert helper_now() is None
    assert not (tmp_path / "sayso.db-wal").exists(), "the file alone must be whole"
    with pytest.raises(RuntimeError):
        await store.commit(crowded("late"))
    assert helper_now() is None


async def test_it_stores_each_value_as_it_was_given(store, helper):
    texts = ["", "nul \0 inside", "two\nlines", "é😀\u2028", "'\"\\", "x" * 500_000]
    value = loads('{"amount": 149.90, "large": 123456789012345678901234567890}')
    change = Change()
    for number, text in enumerate(texts):
        change.claim("scope", text, "run", [text, value])
        row = {"at": 1_800_000_000 + number / 7, "org": "org", "type": "type", "data": {}}
        change.rows["audit"].append(dict.fromkeys(schema.audit.c.keys()) | row)
    await store.commit(change)
    assert helper_now() == helper
    stored = await store.marks("scope")
    assert {k: dumps(v) for k, v in stored.items()} == {x: dumps([x, value]) for x in texts}
    times = [row["at"] for row in await store.database.rows(schema.audit.select())]
    assert times == [row["at"] for row in change.rows["audit"]]


async def test_a_failed_guard_or_a_bad_row_fails_only_its_own_change(store, helper):
    stale = marking("stale")
    stale.expected["questions", "gone"] = 0
    unbindable = marking(["no", "text"])
    for bad, error in ((stale, Conflict), (marking("good"), Conflict), (unbindable, Unavailable)):
        results = await asyncio.gather(
            *map(store.commit, [marking("good"), bad]), return_exceptions=True
        )
        assert [type(each) for each in results] == [type(None), error]
        assert list(await store.marks("scope")) == ["good"]
        (undo := Change()).release("scope", "good")
        await store.commit(undo)
    assert helper_now() == helper


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
async def test_a_signal_to_the_whole_service_leaves_it_for_the_last_commits(store, helper, how):
    os.kill(helper, how)
    await store.commit(marking("after"))
    assert helper_now() == helper


async def test_no_write_fails_because_it_was_killed_earlier(store, helper):
    with ending(helper) as ended:
        os.kill(helper, signal.SIGKILL)
        select.select([ended], [], [])
    await store.commit(marking("alone"))
    await store.commit(crowded("many"))
    assert helper_now() not in (None, helper)
    assert (len(await store.marks("scope")), len(await store.marks("many"))) == (1, 40)


async def test_starts_whose_reply_is_lost_are_not_made_twice(rig, database, tmp_path, monkeypatch):
    if database.startswith("postgres"):
        pytest.skip("test_lost_commits.py has PostgreSQL's case")
    program = tmp_path / "ends_before_it_replies.py"
    program.write_text(
        f"import os, runpy, sys\n"
        f"it = runpy.run_path({sqlite_write.__file__!r})['_serve'].__globals__\n"
        f"write = it['write']\n"
        f"it['write'] = lambda *batch: os._exit(write(*batch))\n"
        f"it['_serve'](*sys.argv[1:])\n"
    )
    await rig.up(workflow(approval()))
    await rig.start()
    with monkeypatch.context() as patch:
        patch.setattr(sqlite_write, "__file__", str(program))
        starts = [rig.me.runs.start("flow", {}) for _ in range(10)]
        told = await asyncio.gather(*starts, return_exceptions=True)
    assert {type(each) for each in told} == {Unreachable}
    assert await rig.me.runs.count(RunFilter()) == 1 + 10
    for question in await rig.questions():
        assert (await rig.answer(question=question)).status == "completed"


async def test_a_cancelled_write_leaves_no_reply_for_the_next(store, helper):
    os.kill(helper, signal.SIGSTOP)
    writing = asyncio.create_task(store.database.write_if({}, marking("cancelled").rows))
    await asyncio.wait([writing], timeout=0.05)
    os.kill(helper, signal.SIGCONT)
    writing.cancel()
    await asyncio.wait([writing])
    assert not await store.database.write_if({"runs": [("gone", 0)]}, crowded("refused").rows)
    assert not await store.marks("refused")


async def test_writes_that_come_together_each_get_their_own_reply(store, helper):
    guards = [{"runs": [("gone", 0)]} if number % 2 else {} for number in range(6)]
    writes = [store.database.write_if(x, marking(str(n)).rows) for n, x in enumerate(guards)]
    assert await asyncio.gather(*writes) == [True, False] * 3


async def test_one_that_hangs_is_ended(store, helper, monkeypatch):
    os.kill(helper, signal.SIGSTOP)
    with monkeypatch.context() as patch, pytest.raises(Unreachable, match="gave no answer"):
        patch.setattr(sqlite_helper, "_SECONDS_TO_WRITE", 0.05)
        await store.commit(marking("key"))
    assert helper_now() is None
    await store.commit(marking("key"))
    assert list(await store.marks("scope")) == ["key"]


async def test_a_large_batch_is_not_sent_to_it(store, helper):
    os.kill(helper, signal.SIGSTOP)
    await store.commit(marking("key", "x" * 3_000_000))
    assert await store.marks("scope") == {"key": "x" * 3_000_000}


async def test_a_full_disk_is_an_outage_that_passes(store, helper):
    resource.prlimit(helper, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    with pytest.raises(Unreachable, match="cannot be used: disk I/O error"):
        await store.commit(marking("key"))
    assert not await store.marks("scope")
    await store.commit(marking("key"))
    assert list(await store.marks("scope")) == ["key"]


@pytest.mark.parametrize(
    ("module", "name", "value"),
    [
        (sys, "executable", "/no/such/python"),
        (sys, "executable", "/bin/false"),
        (sys, "executable", "/bin/echo"),
        (sqlite3, "sqlite_version", "3.0.0"),
    ],
)
async def test_where_it_cannot_start_the_service_writes_alone(
    store, monkeypatch, caplog, module, name, value
):
    monkeypatch.setattr(module, name, value)
    for scope in ("first", "second"):
        await store.commit(crowded(scope))
        assert len(await store.marks(scope)) == 40
    assert helper_now() is None
    assert caplog.text.count("helper process did not start") == 1


def test_it_ends_with_a_killed_service_and_begins_no_write_after_that(tmp_path):
    program = """
import asyncio, pathlib, sys
from sayso.store.sqlite_helper import Helper
async def main():
    await (helper := Helper(pathlib.Path(sys.argv[1]), ["busy_timeout=30000"])).start()
    asyncio.get_running_loop().call_soon(print, "sent")
    await helper.write(([], [("INSERT INTO numbers VALUES (?)", [[1]])]))
asyncio.run(main())
"""
    with closing(sqlite3.connect(path := tmp_path / "sayso.db")) as database:
        database.execute("CREATE TABLE numbers (number)")
        database.execute("BEGIN IMMEDIATE")
        command = [sys.executable, "-uc", program, path]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as service:
            try:
                assert service.stdout.readline() == b"sent\n"
                ended = ending(helper_of(service.pid))
            finally:
                service.kill()
        database.rollback()
        with ended:
            assert select.select([ended], [], [], 30)[0]
        assert database.execute("SELECT * FROM numbers").fetchall() == []


def test_a_batch_that_was_not_sent_whole_is_not_written(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "sayso.db")) as database:
        database.execute("CREATE TABLE numbers (number)")
        whole, cut = (dumps([[], [["INSERT INTO numbers VALUES (?)", [[n]]]]]) for n in (1, 2))
        command = [sys.executable, "-P", sqlite_write.__file__, path.as_uri()]
        subprocess.run(command, input=f"{whole}\n{cut[:-2]}".encode(), check=True)
        assert database.execute("SELECT * FROM numbers").fetchall() == [(1,)]
