"""Slack and HTTP lead to the same one retry."""

from sayso.interface import RunFilter
from tests.kit.definitions import (
    APPROVALS,
    APPROVER,
    LEAD,
    REQUESTER,
    approval,
    step,
    workflow,
)
from tests.kit.servers import status


async def test_a_failed_run_is_retried_by_button_command_and_http(bot, remote):
    pay = {"name": "pay", "kind": "http", "method": "POST", "url": remote.url}
    flow = workflow(step("do", what="once"), approval(), step("pay"))
    await bot.up(flow, actions=[pay], allow_hosts=[remote.host])
    remote.will(*[status(400)] * 3)

    def offers():
        return [each for each in bot.slack.messages(APPROVALS) if "Retry" in each.buttons]

    async def newest():
        (run,) = [x for x in await bot.runs() if not (await bot.me.runs.details(x)).retried_as]
        return run

    await bot.type("run flow")
    await bot.click("Approve")
    first, (offer,) = await newest(), offers()
    await bot.click("Retry", APPROVER, offer)
    assert "Only its requester or an operator" in bot.whispered(APPROVER)
    await bot.click("Retry", REQUESTER, offer)
    second, (next_offer,) = await newest(), offers()
    assert f"{first.id} is retried as {second.id}" in bot.whispered(REQUESTER)
    assert second.id in next_offer.content
    assert second.id in (await bot.type(f"retry {first.id.upper()}", LEAD)).content

    await bot.type(f"retry {second.id}", LEAD)
    third = await newest()
    await (await bot.api("run", name="other"))(f"POST /runs/{third.id}/retry", expect=404)
    await (await bot.api("read", name="reader"))(f"POST /runs/{third.id}/retry", expect=403)
    api = await bot.api()
    last = await api(f"POST /runs/{third.id}/retry")
    shown = await api(f"GET /runs/{last['id']}/status")
    assert (shown["status"], shown["retry_of"]) == ("completed", third.id)
    assert (bot.done, len(remote.received), offers()) == (["once"], 4, [])
    assert "only a run that failed" in await api(f"POST /runs/{last['id']}/retry", expect=409)


async def test_the_direct_message_about_a_failure_offers_a_retry_until_there_is_one(bot, remote):
    pay = {"name": "pay", "kind": "http", "method": "POST", "url": remote.url}
    await bot.up(workflow(step("pay")), actions=[pay], allow_hosts=[remote.host])
    remote.will(status(400))
    failed = await bot.start()
    await bot.click("Retry", LEAD, *bot.direct(LEAD))
    (retried,) = await bot.runs(status="completed")
    for who in (LEAD, REQUESTER):
        (told,) = bot.direct(who)
        assert (f"retried as {retried.id}" in told.content, list(told.buttons)) == (True, [])
    assert await bot.me.overviews.posted(failed) == []


async def test_a_retried_failure_says_so_on_its_card_and_is_no_longer_trouble(bot, remote):
    pay = {"name": "pay", "kind": "http", "method": "POST", "url": remote.url, "approval": True}
    await bot.up(workflow(step("pay")), actions=[pay], allow_hosts=[remote.host])
    remote.will(status(400))
    failed, everything = await bot.start(), RunFilter(None)
    await bot.click("Approve")
    assert len(await bot.me.overviews.in_trouble(everything, 5)) == 1
    await bot.type(f"retry {failed.id}", LEAD)
    (retry,) = await bot.runs(status="completed")
    assert f"Retried as {retry.id}. Failed" in bot.cards()[0].content
    assert await bot.me.overviews.in_trouble(everything, 5) == []
    assert (await bot.me.overviews.status(None)).trouble.failed.total == 0
