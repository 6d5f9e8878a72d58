"""Opt-in: a real model behind an OpenAI-compatible server. See CONTRIBUTING.md."""

import os
from types import SimpleNamespace

import pytest

from tests.kit.definitions import agent
from tests.kit.rigs import Rig

URL = os.environ.get("SAYSO_TEST_MODEL_URL")


@pytest.mark.skipif(not URL, reason="set SAYSO_TEST_MODEL_URL")
@pytest.mark.timeout(1_800)
async def test_a_real_model_pauses_and_is_resumed_after_a_restart(database):
    objective = (
        'First call __pause_for_human__ with the question "May I close ticket 7?". '
        "When you have the answer, call __complete__ with that answer."
    )
    finish = 'Now call __complete__ with the answer "closed".'
    stuck = {"action": "retry_with_hint", "hint": finish}
    extra = {"temperature": 0, "tool_choice": "required", "parallel_tool_calls": False}
    rig = Rig(database, SimpleNamespace(url=URL))
    await rig.up(
        agent(objective=objective, max_iterations=10, on_stuck=stuck),
        model={"name": "local", "max_tokens": 128, "extra": extra},
        limits={"model_seconds": 600},
    )
    try:
        run = await rig.start()
        assert run.status == "paused", run
        while not run.finished:
            await rig.restart()
            run = await rig.answer(None, approved=True, text=f"Yes. {finish}")
    finally:
        await rig.down()
    assert (run.status, run.error) == ("completed", None)
    assert (run.result["approved"], run.input_tokens > 0) == (True, True)
