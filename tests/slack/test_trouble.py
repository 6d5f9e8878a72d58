"""What went wrong comes first, and says why."""

import sayso
from tests.kit.definitions import APPROVALS, APPROVER, LEAD, agent, approval, step, workflow
from tests.kit.servers import call, complete, turn


async def home_of_the_operator(bot):
    await bot.slack.open_home(LEAD)
    await bot.settle()
    return bot.slack.home(LEAD).content


async def test_a_run_that_ended_with_a_failed_call_is_not_buried(bot, model):
    async def pay():
        raise sayso.ActionFailed("declined")

    await bot.up(agent("pay"), workflow(step("do"), name="fine"), actions=[pay])
    model.will(turn(call("pay")), complete())
    await bot.type("run flow")
    for _ in range(5):
        await bot.later("1m")
        await bot.type("run fine")
    status = (await bot.type("status")).content
    assert status.index("ended with 1 failed call") < status.index("fine completed")
    home = await home_of_the_operator(bot)
    assert ("ended with 1 failed call" in home, "fine" in home) == (True, False)


async def test_an_operators_home_shows_a_clean_up_that_keeps_failing(bot):
    @sayso.action(idempotent=True)
    async def revoke():
        raise sayso.NotDone("down")

    await bot.up(workflow(step("do"), cleanup=[step("revoke")], name="access"), actions=[revoke])
    await bot.type("run access")
    await bot.later("3h")
    assert "access is retrying a call that failed" in await home_of_the_operator(bot)


async def test_the_thread_has_the_reason_for_a_denial_when_the_run_goes_on(bot):
    await bot.up(workflow(approval(on_deny="continue"), step("do")))
    await bot.type("run flow")
    await bot.answer("Deny", text="Not on a Friday")
    (result,) = [each for each in bot.slack.messages(APPROVALS) if each.thread_ts]
    assert "Denied by Approver: Not on a Friday" in result.content


async def test_the_colour_codes_of_grep_and_tput_are_dropped(bot):
    output = "\x1b[01;31m\x1b[Kmatch\x1b[m\x1b[K \x1b[32mok\x1b(B\x1b[m"
    await bot.up(workflow(approval(request_payload={"Out": output})))
    await bot.start()
    assert "match ok" in bot.card().content
    assert "x1b" not in bot.card().content


async def test_a_form_refuses_a_blank_for_a_required_value(bot):
    await bot.up(workflow(step("PbotForm", expected_keys=["why"])))
    await bot.start()
    await bot.click("Fill in…")
    ack = await bot.slack.submit(APPROVER, {"Why": " "})
    assert "is blank" in ack.body["errors"]["why"]
    assert len(await bot.questions()) == 1
