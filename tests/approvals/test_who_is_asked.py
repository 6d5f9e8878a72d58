"""The configuration picks the approvers, and chasing reaches people who can answer."""

import pytest

import sayso
from sayso.base.errors import TooLate
from tests.kit.definitions import (
    APPROVALS,
    APPROVER,
    COLLEAGUE,
    FINANCE,
    GENERAL,
    LEAD,
    PRIVATE,
    REQUESTER,
    approval,
    step,
    workflow,
)

FLOW = workflow(approval("Ship it?"), step("do"))
TIERS = [
    {"when": {"greaterThan": ["@input.amount", 500]}, "policy": "large"},
    {"policy": "default"},
]


@sayso.action(approval=TIERS)
async def pay(amount: int):
    return amount


@pytest.mark.parametrize(
    ("policy", "definition", "top"),
    [({"channel": PRIVATE}, GENERAL, APPROVALS), ({}, PRIVATE, APPROVALS), ({}, None, PRIVATE)],
)
async def test_channel_means_one_that_the_configuration_names(bot, policy, definition, top):
    outer = workflow(step("flow"), name="outer", channel=definition)
    await bot.up(FLOW, outer, default={"approvers": ["channel"], **policy}, channel=top)
    await bot.type("run outer", channel=GENERAL)
    assert bot.cards(GENERAL) == []
    with pytest.raises(sayso.SaysoError, match="not an approver"):
        await bot.answer(who=COLLEAGUE)
    await bot.click("Approve", FINANCE, bot.card(PRIVATE))
    assert len(bot.done) == 1


async def test_a_callers_channel_does_not_pick_the_approvers(bot):
    await bot.up(default={"approvers": ["channel"]}, channel=PRIVATE)
    await (await bot.api("run"))("POST /questions", {"question": "Pay?", "channel": GENERAL})
    assert (bot.slack.messages(GENERAL), len(bot.cards(PRIVATE))) == ([], 1)
    with pytest.raises(sayso.SaysoError, match="not an approver"):
        await bot.answer(who=COLLEAGUE)


async def test_a_card_follows_its_policy_to_the_channel_that_approves(bot):
    await bot.up(FLOW, channel=PRIVATE)
    await bot.type("run flow", channel=GENERAL)
    await bot.up(FLOW, default={"approvers": ["channel"]}, channel=PRIVATE)
    await bot.click("Approve", COLLEAGUE, bot.card(GENERAL))
    assert (bot.done, "#finance" in bot.whispered(COLLEAGUE)) == ([], True)
    await bot.click("Approve", FINANCE, bot.card(PRIVATE))
    assert len(bot.done) == 1


async def test_after_an_edit_every_route_wants_the_revision_that_was_seen(bot):
    policies = {"large": {}}
    flow, default = workflow(step("pay", amount=10)), {"approvers": [APPROVER, "key:robot"]}
    await bot.up(flow, actions=[pay], default=default, policies=policies)
    run, api = await bot.start(), await bot.api()
    await bot.answer(None, data={"amount": 9000})
    question = await bot.question()
    for route in (f"/approvals/{run.id}/0", f"/questions/{question.id}/answer"):
        assert "`revision`" in await api(f"POST {route}", {"approved": True}, 409)
        await api(f"POST {route}", {"approved": True, "revision": 0}, 409)
        await api(f"POST {route}", {"approved": True, "revision": 99}, 409)
    with pytest.raises(TooLate):
        await bot.answer(revision=None)
    assert (await bot.answer()).result == 9000


async def test_a_new_tiers_time_starts_at_the_edit(rig):
    large = {"approvers": [FINANCE], "expire_after": "3d"}
    await rig.up(workflow(step("pay", amount=10)), actions=[pay], policies={"large": large})
    run = await rig.start()
    await rig.later("4d")
    await rig.answer(None, data={"amount": 900})
    await rig.later("23h")
    question = await rig.question()
    assert not question.stale
    with pytest.raises(sayso.SaysoError, match="not an approver"):
        await rig.answer(who=LEAD)
    await rig.later("49h")
    (expiry,) = await rig.audit("expired")
    assert ((await rig.refreshed(run)).status, expiry.who) == ("expired", "sayso")


def chased(bot, who):
    return [each.text for each in bot.direct(who) if "Ship it?" in each.text]


async def test_a_cover_who_is_the_requester_is_not_chased(bot):
    stages = [{"after": "2h", "to": [LEAD]}]
    await bot.up(FLOW, default={"approvers": [APPROVER], "remind_every": "90m", "escalate": stages})
    for who in (APPROVER, LEAD):
        await bot.type(f"away <@{REQUESTER}> until 3d", who)
    await bot.type("run flow")
    await bot.later("90m")
    await bot.later("30m")
    assert chased(bot, REQUESTER) == []
    assert chased(bot, APPROVER) == ["Reminder: Ship it?"]
    assert chased(bot, LEAD) == ["Escalated: Ship it?"]
    assert len(bot.cards()) == 2


async def test_a_cover_who_has_voted_is_not_chased(bot):
    await bot.up(FLOW, default={"quorum": 2, "remind_every": "1h"})
    await bot.type(f"away <@{FINANCE}> until 3d", APPROVER)
    await bot.type("run flow")
    await bot.click("Approve", FINANCE)
    await bot.later("1h")
    assert (chased(bot, FINANCE), chased(bot, APPROVER)) == ([], ["Reminder: Ship it?"])


@pytest.mark.parametrize("direct", [False, True])
async def test_the_leads_own_run_is_escalated_to_others(bot, direct):
    await bot.up(FLOW, default={"direct": direct})
    await bot.type("run flow", LEAD)
    await bot.later("24h")
    others = bot.direct(APPROVER) if direct else bot.cards()
    assert (chased(bot, LEAD), others[-1].text) == ([], "Escalated: Ship it?")


async def test_a_replaced_cover_is_told(bot):
    await bot.up(FLOW)
    for cover in (COLLEAGUE, FINANCE):
        await bot.type(f"away <@{cover}> until 3d", APPROVER)
    assert "no longer answer" in bot.direct(COLLEAGUE)[-1].content


async def test_a_double_click_is_not_blamed_on_someone_else(bot):
    await bot.up(FLOW)
    await bot.type("run flow")
    card = bot.card()
    for _ in range(2):
        await bot.click("Approve", card=card)
    assert bot.whispered(APPROVER).startswith("You already chose “Approve”, and that counted.")
