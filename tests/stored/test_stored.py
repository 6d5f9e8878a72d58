"""What an earlier release stored opens whole. The files beside this one never change."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sayso.queries.trace import trace
from tests.kit.definitions import FINANCE
from tests.kit.servers import call, complete, turn


@pytest.mark.parametrize("dump", sorted(Path(__file__).parent.glob("*.sql")), ids=lambda x: x.name)
async def test_a_paused_run_of_every_kind_finishes(rig, model, dump):
    with closing(sqlite3.connect(rig.database.removeprefix("sqlite:///"))) as db:
        db.executescript(dump.read_text(encoding="utf-8"))
    await rig.up(policies={"pair": {"quorum": 2}})
    assert rig.engine.secrets.of("default").values == {"api:kept": "a stored secret"}

    model.will(complete(), turn(call("submit_dialog", name="dialog")), turn(text="Thanks."))
    for question in await rig.questions():
        await rig.answer(question.ask.options[0], question, FINANCE)
    (dialog,) = await rig.runs(kind="dialog")
    await rig.engine.conversations.tell(dialog.id, rig.requester, "It is dialog", None)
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
        assert (await trace(rig.engine.store, run))[-1].label == f"{run.name} {phase}"
