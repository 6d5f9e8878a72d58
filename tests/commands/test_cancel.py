"""A cancellation reports only what it really stopped."""

import asyncio

import pytest

import sayso
from sayso.base.errors import TooLate
from sayso.policies.directory import NoDirectory
from tests.kit.definitions import APPROVER, LEAD, REQUESTER, settings, step, workflow


class SlowForTheLead(NoDirectory):
    def __init__(self):
        self.asked, self.answers = asyncio.Event(), asyncio.Event()

    async def profile(self, user):
        if user == LEAD:
            self.asked.set()
            await self.answers.wait()
        return await super().profile(user)


@pytest.mark.parametrize("paid_by_then", [True, False])
async def test_an_approval_that_lands_during_a_cancels_lookup(database, paid_by_then):
    directory, sent, paid = SlowForTheLead(), asyncio.Event(), asyncio.Event()

    @sayso.action(approval=True)
    async def pay():
        sent.set()
        await paid.wait()

    config = sayso.Config.of(settings(), actions=[pay], definitions=[workflow(step("pay"))])
    async with sayso.Engine.open(config, database, directory=directory) as engine:
        run = await engine.start("flow", {}, sayso.Caller(who=REQUESTER, route="test"))
        (question,) = await engine.open_questions(await engine.wait(run.id, or_asks=True))
        lead = sayso.Caller(who=LEAD, route="test")
        cancelling = asyncio.create_task(engine.cancel(run.id, lead))
        await directory.asked.wait()
        approver = sayso.Caller(who=APPROVER, route="test")
        await engine.answer(sayso.Answer(question_id=question.id, caller=approver, approved=True))
        await sent.wait()
        if paid_by_then:
            paid.set()
            await engine.wait(run.id)
            directory.answers.set()
            with pytest.raises(TooLate, match="already ended as completed"):
                await cancelling
        else:
            directory.answers.set()
            assert await cancelling == ["pay"]
            paid.set()


async def test_people_hear_of_an_approved_call_that_outran_its_cancellation(bot, remote):
    reply = asyncio.Event()

    async def slowly(_):
        await reply.wait()
        return {}

    remote.will(slowly)
    pay = {"name": "pay", "kind": "http", "method": "POST", "url": remote.url, "approval": True}
    await bot.up(workflow(step("pay")), actions=[pay], allow_hosts=[remote.host])
    run = await bot.start()
    await bot.slack.click(APPROVER, bot.card(), "Approve")
    await remote.until(1)
    assert await bot.engine.cancel(run.id, bot.requester) == ["pay"]
    reply.set()
    assert (await bot.refreshed(run)).status == "cancelled"
    assert "pay was already under way" in bot.direct(REQUESTER)[-1].text
