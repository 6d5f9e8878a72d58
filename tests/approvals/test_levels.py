"""A question passes each required level in turn, and each level is a policy of its own."""

import pytest

import sayso
from sayso.base.errors import Refused
from tests.kit.definitions import (
    APPROVER,
    COLLEAGUE,
    FINANCE,
    LEAD,
    PRIVATE,
    REQUESTER,
    approval,
    step,
    workflow,
)

LARGE = {"greaterThan": ["@input.amount", 5000]}
MANAGER = {"name": "Manager", "approvers": [APPROVER, COLLEAGUE]}
BOOKS = {"name": "Finance", "approvers": [FINANCE, APPROVER], "when": LARGE}
GATED = workflow(step("pay", amount="@input.sum"))
ASKING = workflow(approval("Pay?"), step("do"), name="asking", policy="spend")


@sayso.action(approval="spend")
async def pay(amount: int):
    return amount


async def up(rig, *levels, default=None, **policy):
    spend = {"levels": list(levels or [MANAGER, BOOKS]), **policy}
    await rig.up(GATED, ASKING, actions=[pay], policies={"spend": spend}, default=default)


async def waits_on(rig, who):
    return len((await rig.engine.session(sayso.Caller(who=who, route="t")).questions.pending())[0])


async def test_levels_come_in_order_and_one_person_counts_at_one(rig):
    await up(rig)
    await rig.start(sum=9000)
    assert (await rig.question()).ahead == ["Finance"]
    assert [await waits_on(rig, who) for who in (APPROVER, FINANCE)] == [1, 0]
    with pytest.raises(Refused, match=r"not an approver .* at its present level"):
        await rig.answer(who=FINANCE)
    assert (await rig.answer(who=APPROVER)).status == "paused"
    await rig.restart()
    assert [await waits_on(rig, who) for who in (APPROVER, COLLEAGUE, FINANCE)] == [0, 0, 1]
    with pytest.raises(Refused, match="already count at the level Manager"):
        await rig.answer(who=APPROVER)
    run = await rig.answer(who=FINANCE)
    (question,) = await rig.questions("settled")
    assert run.status == "completed"
    assert [each.id for each in question.decision.by] == [APPROVER, FINANCE]


async def test_a_level_is_skipped_only_if_its_when_is_false(rig):
    await up(rig)
    for given, needed in [({"amount": 5}, False), ({"amount": "a lot"}, True), ({}, True)]:
        await rig.start("asking", **given)
        assert ((await rig.answer()).status == "paused") is needed
        if needed:
            assert (await rig.answer("Deny", who=FINANCE)).status == "denied"
    assert len(rig.done) == 1


async def test_cover_gives_nobody_a_second_voice(rig):
    await up(rig, MANAGER, BOOKS | {"approvers": [FINANCE, APPROVER, LEAD]})
    until = rig.clock.now() + 3600
    for who, cover in [(APPROVER, FINANCE), (LEAD, FINANCE)]:
        await rig.engine.session(sayso.Caller(who=who, route="t")).covers.away(cover, until)
    await rig.start(sum=9000)
    await rig.answer(who=FINANCE)  # For the Approver.
    for who in (FINANCE, APPROVER):
        with pytest.raises(Refused, match="already count"):
            await rig.answer(who=who)
    assert (await rig.answer(who=LEAD)).status == "completed"


async def test_each_level_inherits_and_has_clocks_of_its_own(rig):
    default = {"escalate": [{"after": "2h"}], "exclude": [COLLEAGUE]}
    books = BOOKS | {"approvers": [FINANCE, COLLEAGUE, REQUESTER], "exclude": [LEAD]}
    await up(rig, MANAGER, books, default=default, expire_after="6h")
    run = await rig.start(sum=9000)
    await rig.later("3h")
    assert (await rig.question()).stale
    await rig.answer(who=APPROVER)
    await rig.later("1h")
    assert not (await rig.question()).stale
    for who, why in [(COLLEAGUE, "exclude"), (REQUESTER, "You asked")]:
        with pytest.raises(Refused, match=why):
            await rig.answer(who=who)
    await rig.later("61m")
    assert (await rig.question()).stale
    await rig.later("1h")
    assert (await rig.refreshed(run)).status == "expired"


async def test_an_edit_starts_the_levels_again(rig):
    await up(rig, MANAGER | {"quorum": 2}, BOOKS)
    await rig.start(sum=10)
    await rig.answer(data={"amount": 9000})
    await rig.answer(who=COLLEAGUE)
    assert (await rig.question()).level == "Finance"
    await rig.answer(None, who=FINANCE, data={"amount": 8000})
    question = await rig.question()
    assert (question.level, question.passed, question.ahead) == ("Manager", [], ["Finance"])
    for who in (APPROVER, COLLEAGUE, FINANCE):
        run = await rig.answer(who=who)
    assert run.status == "completed"


async def test_a_changed_policy_binds_an_open_question(rig):
    await up(rig, MANAGER)
    run = await rig.start(sum=9000)
    await up(rig, MANAGER, BOOKS)
    await rig.answer(who=APPROVER)
    assert (await rig.question()).level == "Finance"
    await up(rig, MANAGER | {"approvers": [COLLEAGUE]}, BOOKS)
    assert (await rig.question()).level == "Manager"
    await rig.answer(who=COLLEAGUE)
    await up(rig, MANAGER)
    assert (await rig.refreshed(run)).status == "completed"


async def test_a_policy_that_is_gone_keeps_no_level(rig):
    await up(rig)
    await rig.start("asking", amount=9000)
    await rig.answer()
    await rig.up()
    with pytest.raises(Refused):
        await rig.answer(who=FINANCE)
    assert (await rig.answer(who=LEAD)).status == "completed"


async def test_levels_must_choose_the_same_option_of_an_outside_question(bot):
    await up(bot)
    asked = {"question": "Which?", "options": ["A", "B"], "fields": {"amount": 9000}}
    await (await bot.api("run"))("POST /questions", asked | {"policy": "spend"})
    await bot.answer("A")
    await bot.answer("B", who=FINANCE)
    assert (await bot.question()).level == "Manager"
    assert (await bot.answer("B")).result["option"] == "B"


async def test_someone_who_approved_earlier_can_still_read_the_run(bot):
    await up(bot, direct=True)
    await bot.type("run flow sum=9000", channel=PRIVATE, user=LEAD)
    run = await bot.answer(who=COLLEAGUE)
    assert await bot.engine.session(sayso.Caller(who=COLLEAGUE, route="t")).runs.get(run.id)
