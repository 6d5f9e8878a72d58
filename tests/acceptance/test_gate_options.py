"""A gate's title, and what it does on a denial."""

import asyncio

import anyio
import pytest

from sayso.client import AsyncClient


@pytest.mark.parametrize("plain", [True, False])
async def test_the_title_is_filled_and_a_denial_is_returned(bot, plain):
    await bot.up()
    client = AsyncClient(bot.url, (await bot.api("run")).token)
    gate = client.gate("Pay {{ order.id }} with {{token}}?", on_deny="return")

    def pay(order: dict, token: str):
        bot.done.append(order)

    async def pay_async(order: dict, token: str):
        bot.done.append(order)

    given = {"id": "<!channel>\n{{token}}"}, "hunter2-hunter2"
    calling = asyncio.ensure_future(
        anyio.to_thread.run_sync(gate(pay), *given, abandon_on_cancel=True)
        if plain
        else gate(pay_async)(*given)
    )
    await bot.slack.until(bot.cards, 30)
    assert (await bot.question()).ask.text == "Pay <!channel> {{token}} with [secret]?"
    await bot.click("Deny with reason…")
    await bot.submit({"Reason": "Too much"})
    assert (await calling, bot.done) == ("Not approved. Approver answered: Too much", [])


async def test_the_title_follows_an_edit(bot):
    await bot.up()
    api = await bot.api("run")
    for wrong in ("{{amount}}", "{{}}", "{{a b[}}"):
        await api("POST /questions", {"question": wrong, "placeholders": True}, 400)

    @AsyncClient(bot.url, api.token).gate("Refund ${{amount}}?")
    async def refund(amount: int):
        return amount

    calling = asyncio.ensure_future(refund(150))
    await bot.slack.until(bot.cards, 30)
    await bot.answer(None, data={"amount": 15})
    assert "Refund $15?" in bot.card().content
    await bot.click("Approve")
    assert await calling == 15


def test_mistakes_are_named_when_the_function_is_decorated():
    def pay(order, login): ...

    gate = AsyncClient("http://127.0.0.1:3009", "key").gate
    for name in ("ordr", "login"):
        with pytest.raises(TypeError, match=f"names '{name}', but the card shows: order"):
            gate("Pay {{" + name + "}}?", hide="login")(pay)
    with pytest.raises(TypeError, match='Write "raise" or "return"'):
        gate(on_deny="ignore")
