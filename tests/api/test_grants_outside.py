"""Grants by every other way in: the gateway, a hook and the terminal."""

import json

from tests.api.test_gateway import connected
from tests.approvals.test_grants import GRANTS, grant, paying


async def test_a_call_through_the_gateway_is_covered(bot):
    await paying(bot)
    robot = await bot.api("run", actions=["pay"])
    await robot("POST /actions/pay/call?wait=0", {"arguments": {"amount": 40}})
    await bot.answer(allow={"each": {"amount": 50}})
    async with connected(bot, robot.token) as client:
        for _ in range(2):
            assert not (await client.call_tool("pay", {"amount": 45})).is_error
    assert bot.done == [40, 45, 45]


async def test_a_coding_agents_command_is_covered_only_in_the_same_folder(bot):
    await bot.up(default=GRANTS)
    robot = await bot.api("admin")

    async def status(where):
        body = {"tool": "Bash", "arguments": {"command": "make clean"}, "where": where}
        id = (await robot("POST /host-calls", body))["id"]
        return (await robot(f"GET /host-calls/{id}?wait=0"))["status"]

    assert await status("/a") == "pending"
    await bot.answer(allow={})
    assert [await status("/a"), await status("/b")] == ["approved", "pending"]


async def test_the_terminal_lists_and_revokes(rig, terminal):
    await paying(rig)
    given = await grant(rig)
    terminal.env["SAYSO_DATABASE_URL"] = rig.database
    (listed,) = json.loads((await terminal.run("grants", "--json")).out)
    assert (listed["id"], listed["used"]) == (given.id, 0)
    assert "with exactly these arguments" in (await terminal.run("grants")).out
    assert "revoked it" in (await terminal.run("grants", "revoke", given.id)).out
    assert await rig.me.grants.live() == []
