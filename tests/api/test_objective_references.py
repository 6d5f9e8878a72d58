"""The objective of an agent that is described in a request."""

from tests.kit.servers import complete


async def test_a_mistaken_reference_is_refused_and_quoted_code_is_not(bot, model):
    await bot.up()
    api, given = await bot.api(), {"input": {"orders": ["A-1"]}}
    refused = await api("POST /agents/execute", given | {"objective": "Pay @input.orders now"}, 400)
    assert "@input.orders would be passed on as text" in str(refused)

    model.will(complete("Done."))
    await api("POST /agents/execute", given | {"objective": "Find {{input.orders[0]}} in ${HOME}"})
    assert "Find A-1 in ${HOME}" in str(model.received[0].json)
