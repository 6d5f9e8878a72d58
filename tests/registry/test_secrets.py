import base64

import pytest
import sqlalchemy as sa

from sayso.base.errors import WrongSecretKey
from sayso.store import schema
from tests.kit.definitions import approval, react, step, workflow
from tests.kit.servers import call, complete, status, turn

SECRET = "s3cr3t/with+odd chars"


def crm(remote, **more):
    headers = {"Authorization": "Bearer orgconfig:api:crm"}
    url = f"{remote.url}/x"
    return {"name": "crm", "kind": "http", "method": "POST", "url": url, "headers": headers, **more}


async def test_a_secret_reaches_its_server_and_nothing_else_even_if_echoed(
    bot, remote, model, caplog
):
    def echo(got):
        heard = got.headers["Authorization"]
        return {"raw": heard, heard: base64.b64encode(heard[7:].encode()).decode()}

    remote.will(echo, echo, lambda got: status(400, echo(got))(got))
    model.will(turn(call("crm")), complete())
    first = step("crm", token="is orgconfig:api:crm", extra={"approval": True})
    steps = [first, approval(request_payload="@crm"), react("crm"), step("crm")]
    await bot.up(workflow(*steps), actions=[crm(remote)], allow_hosts=[remote.host])
    api = await bot.api()
    await api("POST /org-config", {"key": "api:crm", "value": SECRET})
    await bot.start(leaked=SECRET)
    await bot.answer()
    run = await bot.answer()

    assert remote.received[0].headers["Authorization"] == f"Bearer {SECRET}"
    assert remote.received[0].json == {"token": f"is {SECRET}"}
    assert "answered 400" in run.error
    database = bot.store.database
    everything = [
        [await database.rows(sa.select(table)) for table in schema.metadata.tables.values()],
        [each.content for each in bot.slack.messages()],
        [each.body for each in model.received],
        await api("GET /org-config"),
        caplog.text,
    ]
    for form in ("s3cr3t", base64.b64encode(SECRET.encode()).decode()[:12]):
        assert form not in str(everything)


async def test_data_that_names_a_secret_stays_data(rig, remote):
    flow = workflow(step("crm", note="{{input.note}}", whole="@input.note"))
    await rig.up(flow, actions=[crm(remote)], allow_hosts=[remote.host])
    assert "sayso secret set api:crm" in (await rig.start(note="")).error
    await rig.me.secrets.set("api:crm", SECRET)
    await rig.start(note="orgconfig:api:crm")
    assert set(remote.received[0].json.values()) == {"orgconfig:api:crm"}


async def test_without_the_right_key_nothing_is_stored_or_started(rig):
    await rig.up()
    await rig.me.secrets.set("a", SECRET)
    rig.secret_key = "another key of thirty-two characters"
    with pytest.raises(WrongSecretKey, match="is not the key"):
        await rig.restart()
    rig.secret_key = "short"
    with pytest.raises(WrongSecretKey, match="32 characters"):
        await rig.restart()


async def test_an_edit_beside_a_secret_leaves_the_secret_in_the_call(rig, remote):
    body = {"amount": 100, "auth": "orgconfig:api:crm"}
    flow = workflow(step("crm", body=body, extra={"approval": True}))
    await rig.up(flow, actions=[crm(remote)], allow_hosts=[remote.host])
    await rig.me.secrets.set("api:crm", SECRET)
    await rig.start()
    await rig.answer(data={"body": (await rig.question()).shown.fields["body"] | {"amount": 90}})
    assert remote.received[0].json == {"amount": 90, "auth": SECRET}


async def test_a_password_that_is_a_plain_word_garbles_no_input(rig):
    await rig.up(workflow(step("do", what="@input.host")))
    await rig.me.secrets.set("db", "postgresql://app:postgres@db/app")
    await rig.start(host="postgres-primary")
    assert rig.done == ["postgres-primary"]
