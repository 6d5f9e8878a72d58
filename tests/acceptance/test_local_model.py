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
    """It tests the protocol, not the model's judgement: a small one may never call __complete__."""
    objective = 'Ask a person "May I close ticket 7?", then finish with __complete__.'
    extra = {"temperature": 0, "tool_choice": "required", "parallel_tool_calls": False}
    rig = Rig(database, SimpleNamespace(url=URL))
    await rig.up(
        agent(objective=objective, max_iterations=3),
        model={"name": "local", "max_tokens": 128, "extra": extra},
        limits={"model_seconds": 600},
    )
    try:
        run = await rig.start()
        assert run.status == "paused", run
        while not run.finished:
            await rig.restart()
            run = await rig.answer(None, approved=True, text="Yes.")
        calls = await rig.me.agents.reasoning(run)
    finally:
        await rig.down()
    print(run.status, [each["action"] for each in calls])
    assert calls[0]["observation"]["human_input"] == "Yes."
    assert calls[1]["action"]
    assert run.status == "completed" or "max_iterations" in run.error or "stuck" in run.error
