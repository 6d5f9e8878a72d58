import hashlib
import hmac
import typing

import pytest

from sayso.delivery.events import EventName
from tests.kit.definitions import LEAD, approval, react, step, workflow
from tests.kit.servers import call, complete, pause, status, turn


@pytest.fixture
async def api(bot, remote):
    failing = workflow(step("PbotForm", expected_keys=["a"]), react(), name="failing")
    await bot.up(workflow(approval(), react()), failing, allow_hosts=[remote.host])
    return await bot.api()


async def test_an_event_is_signed_and_retried_across_a_restart(bot, api, remote):
    hook = {"event": "workflow_run_started", "url": remote.url, "secret": "between us"}
    assert "between us" not in str(await api("POST /webhooks", hook))
    remote.will(status(503), status(429))
    run = await bot.start()
    await bot.restart()
    for wait, count in (("1s", 2), ("1s", 2), ("1s", 3), ("1h", 3)):
        await bot.later(wait)
        assert len(remote.received) == count
    got = remote.received[-1]
    digest = hmac.new(b"between us", got.body, hashlib.sha256).hexdigest()
    assert got.headers["X-Sayso-Signature"] == got.headers["X-Hyphen-Signature"]
    assert got.headers["X-Sayso-Signature"] == f"sha256={digest}"
    assert (got.json["event"], got.json["payload"]["run_id"]) == (hook["event"], run.id)
    assert len({each.headers["Idempotency-Key"] for each in remote.received}) == 1


async def test_a_refusal_is_final_and_reported_and_a_webhook_can_be_switched_off(bot, api, remote):
    hook = await api("POST /webhooks", {"event": "workflow_run_started", "url": remote.url})
    remote.will(status(404))
    await bot.start()
    await bot.later("1h")
    assert "answered 404" in bot.direct(LEAD)[0].content
    await api(f"PATCH /webhooks/{hook['id']}", {"active": False})
    await bot.start()
    assert len(remote.received) == 1


async def test_a_private_address_is_refused_when_saved_and_when_sent(bot, api, remote):
    hook = {"event": "workflow_run_started", "url": remote.url}
    await api("POST /webhooks", hook)
    await bot.up(workflow(approval()))
    assert "allow_hosts" in await api("POST /webhooks", hook, 400)
    await bot.start()
    assert remote.received == []


async def test_a_run_that_went_on_after_a_denial_is_not_told_as_a_success(bot, remote, model):
    pay = {"name": "pay", "kind": "llm", "template": "Pay.", "approval": True}
    await bot.up(workflow(react("pay")), actions=[pay], allow_hosts=[remote.host])
    api = await bot.api()
    await api("POST /webhooks", {"event": "workflow_run_completed", "url": remote.url})
    model.will(turn(call("pay")), complete())
    await bot.start()
    await bot.answer("Deny")
    told = remote.received[-1].json["payload"]
    assert (told["succeeded"], told["phase"]) == (False, "ended with 1 denial")


async def test_every_event_is_sent(bot, api, remote, model):
    for event in (every := typing.get_args(EventName)):
        await api("POST /webhooks", {"event": event, "url": remote.url})
    model.will(turn(pause()), complete())
    await bot.start()
    await bot.later("25h")
    await bot.answer()
    await bot.answer()
    await bot.start("failing")
    await bot.answer(None, data={"a": 1})
    sent = {each.json["event"]: each.json["payload"] for each in remote.received}
    assert sent.keys() == set(every)
    assert sent["loop.started"]["agent_run_id"] == sent["agent.failed"]["agent_run_id"]
    assert sent["approval_decided"]["approved"] is True
    assert sent["pbot_approval_decided"]["approved"] is True
