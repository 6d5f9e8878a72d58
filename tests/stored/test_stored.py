"""What an earlier release stored opens whole. The files beside this one never change."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sayso import Caller
from sayso.base.masking import MASK
from tests.kit.definitions import FINANCE, step, workflow
from tests.kit.servers import call, complete, turn


@pytest.mark.parametrize("dump", sorted(Path(__file__).parent.glob("*.sql")), ids=lambda x: x.name)
@pytest.mark.empty_database
async def test_a_paused_run_of_every_kind_finishes(rig, model, dump):
    with closing(sqlite3.connect(rig.database.removeprefix("sqlite:///"))) as db:
        db.executescript(dump.read_text(encoding="utf-8"))
    await finish_every_run(rig, model)


async def finish_every_run(rig, model):
    await rig.up(policies={"pair": {"quorum": 2}})
    assert list(rig.me.secrets.stamps()) == ["api:kept"]
    waiting, _ = await rig.engine.session(Caller(FINANCE, "test")).questions.pending()
    assert sorted(each.id for each in waiting) == sorted(each.id for each in await rig.questions())

    model.will(complete(), turn(call("submit_dialog", name="dialog")), turn(text="Thanks."))
    for question in await rig.questions():
        await rig.answer(question.ask.options[0], question, FINANCE)
    (dialog,) = await rig.runs(kind="dialog")
    await rig.engine.session(rig.requester).dialogs.say(dialog.id, "It is dialog")
    await rig.settle()
    await rig.later("1d")
    ended = {run.name: run.status for run in await rig.runs()}
    assert ended == dict.fromkeys(
        ["workflow", "parent", "script", "dialog", "question"], "completed"
    )
    assert sorted(rig.done) == ["1yes", "agent", "dialog", "item", "tidy"]
    (agent,) = await rig.runs(kind="agent")
    assert [each["approved"] for each in agent.result["decisions"]] == [False, True]
    for run in await rig.runs():
        phase = "ended with 1 approval, 1 denial" if run.name == "parent" else "completed"
        assert (await rig.me.runs.trace(run))[-1].label == f"{run.name} {phase}"

    await rig.up(workflow(step("do", what="@input.text")))
    assert (await rig.start(text="a stored secret")).result == MASK  # So the secret still opens.
