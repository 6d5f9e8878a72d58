import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sayso.base.clock import Clock
from sayso.base.errors import AlreadyWorking, Invalid
from sayso.interface.restoring import replacing
from sayso.records.questions import RESTORED
from tests.kit.definitions import APPROVER, approval, step, workflow
from tests.kit.rigs import SECRET_KEY


def count_runs(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("SELECT count(*) FROM runs").fetchone()[0]


async def test_after_a_crash_it_goes_back_keeps_the_old_and_redraws_cards(bot, terminal, tmp_path):
    bot.clock = Clock()  # The command's own.
    await bot.up(workflow(approval(), step("do")))
    await bot.type("run flow")
    await bot.engine.maintenance.back_up(tmp_path / "copy.db")
    stale = bot.card()
    await bot.click("Approve")
    await bot.start()
    # As a crash leaves them: the latest commits are only in the -wal.
    for suffix in ("", "-wal"):
        shutil.copy(tmp_path / f"sayso.db{suffix}", tmp_path / f"crashed{suffix}")
    await bot.down()
    for suffix in ("", "-wal"):
        (tmp_path / f"crashed{suffix}").replace(tmp_path / f"sayso.db{suffix}")

    done = await terminal.run("restore", "copy.db")
    assert (done.code, done.err, "Open questions: 1." in done.out) == (0, "", True)
    kept, _wal = sorted(tmp_path.glob("sayso.db.replaced-*"))
    assert (count_runs(tmp_path / "sayso.db"), count_runs(kept)) == (1, 2)
    assert {x.stat().st_mode & 0o777 for x in tmp_path.glob("sayso.db*")} == {0o600}
    assert not list(tmp_path.glob("*.restoring*"))

    await bot.restart()
    (card,) = (each for each in bot.cards() if each.ts == stale.ts)
    assert RESTORED in card.content
    await bot.click("Approve", APPROVER, card)
    assert ((await bot.question()).ask.text, len(bot.done)) == ("Did do go through?", 1)


async def test_a_backup_of_the_first_release_is_restored_where_there_is_no_database(
    rig, terminal, tmp_path
):
    with closing(sqlite3.connect(tmp_path / "old.db")) as db:
        db.executescript((Path(__file__).parents[1] / "stored/0.1.0.sql").read_text("utf-8"))
    before = (tmp_path / "old.db").read_bytes()
    done = await terminal.run("restore", "old.db", SAYSO_SECRET_KEY=SECRET_KEY[::-1])
    assert (done.code, "SAYSO_SECRET_KEY is not the key" in done.out) == (0, True)
    assert (tmp_path / "old.db").read_bytes() == before
    await rig.up(policies={"pair": {"quorum": 2}})
    await rig.later("1d")
    assert {each.shown.text[: len(RESTORED)] for each in await rig.questions()} == {RESTORED}
    assert rig.done == []


async def test_a_wrong_file_or_a_running_service_changes_nothing(rig, tmp_path):
    def restore(name):
        with replacing(tmp_path / "sayso.db", tmp_path / name, tmp_path / "kept", print):
            pass

    await rig.up(workflow(approval()))
    await rig.engine.maintenance.back_up(tmp_path / "copy.db")
    await rig.start()
    with pytest.raises(AlreadyWorking):
        restore("copy.db")
    await rig.down()
    whole = (tmp_path / "copy.db").read_bytes()
    with closing(sqlite3.connect(tmp_path / "other")) as db:
        db.execute("CREATE TABLE runs (id)")
    wrong = {"empty": b"", "text": b"PGDMP" * 99, "cut": whole[:-8192]}
    for name, content in (wrong | {"damaged": whole[:-4096] + b"x" * 4096}).items():
        (tmp_path / name).write_bytes(content)
    for name in (*wrong, "damaged", "other", "missing", "sayso.db"):
        with pytest.raises(Invalid, match=name):
            restore(name)
    assert (count_runs(tmp_path / "sayso.db"), (tmp_path / "kept").exists()) == (1, False)
