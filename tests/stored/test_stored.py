"""What an earlier release stored opens whole. The `.sql` files beside this one never change."""

import pytest

from sayso import Caller
from sayso.base.masking import MASK
from tests.kit.definitions import FINANCE, step, workflow
from tests.kit.servers import call, complete, turn
from tests.stored.kit import RELEASES, load

pytestmark = [pytest.mark.both_databases, pytest.mark.empty_database]
KINDS = ["workflow", "parent", "script", "dialog", "question"]


@pytest.mark.parametrize("release", RELEASES)
async def test_a_paused_run_of_every_kind_finishes(rig, model, release):
    await load(rig.database, release)
    await rig.up(policies={"pair": {"quorum": 2}})
    assert list(rig.me.secrets.stamps()) == ["api:kept"]
    ids = [run.id for run in await rig.runs() if run.name in KINDS]
    questions = [each for each in await rig.questions() if each.root_id in ids]
    waiting, _ = await rig.engine.session(Caller(FINANCE, "test")).questions.pending()
    assert sorted(x.id for x in waiting if x.root_id in ids) == sorted(x.id for x in questions)

    model.will(complete(), turn(call("submit_dialog", name="dialog")), turn(text="Thanks."))
    for question in questions:
        await rig.answer(question.ask.options[0], question, FINANCE)
    (dialog,) = await rig.runs(kind="dialog")
    await rig.engine.session(rig.requester).dialogs.say(dialog.id, "It is dialog")
    await rig.settle()
    await rig.later("1d")
    runs = [await rig.engine.run(id) for id in ids]
    assert {run.name: run.status for run in runs} == dict.fromkeys(KINDS, "completed")
    assert sorted(rig.done) == ["1yes", "agent", "dialog", "item", "tidy"]
    (agent,) = await rig.runs(kind="agent")
    assert [each["approved"] for each in agent.result["decisions"]] == [False, True]
    for run in runs:
        phase = "ended with 1 approval, 1 denial" if run.name == "parent" else "completed"
        assert (await rig.me.runs.trace(run))[-1].label == f"{run.name} {phase}"

    await rig.up(workflow(step("do", what="@input.text")))
    assert (await rig.start(text="a stored secret")).result == MASK  # So the secret still opens.
