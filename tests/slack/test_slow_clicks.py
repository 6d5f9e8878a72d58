"""Bolt offers a click that is not acknowledged within 3 s to the next listener that matches it."""

from slack_bolt.async_app import AsyncApp
from slack_bolt.listener.asyncio_runner import AsyncioListenerRunner
from slack_bolt.response import BoltResponse

from tests.kit.definitions import APPROVALS, REQUESTER, approval, step, workflow
from tests.kit.servers import status


async def test_a_slow_click_is_taken_by_one_listener_only(bot, remote, monkeypatch):
    pay = {"name": "pay", "kind": "http", "method": "POST", "url": remote.url}
    await bot.up(workflow(approval(), step("pay")), actions=[pay], allow_hosts=[remote.host])
    remote.will(status(400))
    await bot.type("run flow")
    run, taken = AsyncioListenerRunner.run, []

    async def as_if_too_slow(self, request, **more):
        taken.append(request.body["actions"][0]["action_id"])
        await run(self, request=request, **more)

    monkeypatch.setattr(AsyncioListenerRunner, "run", as_if_too_slow)
    monkeypatch.setattr(AsyncApp, "_handle_unmatched_requests", lambda *_: BoltResponse(status=200))
    await bot.click("Approve")
    (offer,) = [each for each in bot.slack.messages(APPROVALS) if "Retry" in each.buttons]
    await bot.click("Retry", REQUESTER, offer)
    assert (taken, len(remote.received)) == (["option:0", "retry_run"], 2)
