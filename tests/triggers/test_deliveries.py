"""Webhooks, over HTTP. Stripe's and Standard Webhooks' own libraries sign for them."""

import asyncio
import hmac
import json
from datetime import UTC, datetime
from urllib.parse import urlencode

import pytest
import standardwebhooks
import stripe

from tests.kit.definitions import APPROVER, FINANCE, GUEST, LEAD, approval, step, workflow

pytestmark = pytest.mark.both_databases

SECRET = "whsec_" + "dGVzdHMgb25seSwgbm90IHJlYWw="
OPENED = {"equal": ["@body.action", "opened"]}


def hooked(sender="github", *steps, name="flow", inputs=None, **more):
    trigger = {"webhook": sender, "secret": "orgconfig:hook", **more}
    steps = steps or [step("do", what="@input")]
    return workflow(*steps, name=name, triggers=[trigger], inputs=inputs)


def signed(sender, body, id="1", now=0, secret=SECRET):
    digest = hmac.digest(secret.encode(), body.encode(), "sha256").hex()
    if sender == "stripe":
        signature = stripe.WebhookSignature._compute_signature(f"{now}.{body}", secret)
        header = f"t={now},v1=00,v1={signature}"
        assert stripe.WebhookSignature.verify_header(body, header, secret)
        return {"Stripe-Signature": header}
    if sender == "standard":
        signature = standardwebhooks.Webhook(secret).sign(
            id, datetime.fromtimestamp(now, UTC), body
        )
        sent = {"webhook-id": id, "webhook-timestamp": str(now)}
        return sent | {"webhook-signature": f"v1,AAAA {signature}"}
    return {
        "github": {"X-Hub-Signature-256": f"sha256={digest}", "X-GitHub-Delivery": id},
        "pagerduty": {"X-PagerDuty-Signature": f"v1=00, v1={digest}", "X-Webhook-Id": id},
        "bearer": {"Authorization": f"Bearer {secret}", "Idempotency-Key": id},
    }[sender]


async def post(bot, body, headers, path="flow"):
    async with bot.http.post(f"/triggers/{path}", data=body.encode(), headers=headers) as response:
        reply = await response.json()
    return response.status, reply.get("outcome") or reply["error"]["message"]


async def deliver(bot, event, id="1", path="flow", headers=None, secret=SECRET):
    body = event if isinstance(event, str) else json.dumps(event)
    headers = signed("github", body, id, secret=secret) | (headers or {})
    answer = await post(bot, body, headers, path)
    await bot.settle()
    return answer


async def up(bot, *definitions, **options):
    await bot.up(*definitions, **options)
    await (api := await bot.api())("POST /org-config", {"key": "hook", "value": SECRET})
    return api


async def test_each_sender_is_proven_and_starts_one_run_for_an_event(bot):
    senders = ["github", "stripe", "standard", "pagerduty", "bearer"]
    await bot.up(*(hooked(each, name=each) for each in senders))
    body, now = '{ "id":"evt_1",\r\n "note": "größe" }', int(bot.clock.now())
    for each in senders:
        status, why = await post(bot, body, signed(each, body, now=now), each)
        assert status == 401 and "secret is not set" in why
    await (await bot.api())("POST /org-config", {"key": "hook", "value": SECRET})
    for each in senders:
        wrong = [(body, {}), (body, signed(each, body, now=now, secret="whsec_b3RoZXI="))]
        wrong.append((body, dict.fromkeys(signed(each, body), "ü=,t=,")))
        if each != "bearer":
            wrong.append((body + " ", signed(each, body, now=now)))
        if each in ("stripe", "standard"):
            wrong += [(body, signed(each, body, now=now + off)) for off in (-400, 400)]
        for sent, headers in wrong:
            assert (await post(bot, sent, headers, each))[0] == 401, (each, headers)
    assert await bot.runs() == []

    for each in senders:
        rivals = [post(bot, body, signed(each, body, now=now), each) for _ in range(3)]
        assert sorted(await asyncio.gather(*rivals)) == [(200, "duplicate")] * 2 + [
            (202, "started")
        ]
    await bot.settle()
    await bot.restart()
    for each in senders:
        # These two do not sign the id, so a replay can change it.
        id = "changed" if each in ("github", "pagerduty") else "1"
        assert await post(bot, body, signed(each, body, id, now + 9), each) == (200, "duplicate")
    assert await deliver(bot, json.loads(body), path="github") == (200, "duplicate")
    assert bot.done == [{"id": "evt_1", "note": "größe"}] * 5


async def test_a_bearer_with_no_key_repeats_only_after_a_while(bot):
    await up(bot, hooked("bearer"))
    for wait, outcome in (("1s", "started"), ("1h", "duplicate"), ("1h", "started")):
        await bot.later(wait)
        assert (await post(bot, "", {"Authorization": f"bearer {SECRET}"}))[1] == outcome


async def test_when_chooses_events_and_an_operator_sees_why(bot):
    given = {"title": "@body.issue.title", "type": "@headers.X-GitHub-Event", "all": "@headers"}
    api = await up(bot, hooked(when=OPENED, input=given))
    opened = {"action": "opened", "issue": {"title": "{{input.x}} & more"}}
    headers = {"X-GitHub-Event": "issues", "Cookie": "a=b", "X-Proxy-Pass": "p"}
    for id, (event, sent, expected) in enumerate(
        [
            ({"zen": "a"}, {"X-GitHub-Event": "ping"}, (200, "ignored")),
            ({"ref": "main"}, headers, (200, "ignored")),
            ({"action": None}, headers, (200, "ignored")),
            ({"action": "closed"}, headers, (200, "ignored")),
            (urlencode({"payload": json.dumps(opened)}), headers, (202, "started")),
        ]
    ):
        assert await deliver(bot, event, str(id), headers=sent) == expected
    assert (await deliver(bot, {"action": "opened"}, "5", headers=headers))[0] == 400
    assert (await deliver(bot, "{", "6"))[0] == 400

    (input,) = bot.done
    assert (input["title"], input["type"]) == ("{{input.x}} & more", "issues")
    assert {name.lower() for name in input["all"]} == {
        *("content-type", "user-agent", "x-github-delivery", "x-github-event")
    }
    log = (await api("GET /triggers/flow"))["deliveries"]
    reasons = ["not JSON", "has no 'issue'", "", "is false", "null", "has no 'action'", "ping"]
    assert all(why in each["reason"] for why, each in zip(reasons, log, strict=True))
    assert log[2]["run_id"] == (await bot.runs())[0].id
    assert len(bot.direct(LEAD)) == 2
    await (await bot.api("read", name="narrow", workflows=["x"]))("GET /triggers/flow", expect=403)


async def test_the_author_cannot_approve_and_an_unknown_one_is_reported(bot):
    await up(bot, hooked("github", approval(), step("do"), requested_by="@body.by"))
    nobody = ["nobody@example.com", "octocat", "key:cli", GUEST, "", None, ["x"]]
    for id, event in enumerate([*({"by": each} for each in nobody), {}]):
        status, why = await deliver(bot, event, f"e{id}")
        assert status == 400 and "requested_by names no member" in why
    assert await bot.runs() == []
    assert any("e0" in x.content and "nobody@example" in x.content for x in bot.direct(LEAD))

    assert await deliver(bot, {"by": " Approver@Example.com"}, "e0") == (202, "started")
    await bot.click("Approve", APPROVER)
    assert "someone else has to answer" in bot.whispered(APPROVER) and not bot.done
    await bot.click("Approve", FINANCE)
    assert len(bot.done) == 1


async def test_junk_takes_neither_the_rate_nor_room(bot):
    limits = {"starts_per_key": 2, "webhook_bytes": 1_000}
    api = await up(bot, hooked(when=OPENED), hooked(name="other"), limits=limits)
    assert await deliver(bot, {"action": "opened"}) == (202, "started")
    for n in range(25):
        bot.clock.advance(1)
        assert (await post(bot, "{}", signed("github", "{}", secret=f"guess {n}")))[0] == 401
    assert (await deliver(bot, {"n": "x" * 1_000}))[0] == 413
    status, why = await deliver(bot, {}, path="flo")
    assert status == 404 and "flow" not in why
    assert await deliver(bot, {"action": "opened"}) == (200, "duplicate")
    log = (await api("GET /triggers/flow"))["deliveries"]
    assert sorted(x["outcome"] for x in log) == ["duplicate", "refused", "refused", "started"]

    assert await deliver(bot, {"action": "opened", "n": 2}, "2") == (202, "started")
    assert (await deliver(bot, {"action": "opened", "n": 3}, "3"))[0] == 429
    assert await deliver(bot, {}, path="other") == (202, "started")
    await bot.later("1m")
    assert await deliver(bot, {"action": "opened", "n": 3}, "3") == (202, "started")
    for n in range(25):
        await post(bot, "{}", signed("github", "{}", f"ignored{n}"))
    assert len(await bot.store.marks("deliveries:default:flow")) == 20


async def test_another_orgs_definition_has_its_own_address_secret_events_and_rate(bot):
    ours = await up(bot, hooked(), limits={"starts_per_key": 1})
    theirs = await bot.api(name="theirs", org="acme")
    for name in ("flow", "only"):
        await theirs("POST /workflows", hooked("github", approval(), name=name))
    assert (await deliver(bot, {}, path="flow?org=acme"))[0] == 401
    await theirs("POST /org-config", {"key": "hook", "value": "their secret"})
    for path, status in (("flow", 401), ("only", 404), ("flow?org=x", 404), ("flow?org=acme", 202)):
        assert (await deliver(bot, {}, path=path, secret="their secret"))[0] == status
    assert await deliver(bot, {}) == (202, "started")
    runs = {run.org: run.id for run in await bot.runs()}
    for api, org in ((ours, "default"), (theirs, "acme")):
        log = (await api("GET /triggers/flow"))["deliveries"]
        assert [each["run_id"] for each in log if each["run_id"]] == [runs[org]]


async def test_a_wrong_signature_is_not_blamed_on_another_triggers_header(bot):
    both = hooked()
    both["triggers"].append(both["triggers"][0] | {"webhook": "bearer"})
    await up(bot, both)
    refusal = str(await deliver(bot, {}, secret="not the secret"))
    assert "does not match" in refusal and "Authorization" not in refusal
