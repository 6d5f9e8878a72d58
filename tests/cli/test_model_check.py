import pytest

import sayso
from sayso.actions.models.openai import OpenAIModel
from sayso.base.errors import Invalid
from sayso_bot.cli.model_check import ModelCheck
from tests.kit.definitions import agent, react, settings, workflow
from tests.kit.dialogs import NAME, dialog
from tests.kit.servers import call, status, turn


async def check(server, *definitions, **options):
    config = sayso.Config.of(settings(**options), definitions=definitions)
    model = OpenAIModel(base_url=server.url)
    try:
        return await ModelCheck(config, model, None).run()
    finally:
        await model.close()


@pytest.mark.parametrize("named", [{"model": "retired"}, {}])
async def test_an_unknown_or_missing_model_gets_the_servers_list(model, named):
    listed = {"data": [{"id": "old", "created": 1}, {"id": "new", "created": 2}]}
    model.refusal = lambda _: None
    model.will(status(404, {"error": {"message": "No such model"}}), listed)
    with pytest.raises(Invalid, match="offers: new, old"):
        await check(model, agent(), **named)


async def test_the_tool_that_a_model_refuses_is_named(model):
    refusal = status(400, {"error": {"message": "Unknown name exclusiveMinimum"}})
    model.otherwise = lambda r: refusal(r) if b"exclusiveMin" in r.body else turn(call("ping"))
    inputs = {"type": "object", "properties": {"n": {"type": "number", "exclusiveMinimum": 0}}}
    pay = agent(name="pay", inputs=inputs)
    with pytest.raises(Invalid, match=r"^flow: The tool pay was refused.*exclusiveMinimum.*\)$"):
        await check(model, workflow(react("pay")), pay)


async def test_each_model_is_tried_with_its_own_tools(model):
    model.otherwise = turn(call("ping"))
    await check(model, agent(name="other", model="big"), dialog(NAME), model="small")
    last_tools = {each.json["model"]: each.json["tools"][-1]["function"] for each in model.received}
    assert last_tools["big"]["name"] == "__retrieve_memory__"
    assert last_tools["small"]["parameters"]["required"] == ["name"]


async def test_check_tells_of_a_model_that_is_not_named(terminal):
    terminal.configure(settings(), [], [agent(), agent(name="other", model="big")])
    assert "No model is named for flow." in (await terminal.run("check")).out
