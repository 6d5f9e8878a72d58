import asyncio

import pytest

from sayso.client import verify_callback
from tests.kit.definitions import APPROVER, FINANCE, GENERAL, approval, workflow

PAY = {"question": "Pay?", "fields": {"amount": 5}}
SCHEMA = {"properties": {"amount": {"type": "integer", "maximum": 9}}}


async def test_one_key_gives_one_question_whose_long_poll_ends_with_the_click(bot):
    await bot.up()
    api = await bot.api("run")
    first, again = [await api("POST /questions", PAY, Idempotency_Key="k") for _ in range(2)]
    assert (first["id"], first["status"]) == (again["id"], "open")
    other = PAY | {"fields": {"amount": 5_000}}
    assert "different request" in await api("POST /questions", other, 409, Idempotency_Key="k")
    assert [each["id"] for each in (await api("GET /questions"))["questions"]] == [first["id"]]

    polling = asyncio.create_task(api(f"GET /questions/{first['id']}?wait=50"))
    await bot.click("Approve")
    got = await polling
    assert (got["status"], got["approved"], got["data"]) == ("settled", True, {"amount": 5})
    assert (got["option"], got["decided_by"][0]["id"]) == ("Approve", APPROVER)
    assert (await api("POST /questions", PAY, Idempotency_Key="k"))["approved"] is True

    await api(
        f"POST /questions/{first['id']}/outcome", {"ok": False, "text": "Card <!here> bounced"}
    )
    assert "Failed: Card <!here> bounced" in bot.card().content
    assert (await bot.audit("reported"))[0].who == "key:robot"
    assert "already settled" in await api(f"DELETE /questions/{first['id']}", expect=409)


async def test_people_see_which_key_asked_and_what_an_ended_question_was(bot):
    await bot.up()
    await (await bot.api("run"))("POST /questions", PAY | {"requested_by": FINANCE})
    assert "through `key:robot`" in bot.card().content
    await bot.click("Deny")
    assert "question Pay? was denied" in (await bot.type("status")).content


async def test_fields_change_only_through_a_schema_and_a_schema_alone_is_a_form(bot):
    await bot.up()
    asker, approver = await bot.api("run"), await bot.api("answer", name="a", user=APPROVER)
    bodies = [PAY, PAY | {"schema": SCHEMA}, {"question": "How many?", "schema": SCHEMA}]
    fixed, editable, form = [
        f"POST /questions/{(await asker('POST /questions', body))['id']}/answer" for body in bodies
    ]
    edit = {"option": "approve", "data": {"amount": 7}}
    assert "cannot be changed" in await approver(fixed, edit, 400)
    assert "maximum" in await approver(editable, {"data": {"amount": 10}}, 400)
    assert (await approver(editable, edit))["changes"] == {"amount": 7}
    filled = await approver(form, {"data": {"amount": 2}})
    assert (filled["data"], filled["approved"]) == ({"amount": 2}, None)


async def test_a_run_key_never_answers_and_can_be_held_to_policies(bot):
    policies = {"strict": {"approvers": [FINANCE]}, "open": {"approvers": ["channel"]}}
    await bot.up(workflow(approval()), default={"approvers": ["key:robot"]}, policies=policies)
    api = await bot.api("run", policies=["strict", "open"])
    asked = await api("POST /questions", PAY)
    assert asked["policy"] == "strict"
    await api(f"POST /questions/{asked['id']}/answer", {"option": "Approve"}, 403)
    await api(f"POST /questions/{asked['id']}/outcome", {"ok": True}, 409)
    await api("POST /questions", PAY | {"policy": "default"}, 403)
    await api("POST /agents/execute", {"objective": "x", "config": {"policy": "default"}}, 403)
    lax = {"objective": "x", "tools": [{"name": "do", "approval": "default"}]}
    await api("POST /agents/execute", lax, 403)
    for schema in ({"$ref": "#"}, {"patternProperties": {"(a+)+$": {}}}):
        await api("POST /questions", PAY | {"schema": schema}, 400)
    await (await bot.api("run", name="other"))(f"GET /questions/{asked['id']}", expect=404)

    await api("POST /workflows/flow/execute")
    own = (await api("GET /questions?limit=9"))["questions"]
    of_a_run = next(each for each in own if each["id"] != asked["id"])
    assert "belongs to a workflow" in await api(f"DELETE /questions/{of_a_run['id']}", expect=409)


@pytest.mark.parametrize("end", ["settled", "expired", "cancelled"])
async def test_the_callback_is_signed_however_the_question_ends(bot, remote, end):
    await bot.up(allow_hosts=[remote.host])
    api = await bot.api("run")
    body = PAY | {"callback_url": remote.url, "expire_after": "1h", "channel": GENERAL}
    asked = await api("POST /questions", body)
    if end == "settled":
        await bot.click("Deny", card=bot.card(GENERAL))
    elif end == "cancelled":
        await api(f"DELETE /questions/{asked['id']}")
    await bot.later("1h")
    (got,) = remote.received
    assert (got.json["payload"]["status"], bot.card(GENERAL).buttons) == (end, [])
    assert verify_callback(got.body, got.headers["X-Hyphen-Signature"], api.token)
    assert not verify_callback(got.body + b" ", got.headers["X-Hyphen-Signature"], api.token)


async def test_a_mistyped_channel_is_refused(bot):
    await bot.up()
    api = await bot.api("run")
    assert "cannot find" in await api("POST /questions", PAY | {"channel": "#aprovals"}, 400)
    assert "/invite @sayso" in await api("POST /questions", PAY | {"channel": "#random"}, 400)
