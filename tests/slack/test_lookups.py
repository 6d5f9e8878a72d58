"""Slack's directory is slow, limited, and sometimes fails."""

from sayso.records.events import QuestionSettled
from sayso_bot.slack import checks
from tests.kit.definitions import APPROVER, approval, workflow


def asked(bot, method):
    return sum(call.method == method for call in bot.slack.calls)


async def test_a_click_looks_up_one_person_however_many_addresses_are_listed(bot):
    others = [f"person{n}@example.com" for n in range(20)]
    await bot.up(workflow(approval()), default={"approvers": [*others, "approver@example.com"]})
    await bot.start()
    await bot.later("2m")
    before = asked(bot, "users.lookupByEmail")
    by_then = []

    def on_event(event):
        if isinstance(event, QuestionSettled):  # Redrawing the card will look them all up.
            by_then.append(asked(bot, "users.lookupByEmail"))

    with bot.engine.subscribe(on_event):
        await bot.click("Approve")
    assert by_then == [before]


async def test_a_429_does_not_stop_the_start(bot):
    bot.slack.fail("users.conversations", "ratelimited", retry_after=0)
    await bot.up(channel="#approvals")
    assert asked(bot, "users.conversations") == 2


async def test_one_failed_lookup_hides_no_other_question(bot):
    by_group = workflow(approval("Other?"), name="other", policy="group")
    await bot.up(
        workflow(approval("Mine?")), by_group, policies={"group": {"approvers": ["@approvers"]}}
    )
    await bot.start()
    await bot.start("other")
    await bot.later("2m")
    bot.slack.fail("usergroups.list", "internal_error", times=None)
    pending = (await bot.type("pending", APPROVER)).content
    assert ("at least 1 question" in pending, "Mine?" in pending) == (True, True)


async def test_a_quorum_that_the_named_people_cannot_meet_is_found(bot):
    await bot.up(default={"approvers": ["@approvers", APPROVER]}, policies={"big": {"quorum": 4}})
    (problem,) = await checks.people_problems(bot.config, bot.service.directory)
    assert problem.message == "The policy big needs 4 people, and names only 3."
