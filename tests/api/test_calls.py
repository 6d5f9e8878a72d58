"""POST /actions/:id/call."""

import sayso


async def test_a_call_passes_its_gate_and_only_for_a_key_that_names_it(bot):
    paid = []

    @sayso.action(approval=True)
    async def pay(amount: int):
        paid.append(amount)
        return {"paid": amount}

    await bot.up(actions=[pay])
    api = await bot.api("run", actions=["pa*"], workflows=["other"])
    assert "--action do" in await api("POST /actions/do/call", {}, 403)
    assert "pay" in await api("POST /actions/pai/call", {}, 404)
    assert "amount" in await api("POST /actions/pay/call", {"arguments": {"amount": "x"}}, 400)
    assert not await bot.runs()

    line, body = "POST /actions/pay/call?wait=0", {"arguments": {"amount": 5}}
    first = await api(line, body, Idempotency_Key="one")
    assert "Run pay?" in bot.card().content
    assert not paid
    await bot.click("Approve")
    again = await api(line, body, Idempotency_Key="one")
    assert (again["id"], again["status"]) == (first["id"], "completed")
    assert (again["result"], paid) == ({"value": {"paid": 5}}, [5])
