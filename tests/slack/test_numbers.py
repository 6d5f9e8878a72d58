"""A number's digits, from where it is given, over a card and a restart, to the action."""

from decimal import Decimal

import pytest

import sayso
from sayso.base.values import dumps, loads
from sayso.client import AsyncClient
from tests.kit.definitions import APPROVER, agent, step, workflow
from tests.kit.servers import call, complete, turn

pytestmark = pytest.mark.both_databases

LONG = "12345678901234567.89"
INPUT = {"properties": {"amount": {"type": "number", "multipleOf": 0.01}}}
PAY = workflow(step("pay", "paid", amount="@input.amount"), inputs=INPUT)


async def up(bot, definition=PAY):
    @sayso.action(approval=True, title="Pay ${{input.amount}}")
    async def pay(amount: Decimal, label: str = "19.90"):
        bot.done.append((str(amount), label))
        return {"amount": amount}

    await bot.up(definition, actions=[pay])


async def approved(bot, text):
    await bot.restart()
    assert f"Pay ${text}" in bot.card().content
    await bot.click("Approve")
    assert bot.done == [(text, "19.90")]


@pytest.mark.parametrize("text", ["149.90", LONG])
async def test_a_typed_price(bot, text):
    await up(bot)
    await bot.type(f"run flow amount={text}")
    await approved(bot, text)


async def test_a_price_in_a_request_and_in_the_reply(bot):
    await up(bot)
    api = await bot.api()
    await api("POST /workflows/flow/execute", data='{"input": {"amount": 149.90}}')
    await approved(bot, "149.90")
    (run,) = await bot.runs()
    headers = {"Authorization": f"Bearer {api.token}"}
    async with bot.http.get(f"/runs/{run.id}/status", headers=headers) as response:
        assert '"paid":{"amount":149.90}' in await response.text()


async def test_a_price_from_a_model(bot):
    paying = call("pay")
    paying["function"]["arguments"] = '{"amount": 149.90}'
    bot.model.will(turn(paying), complete())
    await up(bot, agent("pay"))
    await bot.start()
    await approved(bot, "149.90")
    assert bot.model.told() == ['{"amount": 149.90}']


async def test_a_price_through_a_script(bot):
    script = "from actions import pay\nif input.amount > 100:\n    pay(amount: input.amount)"
    await up(bot, {"name": "flow", "script": script})
    await bot.start(amount=loads("149.90"))
    await approved(bot, "149.90")


@pytest.mark.parametrize(
    ("before", "after"), [("149.90", "120.50"), (LONG, "12345678901234567.88")]
)
async def test_an_edit_changes_only_what_was_edited(bot, before, after):
    await up(bot)
    await bot.start(amount=loads(before))
    await bot.click("Edit…")
    (amount,) = [x for x in bot.slack.modal(APPROVER).blocks if x["block_id"] == "amount"]
    assert amount["element"]["initial_value"] == before
    await bot.submit({"Amount": after})
    (edit,) = (await bot.question()).edits
    assert dumps(edit.changes) == f'{{"amount":{after}}}'
    assert f"from {before} to {after}" in " ".join(bot.card().content.split())
    await approved(bot, after)


async def test_a_price_that_is_submitted_unchanged_is_no_edit(bot):
    await up(bot)
    await bot.start(amount=loads("149.90"))
    await bot.click("Edit…")
    await bot.submit({"Label": "20.00"})
    assert [each.changes for each in (await bot.question()).edits] == [{"label": "20.00"}]
    await bot.click("Approve")
    assert bot.done == [("149.90", "20.00")]


async def test_a_float_parameter_is_a_plain_float(bot):
    async def pay(amount: float):
        bot.done.append(repr(amount))

    await bot.up(PAY, actions=[pay])
    await bot.start(amount=loads("149.90"))
    assert bot.done == ["149.9"]


async def test_the_client_sends_and_reads_digits(bot):
    await bot.up()
    client = AsyncClient(bot.url, (await bot.api("run")).token)
    asked = await client.post("Pay?", fields={"a": loads("149.90"), "b": Decimal("0.10")})
    await bot.settle()
    assert "149.90" in bot.card().content
    await bot.click("Approve")
    assert dumps((await client.get(asked.id)).data) == '{"a":149.90,"b":"0.10"}'


async def test_a_table_keeps_digits_and_finds_an_equal_number(bot):
    await bot.up()
    api = await bot.api()
    await api(
        "POST /custom-tables", {"name": "prices", "fields": [{"name": "n", "type": "numeric"}]}
    )
    for operation in ("write", "read"):
        given = {"fields": {"n": loads("149.90")}, "keys": ["n"], "values": [149.9]}
        await bot.up(
            workflow(step("custom-table", "rows", table="prices", operation=operation, **given))
        )
        run = await bot.start()
    assert '"n":149.90' in dumps(run.result)


async def test_a_definition_that_differs_in_a_last_zero_is_another_version(bot):
    for text in ("2.1", "2.10"):
        await bot.up(workflow(step("do", what=loads(text))))
        await bot.start()
    assert dumps(bot.done) == "[2.1,2.10]"
