"""Triggers, together with keys, grants, levels and retries."""

import pytest
from jsonschema import Draft202012Validator

import sayso
from sayso.base.errors import ActionFailed, Invalid, Refused
from tests.approvals.test_grants import GRANTS
from tests.kit.definitions import APPROVER, COLLEAGUE, FINANCE, step, workflow
from tests.triggers.test_deliveries import deliver, hooked, signed, up


@sayso.action(approval=True)
async def pay(amount: int):
    return amount


async def test_no_key_shares_a_webhooks_runs_or_grants(bot):
    api = await up(bot, hooked("github", step("pay", amount=5)), actions=[pay], default=GRANTS)
    await deliver(bot, {"n": 1})
    await bot.answer(allow={})
    await deliver(bot, {"n": 2}, "2")
    run, _ = await bot.runs(status="completed")
    for name in (run.started_by.removeprefix("key:"), "sayso"):
        with pytest.raises((Invalid, ValueError), match=r"cannot be a name|is taken"):
            await bot.api(name=name)
    alike = await bot.api("run", name="webhook-flow")
    await alike(f"GET /runs/{run.id}/status", expect=404)
    for key in (alike, api):
        await key("POST /workflows/flow/execute", {"input": {}, "requested_by": run.requester})
    await bot.settle()
    assert len(await bot.runs(status="paused")) == 2


async def test_the_openapi_document_describes_a_delivery(bot):
    document = await (await up(bot, hooked()))("GET /openapi.json")
    operation = document["paths"]["/triggers/{name}"]["post"]
    assert operation["security"] == []
    for status in ("202", "200"):
        async with bot.http.post("/triggers/flow", data="{}", headers=signed("github", "{}")) as x:
            assert str(x.status) == status
            schema = operation["responses"][status]["content"]["application/json"]["schema"]
            Draft202012Validator(document | schema).validate(await x.json())


async def test_an_events_author_answers_at_no_level_of_its_run_or_its_retry(bot):
    failures = [ActionFailed("Down.")]

    async def flaky():
        if failures:
            raise failures.pop()

    levels = [
        {"name": n, "approvers": [APPROVER, x]} for n, x in (("A", COLLEAGUE), ("B", FINANCE))
    ]
    flow = hooked("github", step("flaky"), step("pay", amount=5), requested_by="@body.by")
    policies = {"default": {"levels": levels}}
    api = await up(bot, flow, actions=[pay, flaky], policies=policies)
    await deliver(bot, {"by": APPROVER})
    (failed,) = await bot.runs(status="failed")
    assert await deliver(bot, {"by": APPROVER}) == (200, "duplicate")
    await api(f"POST /runs/{failed.id}/retry")
    await bot.settle()
    for who in (COLLEAGUE, FINANCE):
        with pytest.raises(Refused):
            await bot.answer(who=APPROVER)
        await bot.answer(who=who)
    assert len(await bot.runs(status="completed")) == 1


async def test_a_timetable_that_is_put_back_waits_for_its_next_slot(rig):
    nine = [{"cron": "0 9 * * *"}]  # The clock starts at 08:00.
    for triggers, wait in ((nine, "1m"), ([], "3d"), (nine, "1m")):
        await rig.up(workflow(step("do"), triggers=triggers))
        await rig.later(wait)
    assert rig.done == []
    await rig.later("1h")
    assert len(rig.done) == 1


async def test_a_slot_missed_during_a_deploy_is_kept_though_another_cron_is_added(rig):
    nine, noon = {"cron": "0 9 * * *"}, {"cron": "0 12 * * *"}
    await rig.up(workflow(step("do"), triggers=[nine]))
    await rig.down()
    rig.clock.advance("61m")
    await rig.up(workflow(step("do"), triggers=[noon, nine]))
    assert len(rig.done) == 1
