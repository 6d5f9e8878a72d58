import asyncio

import pytest

from sayso import Caller
from sayso.base.errors import Invalid, Refused, TooLate
from sayso_bot.slack.incoming.dates import end_of
from tests.kit.definitions import (
    APPROVALS,
    APPROVER,
    COLLEAGUE,
    FINANCE,
    GUEST,
    LEAD,
    PARTNER,
    PRIVATE,
    REQUESTER,
    approval,
    react,
    step,
    workflow,
)
from tests.kit.servers import pause, turn

FLOW = workflow(approval("Ship it?"), step("do"))
TWO_OF_THREE = {"approvers": [APPROVER, FINANCE, LEAD], "quorum": 2}


async def is_asked(bot, who):
    me = bot.engine.session(Caller(who=who, route="test"))
    try:
        await me.questions.admit((await bot.question()).id, None)
    except Refused:
        assert await me.questions.pending() == ([], True)
        return False
    assert await me.questions.pending() == ([await bot.question()], True)
    return True


@pytest.mark.parametrize(
    ("policy", "allowed"),
    [
        ({"approvers": ["Finance@example.com"]}, {FINANCE}),
        ({"approvers": ["@approvers"], "exclude": [FINANCE]}, {APPROVER}),
        ({"approvers": ["channel"], "exclude": ["@approvers"]}, {LEAD, COLLEAGUE}),
        ({"approvers": ["requester"]}, {REQUESTER}),
        ({"approvers": [REQUESTER, GUEST, PARTNER], "self_approval": True}, {REQUESTER}),
    ],
)
async def test_who_may_answer(bot, policy, allowed):
    await bot.up(FLOW, default=policy)
    await bot.type("run flow")
    people = (REQUESTER, APPROVER, FINANCE, LEAD, COLLEAGUE, GUEST, PARTNER)
    assert {who for who in people if await is_asked(bot, who)} == allowed


async def test_the_requester_is_refused_by_every_route(bot):
    await bot.up(FLOW, default={"approvers": [APPROVER, REQUESTER], "self_approval": True})
    api = await bot.api(user=REQUESTER)
    run = await (await bot.api(name="ci"))(
        "POST /workflows/flow/execute", {"requested_by": "requester@example.com"}
    )
    await bot.click("Deny with reason…", REQUESTER)
    await bot.up(FLOW, default={"approvers": [APPROVER, REQUESTER]})
    await bot.submit({"Reason": "Mine."}, REQUESTER)
    assert "self_approval" in bot.slack.modal(REQUESTER).content
    await bot.click("Approve", REQUESTER)
    await api(f"POST /approvals/{run['id']}/0", {"approved": True}, 403)
    await bot.type(f"away <@{REQUESTER}|requester> until tomorrow", APPROVER)
    await bot.click("Approve", REQUESTER)
    assert [each.route for each in await bot.audit("refused")] == [
        "modal",
        "button",
        "http",
        "button",
    ]

    await bot.type(f"away <@{COLLEAGUE}> until tomorrow", REQUESTER)
    await bot.type("back", APPROVER)
    await bot.click("Approve", COLLEAGUE)
    assert (len(await bot.audit("refused")), bot.done) == (5, [])


async def test_one_person_clicking_twice_is_one_of_two_across_a_restart(bot):
    await bot.up(FLOW, default=TWO_OF_THREE)
    await bot.type("run flow")
    for _ in range(2):
        await bot.click("Approve")
    assert "already counted" in bot.whispered(APPROVER)
    await bot.restart()
    assert ("@Approver chose\nApprove: 1 of 2" in bot.card().content, bot.done) == (True, [])
    await bot.click("Approve", FINANCE)
    assert "*Approved* by @Approver and @Finance" in bot.card().content
    assert len(bot.done) == 1


async def test_a_quorum_is_of_one_option_and_one_denial_settles(rig, model):
    model.otherwise = turn(pause(options=["Blue", "Green", "No"]))
    await rig.up(workflow(react(max_iterations=2)), default=TWO_OF_THREE)
    await rig.start()
    await rig.answer("Blue")
    await rig.answer("Green", who=FINANCE)
    await rig.answer("No", who=LEAD)
    assert (await rig.questions("settled"))[0].decision.approved is False


async def test_a_quorum_out_of_reach_is_reported_at_once(bot):
    await bot.up(FLOW, default={"approvers": ["@approvers"], "quorum": 2})
    await bot.type("run flow", FINANCE)
    assert "it needs 2 people and only 1 may" in bot.direct(LEAD)[0].content


async def test_cards_go_to_another_channel_or_to_each_approver(bot):
    policies = {"there": {"channel": "#finance"}, "direct": {"direct": True}}
    steps = [approval(policy=name) for name in policies]
    await bot.up(workflow(*steps), policies=policies)
    await bot.type("run flow")
    await bot.click("Approve", FINANCE, bot.card(PRIVATE))
    await bot.click("Approve", card=bot.direct(APPROVER)[0])
    assert (bot.cards(APPROVALS), bot.direct(FINANCE)[0].buttons) == ([], [])


async def test_a_reason_and_a_confirmation_are_demanded_on_every_route(bot):
    await bot.up(FLOW)
    await bot.type("run flow")
    older = bot.card()
    await bot.up(FLOW, default={"reason": "on_deny", "confirm": True})
    for option, demand in (("Deny", "reason"), ("Approve", "confirm")):
        with pytest.raises(Invalid, match=demand):
            await bot.answer(option)
    await bot.click("Approve", card=older)
    assert (bot.slack.modal(APPROVER).title, bot.done) == ("Are you sure?", [])
    await bot.submit({})
    await bot.type("run flow")
    await bot.click("Approve", card=bot.cards()[1])
    await bot.type("run flow")
    await bot.click("Deny", card=bot.cards()[2])
    await bot.submit({"Reason": "Too soon."})
    assert (len(bot.done), "Too soon." in bot.cards()[2].content) == (2, True)


async def test_a_cover_answers_in_one_seat_and_the_record_says_whose(bot):
    await bot.up(FLOW, default=TWO_OF_THREE)
    await bot.type("run flow")
    for who in (APPROVER, FINANCE):
        await bot.type(f"AWAY <@{COLLEAGUE}|colleague> until 3d", who)
    assert "Approver is away" in bot.direct(COLLEAGUE)[0].content
    for who in (COLLEAGUE, COLLEAGUE, APPROVER):
        await bot.click("Approve", who)
    assert ("@Colleague (for @Approver)" in bot.card().content, bot.done) == (True, [])
    assert [each.data["on_behalf_of"] for each in await bot.audit("voted")] == [APPROVER]
    await bot.click("Approve", FINANCE)
    assert len(bot.done) == 1


async def test_cover_follows_a_chain_but_no_cycle_and_ends(bot):
    await bot.up(FLOW, default={"approvers": [APPROVER], "escalate": []})
    await bot.type("run flow")

    async def covering():
        return [who for who in (FINANCE, COLLEAGUE) if await is_asked(bot, who)]

    await bot.type(f"away <@{FINANCE}> until 2d", APPROVER)
    await bot.type(f"away <@{COLLEAGUE}> until 2d", FINANCE)
    assert await covering() == [COLLEAGUE]
    await bot.type(f"away <@{FINANCE}> until 1d", COLLEAGUE)
    assert await covering() == []
    await bot.type("back", FINANCE)
    assert await covering() == [FINANCE]
    await bot.later("2d")
    assert await covering() == []
    assert "not a full member" in (await bot.type(f"away <@{GUEST}> until 2d")).content


@pytest.mark.parametrize("typed", ["2027-01-18", "Monday", "mon", "18 Jan", "January 18th, 2027"])
def test_an_absence_lasts_through_its_last_local_day(typed):
    friday = 1_800_000_000
    assert end_of(typed, friday, "Europe/Berlin") == friday + (3 * 24 + 15) * 3_600
    with pytest.raises(Invalid, match="only one way"):
        end_of("01/02/2027", friday, "UTC")


@pytest.mark.parametrize("seconds", [3_599, 3_600])
@pytest.mark.parametrize("sweep_first", [True, False])
async def test_a_click_and_the_expiry_give_one_outcome(bot, seconds, sweep_first):
    await bot.up(FLOW, default={"expire_after": "1h"})
    await bot.type("run flow")
    card = bot.card()
    bot.clock.advance(seconds)
    both = [bot.engine.settle(), bot.slack.click(APPROVER, card, "Approve")]
    await asyncio.gather(*(both if sweep_first else reversed(both)))
    await bot.later("1s")
    expected = (
        ("completed", "settled", "Approved") if seconds < 3_600 else ("expired",) * 2 + ("Expired",)
    )
    (run,), (entry,) = await bot.runs(), await bot.audit("settled", "expired")
    assert (run.status, entry.type) == expected[:2]
    assert expected[2] in bot.card().content
    assert "Denied" not in bot.card().content


async def test_cancelling_clears_every_copy_and_a_late_modal_is_told_why(bot):
    await bot.up(FLOW, default={"escalate": [{"after": "1h", "to": [LEAD, COLLEAGUE]}]})
    run = await bot.start()
    await bot.later("1h")
    await bot.click("Deny with reason…")
    await bot.cancel(run)
    copies = [bot.card(), *bot.direct(LEAD), *bot.direct(COLLEAGUE)]
    assert [(each.buttons, "Withdrawn" in each.content) for each in copies] == [([], True)] * 3
    await bot.submit({"Reason": "Wait!"})
    assert "cancelled by Requester" in bot.slack.modal(APPROVER).content
    with pytest.raises(TooLate):
        await bot.answer(question=(await bot.questions("cancelled"))[0])


async def test_the_vote_of_someone_who_was_removed_no_longer_counts(rig):
    await rig.up(FLOW, default=TWO_OF_THREE)
    await rig.start()
    await rig.answer()
    await rig.up(FLOW, default={"approvers": [FINANCE, LEAD], "quorum": 2})
    assert (await rig.answer(who=FINANCE)).status == "paused"
    assert (await rig.answer(who=LEAD)).status == "completed"


async def test_an_idempotency_key_stands_for_one_answer_only(rig):
    await rig.up(FLOW)
    for _ in range(2):
        await rig.start()
    first, second = await rig.questions()
    for _ in range(2):
        await rig.answer("Approve", first, key="k")
    for option, question in (("Deny", first), ("Approve", second)):
        with pytest.raises(TooLate, match="different answer"):
            await rig.answer(option, question, key="k")
