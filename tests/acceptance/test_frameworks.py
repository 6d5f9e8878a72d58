"""A gated function sends only its call's own data, also as a tool of an agent framework."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest

from sayso.client import AsyncClient
from sayso.client.gating import GatedCall

PASSWORD, PROMPT = "hunter2-hunter2", "You are the refund desk."
PROPOSED = {"order": "A-1", "amount": 40}


@dataclass
class Dependencies:
    login: str = PASSWORD


@pytest.fixture
async def client(bot):
    await bot.up()
    return AsyncClient(bot.url, (await bot.api("run")).token)


async def approve(bot, work, edits):
    """The fields that were stored, and what the work returned."""
    working = asyncio.ensure_future(work)
    await bot.slack.until(bot.cards, 30)
    fields = (await bot.question()).ask.fields
    await bot.click("Edit…")
    await bot.submit(edits)
    await bot.click("Approve")
    result = await working
    kept = stored(bot) + str(bot.slack.calls).encode()
    assert (b"A-1" in kept, PASSWORD.encode() in kept, PROMPT.encode() in kept) == (
        True,
        False,
        False,
    )
    return fields, result


def stored(bot):
    database = Path(bot.database.removeprefix("sqlite:///"))
    return database.read_bytes() + Path(f"{database}-wal").read_bytes()


async def test_under_the_openai_agents_sdk(bot, client):
    from agents import Agent, RunConfig, RunContextWrapper, Runner, function_tool
    from agents.testing import ScriptedModel, assistant_message, function_call

    @function_tool
    @client.gate()
    def refund(ctx: RunContextWrapper[Dependencies], order: str, amount: int) -> str:
        bot.done.append((ctx.context.login, order, amount))
        return "paid"

    turns = [[function_call("refund", PROPOSED, call_id="1")], [assistant_message("Paid.")]]
    agent = Agent(name="desk", instructions=PROMPT, tools=[refund], model=ScriptedModel(turns))
    untraced = RunConfig(tracing_disabled=True)
    work = Runner.run(agent, "Refund it.", context=Dependencies(), run_config=untraced)
    fields, result = await approve(bot, work, {"Amount": "12"})
    assert (fields, result.final_output, bot.done) == (PROPOSED, "Paid.", [(PASSWORD, "A-1", 12)])


async def test_under_pydantic_ai(bot, client):
    from pydantic_ai import Agent, ModelResponse, RunContext, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    parts = iter([ToolCallPart("refund", PROPOSED), TextPart("Paid.")])
    model = FunctionModel(lambda *_: ModelResponse([next(parts)]))
    agent = Agent(model, deps_type=Dependencies, instructions=PROMPT)

    @agent.tool
    @client.gate()
    async def refund(ctx: RunContext[Dependencies], order: str, amount: int) -> str:
        bot.done.append((ctx.deps.login, order, amount))
        return "paid"

    work = agent.run("Refund it.", deps=Dependencies())
    fields, result = await approve(bot, work, {"Amount": "12"})
    assert (fields, result.output, bot.done) == (PROPOSED, "Paid.", [(PASSWORD, "A-1", 12)])


async def test_what_is_hidden_or_masked_reaches_only_the_function(bot, client):
    class Connection:
        def __repr__(self):
            return f"Connection(host='db', password='{PASSWORD}')"

    @client.gate(hide=["login", "pin"])
    async def copy(order: str, url: str, rows: int, login, connection, **more):
        return url, rows, login, more

    url = f"postgresql://app:{PASSWORD}@db/shop"
    work = copy("A-1", url, 1, PASSWORD, Connection(), pin=PASSWORD, dry=True)
    masked = "postgresql://app:[secret]@db/shop"
    fields, result = await approve(bot, work, {"Rows": "2"})
    assert fields == {
        "order": "A-1",
        "url": masked,
        "rows": 1,
        "connection": "Connection(host='db', password=[secret])",
        "more": {"dry": True},
    }
    assert result == (url, 2, PASSWORD, {"pin": PASSWORD, "dry": True})


def test_an_edit_beside_a_mask_keeps_the_real_value():
    def copy(target: dict): ...

    call = GatedCall(copy, [{"token": PASSWORD, "rows": 1}], {}, ())
    call.settle(SimpleNamespace(changes={"target": call.fields["target"] | {"rows": 2}}))
    assert call.bound.args == ({"token": PASSWORD, "rows": 2},)


async def test_a_misspelt_hide_and_an_argument_that_cannot_be_shown_are_named(bot, client):
    async def pay(login): ...

    with pytest.raises(TypeError, match="hide names 'logn', but pay takes: login"):
        client.gate(hide="logn")(pay)
    circular = []
    circular.append(circular)
    with pytest.raises(TypeError, match=r"write gate\(hide=\['login'\]\)"):
        await client.gate()(pay)(circular)
    assert await bot.questions() == []
