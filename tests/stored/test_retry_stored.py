"""A run that an earlier release stored is retried only if its journal says that this is safe."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import sayso
from sayso.base.errors import ActionFailed, Refused
from tests.kit.definitions import approval, foreach, settings, step, workflow

STORED = workflow(
    approval(when={"hasKey": "input.absent"}),
    foreach("@input.all", approval("Workflow?"), step("do", what="@each")),
    step("wait", **{"for": "1h"}),
    name="workflow",
    cleanup=[step("do", what="tidy")],
)


@pytest.mark.empty_database
async def test_a_call_that_failed_with_no_record_of_its_doubt_is_refused(rig):
    async def do(what=None):
        raise ActionFailed("No.")

    path = rig.database.removeprefix("sqlite:///")
    with closing(sqlite3.connect(path)) as db:
        db.executescript(Path(__file__).with_name("0.1.0.sql").read_text(encoding="utf-8"))
    written = settings(policies={"pair": {"quorum": 2}})
    rig.config = sayso.Config.of(written, actions=[do], definitions=[STORED])
    await rig.restart()
    (question,) = [each for each in await rig.questions() if each.chain == ["workflow"]]
    failed = await rig.answer(question=question)
    with pytest.raises(Refused, match="finally step 1"):
        await rig.me.runs.retry(failed.id)

    await rig.down()
    with closing(sqlite3.connect(path)) as db, db:  # As 0.1.0 would have written the failure.
        db.execute("UPDATE journal SET data = json_remove(data, '$.remains') WHERE type = 'step'")
    await rig.restart()
    with pytest.raises(Refused, match="an earlier release of sayso stored it"):
        await rig.me.runs.retry(failed.id)
