"""`/sayso status` puts trouble first, and counts what it leaves out."""

import sayso
from tests.kit.definitions import APPROVALS, approval, step, workflow


@sayso.action(idempotent=True)
async def revoke():
    raise sayso.ActionFailed("The directory is down.")


async def test_trouble_comes_first_and_the_rest_is_counted(bot):
    await bot.up(
        workflow(step("do"), cleanup=[step("revoke")], name="stuck"),
        workflow(step("revoke"), name="broken"),
        workflow(step("wait", **{"for": "8h"}), name="long"),
        workflow(step("do"), name="quick"),
        actions=[revoke],
    )
    for name in ["stuck", "broken", *["long"] * 6, *["quick"] * 8]:
        await bot.type(f"run {name}")
        bot.clock.advance(0.01)
    summary, first, second, *rest = (await bot.type("status")).content.splitlines()
    assert summary.split() == ["⚠️", "1", "retrying", "🔵", "6", "running"]
    assert "stuck is retrying" in first
    assert "broken failed" in second
    assert [each for each in rest if "…" in each] == ["…and 2 more running", "…and 4 more ended"]


async def test_it_says_how_many_votes_are_needed(bot):
    await bot.up(workflow(approval()), default={"quorum": 2})
    await bot.type("run flow")
    assert "for 2 of Approver, Finance" in (await bot.type("status")).content


async def test_it_shows_a_scripts_steps(bot):
    script = 'from actions import do\ndo(what: 1)\nask_human("On? (yes/no)")\n'
    await bot.up({"name": "flow", "script": script})
    await bot.type("run flow")
    (run,) = await bot.runs(channels=[APPROVALS])
    shown = (await bot.type(f"status {run.id}")).content
    assert "✅ 1. do  completed\n▶️ 2. Ask a person  now" in shown
