"""Outside a definition, a key uses only the actions that it was given."""

import pytest

from tests.kit.definitions import FINANCE, step, workflow
from tests.kit.servers import complete

DEFINITIONS = [workflow(step("do")), workflow(step("do"), name="guarded", started_by=[FINANCE])]


@pytest.mark.parametrize(
    ("key", "tool", "refusal"),
    [
        ({}, "do", "--action do"),
        ({}, {"name": "do", "approval": True}, "--action do"),
        ({}, "custom-table", "--action custom-table"),
        ({"actions": ["look*"]}, "do", "--action do"),
        ({"actions": ["*"]}, "guarded", "started_by"),
        ({"actions": ["*"], "workflows": ["guarded"]}, "flow", "may run only: guarded"),
        ({"workflows": ["ad-hoc-agent"]}, "flow", "may run only"),
        ({"actions": ["d*"]}, "do", None),
        ({"actions": ["do"], "workflows": ["flow"]}, "flow", None),
        ({}, "flow", None),
    ],
)
async def test_the_tools_of_a_described_agent(bot, model, key, tool, refusal):
    model.will(complete())
    await bot.up(*DEFINITIONS)
    api, body = await bot.api("run", **key), {"objective": "Go.", "tools": [tool]}
    if refusal:
        assert refusal in await api("POST /agents/execute", body, 403)
        assert await bot.runs() == []
    else:
        assert (await api("POST /agents/execute", body))["status"] == "completed"
