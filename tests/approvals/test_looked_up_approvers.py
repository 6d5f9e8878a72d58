"""An action says who approves. Whatever goes wrong with it, someone is still asked."""

import asyncio

import pytest

import sayso
from sayso.base.errors import Refused
from tests.approvals.test_levels import GATED, pay, waits_on
from tests.kit.definitions import APPROVER, COLLEAGUE, FINANCE, GUEST, LEAD, REQUESTER

LOOKUP = {"lookup": "owner_of", "with": {"amount": "@input.amount", "who": "@__requester.id"}}


async def up(rig, find, lookup=LOOKUP):
    async def owner_of(amount: int, who: str, call: sayso.Call):
        assert who == REQUESTER
        return await find(amount, call)

    await rig.up(GATED, actions=[pay, owner_of], policies={"spend": {"approvers": [lookup]}})


def giving(*results):
    async def find(amount, call):
        if isinstance(results[amount], Exception):
            raise results[amount]
        return results[amount]

    return find


async def test_each_question_waits_on_the_people_found_for_it(bot):
    await up(bot, giving(COLLEAGUE, " Finance@Example.com", ["@approvers", None]))
    for amount in range(3):
        await bot.start(sum=amount)
    everyone = (COLLEAGUE, FINANCE, APPROVER, LEAD)
    assert [await waits_on(bot, who) for who in everyone] == [1, 2, 1, 0]
    assert [len(bot.direct(who)) for who in everyone] == [1, 2, 1, 0]
    await bot.click("Approve", COLLEAGUE, bot.direct(COLLEAGUE)[0])
    assert len(await bot.runs(status="completed")) == 1


async def test_a_lookup_that_gives_nobody_who_may_answer_goes_to_the_operators(bot):
    cases = [
        (sayso.ActionFailed("HR is down."), "failed: HR is down."),
        (None, "found nobody"),
        ([], "found nobody"),
        (REQUESTER, "may not answer"),
        (GUEST, "may not answer"),
        ("gone@example.com", "may not answer"),
        ("channel", "not a member id"),
        ("key:robot", "not a member id"),
        ({"id": FINANCE}, "not a member id"),
    ]
    await up(bot, giving(*(result for result, _ in cases)))
    for amount, (_, reason) in enumerate(cases):
        await bot.start(sum=amount)
        assert reason in (await bot.question()).lookup_fault
        assert await waits_on(bot, LEAD) == 1
        assert (await bot.answer(who=LEAD)).status == "completed"


async def test_a_slow_lookup_admits_nobody_and_is_repeated_after_a_stop(rig):
    keys, began = [], asyncio.Event()

    async def find(amount, call):
        keys.append(call.idempotency_key)
        if not began.is_set():
            began.set()
            await asyncio.Event().wait()
        return COLLEAGUE

    await up(rig, find)
    run = await rig.engine.start("flow", {"sum": 1}, rig.requester)
    await began.wait()
    with pytest.raises(Refused, match="still looking up"):
        await rig.answer(question=(await rig.engine.open_questions(run))[0], who=LEAD)
    await rig.restart()
    await rig.later("1h")
    assert (await rig.answer(who=COLLEAGUE)).status == "completed"
    assert keys == [keys[0]] * 2


async def test_an_edit_or_another_lookup_finds_people_again(rig):
    await up(rig, find := giving(COLLEAGUE, FINANCE, APPROVER))
    await rig.start(sum=0)
    with pytest.raises(Refused, match="not an approver"):
        await rig.answer(who=COLLEAGUE, data={"amount": 1})
    await rig.answer(None, who=COLLEAGUE, data={"amount": 1})
    assert (await rig.question()).looked_up == [FINANCE]
    await up(rig, find, LOOKUP | {"with": {"amount": 2, "who": REQUESTER}})
    assert [await waits_on(rig, who) for who in (FINANCE, APPROVER)] == [0, 1]
    assert (await rig.answer(who=APPROVER, data={"amount": 0})).status == "completed"
