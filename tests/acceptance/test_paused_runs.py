"""The real agent frameworks pause for approval, and resume with what people answered."""

import asyncio
import subprocess
import sys
from typing import Literal

import anyio
import pytest

from sayso.client import AsyncClient, Client, Denied
from tests.kit.pages import Page

PASSWORD = "hunter2-hunter2"
PROPOSED = {"order": "A-1", "amount": 40, "password": PASSWORD, "note": "private"}


class OpenAIAgents:
    edits = False

    def __init__(self, tool, turns):
        from agents import Agent, RunConfig, function_tool
        from agents.testing import ScriptedModel, assistant_message, function_call

        # Within one run, this SDK itself never runs a reused call id again.
        script = [
            [function_call("refund", x, call_id=f"{t}.{n}") for n, x in enumerate(turn)]
            for t, turn in enumerate(turns)
        ]
        model = ScriptedModel([*script, [assistant_message("Done.")]])
        tools = [function_tool(tool, needs_approval=True)]
        self.agent = Agent(name="desk", tools=tools, model=model)
        self.config, self.key = RunConfig(tracing_disabled=True), str(id(self))

    async def run(self, resume=None):
        from agents import Runner

        self.result = await Runner.run(self.agent, resume or "Refund.", run_config=self.config)
        self.paused = [self.result.to_state()]
        return str(self.result.to_input_list())

    async def reload(self):
        from agents import RunState

        self.paused = [await RunState.from_string(self.agent, self.paused[0].to_string())]

    def review(self, client, **details):
        return client.review_openai_agents(*self.paused, **{"key": self.key} | details)


class PydanticAI:
    edits = True

    def __init__(self, tool, turns):
        from pydantic_ai import (
            Agent,
            DeferredToolRequests,
            ModelResponse,
            TextPart,
            Tool,
            ToolCallPart,
        )
        from pydantic_ai.models.function import FunctionModel

        script = ([ToolCallPart("refund", x, str(n)) for n, x in enumerate(t)] for t in turns)
        self.agent = Agent(
            FunctionModel(lambda *_: ModelResponse(next(script, [TextPart("Done.")]))),
            tools=[Tool(tool, requires_approval=True)],
            output_type=[str, DeferredToolRequests],
        )

    async def run(self, resume=None):
        if resume:
            work = self.agent.run(message_history=self.paused[1], deferred_tool_results=resume)
        else:
            work = self.agent.run("Refund.")
        result = await work
        self.paused = [result.output, result.all_messages()]
        return str(result.all_messages())

    async def reload(self):
        from pydantic import TypeAdapter
        from pydantic_ai import DeferredToolRequests, ModelMessagesTypeAdapter

        adapters = TypeAdapter(DeferredToolRequests), ModelMessagesTypeAdapter
        pairs = zip(adapters, self.paused, strict=True)
        self.paused = [each.validate_json(each.dump_json(value)) for each, value in pairs]

    def review(self, client, **details):
        return client.review_pydantic_ai(*self.paused, **details)


class LangChainBatched:
    edits, mode = True, "batched"
    config = {"configurable": {"thread_id": "1"}}

    def __init__(self, tool, turns, allowed=None):
        from langchain.agents import create_agent
        from langchain.agents.middleware import HumanInTheLoopMiddleware
        from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
        from langchain_core.messages import AIMessage
        from langgraph.checkpoint.memory import InMemorySaver

        class Model(GenericFakeChatModel):
            def bind_tools(self, tools, **options):
                return self

        script = [
            AIMessage(
                "",
                tool_calls=[
                    {"name": "refund", "args": x, "id": str(n)} for n, x in enumerate(turn)
                ],
            )
            for turn in turns
        ]
        rule = {"allowed_decisions": allowed} if allowed else True
        self.agent = create_agent(
            Model(messages=iter([*script, "Done."])),
            [tool],
            middleware=[HumanInTheLoopMiddleware({"refund": rule}, interrupt_mode=self.mode)],
            checkpointer=InMemorySaver(),
        )

    async def run(self, resume=None):
        result = await self.agent.ainvoke(resume or {"messages": ["Refund."]}, self.config)
        self.paused = result.get("__interrupt__")
        return str(result["messages"])

    async def reload(self):
        self.paused = (await self.agent.aget_state(self.config)).interrupts

    def review(self, client, **details):
        return client.review_langchain(self.paused, **details)


class LangChainPerCall(LangChainBatched):
    mode = "per_call"


every_framework = pytest.mark.parametrize(
    "framework", [OpenAIAgents, PydanticAI, LangChainBatched, LangChainPerCall]
)


@pytest.fixture
async def token(bot, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING_V2", "false")
    await bot.up()
    return (await bot.api("run")).token


@pytest.fixture
def client(bot, token):
    return AsyncClient(bot.url, token)


@pytest.fixture
def refund(bot):
    def refund(order: str, amount: int, password: str, note: Literal["private", "public"]) -> str:
        """Pay an order back."""
        bot.done.append((order, amount, password, note))
        return "paid"

    return refund


async def open_card(bot, order="A-1"):
    def found():
        return [x for x in bot.cards() if "Approve" in x.buttons and order in x.content]

    return (await bot.slack.until(found, 30))[0]


async def answered(bot, work, label):
    working = asyncio.ensure_future(work)
    await bot.click(label, card=await open_card(bot))
    return await working


@every_framework
async def test_each_call_gets_its_own_answer_across_a_restart(
    bot, token, client, refund, framework
):
    run = framework(refund, [[PROPOSED | {"order": each} for each in ("A-1", "B-2", "C-3")]])
    details = {"hide": "note", "expire_after": "1h"}
    await run.run()
    first = asyncio.create_task(run.review(client, **details))
    await open_card(bot, "C-3")
    await bot.click("Deny with reason…", card=await open_card(bot, "B-2"))
    await bot.submit({"Reason": "Paid last week"})
    first.cancel()
    await asyncio.wait([first])

    await run.reload()
    plain = Client(bot.url, token)
    second = asyncio.create_task(
        anyio.to_thread.run_sync(lambda: run.review(plain, **details), abandon_on_cancel=True)
    )
    card = await open_card(bot)
    assert ("Edit…" in card.buttons) == run.edits
    if run.edits:
        await bot.click("Edit…", card=card)
        await bot.submit({"Amount": "12"})
    await bot.click("Approve", card=await open_card(bot))
    await bot.later("1h")
    heard = await run.run(await second)

    assert bot.done == [("A-1", 12 if run.edits else 40, PASSWORD, "private")]
    assert "Approver answered: Paid last week" in heard
    assert "Not approved. Expired" in heard
    questions = await bot.questions(status=None)
    assert [each.ask.fields["password"] for each in questions] == ["[secret]"] * 3
    assert not [x for x in (PASSWORD, "'private'") if x in f"{questions}{bot.slack.calls}"]


@every_framework
async def test_an_identical_call_in_a_later_turn_or_run_is_asked_afresh(
    bot, client, refund, framework
):
    run, other = (framework(refund, [[PROPOSED], [PROPOSED]]) for _ in range(2))
    await run.run()
    await run.run(await answered(bot, run.review(client), "Approve"))
    await run.run(await answered(bot, run.review(client), "Deny"))
    await other.run()
    await other.run(await answered(bot, other.review(client), "Deny"))
    assert len(bot.done) == 1


async def test_an_openai_run_with_no_key_shares_no_answer(bot, client, refund):
    for label in ("Approve", "Deny"):
        run = OpenAIAgents(refund, [[PROPOSED]])
        await run.run()
        await run.run(await answered(bot, run.review(client, key=None), label))
    assert len(bot.done) == 1


async def test_an_openai_agent_that_runs_as_a_tool_is_asked_about_each_call(bot, client, refund):
    from agents import Agent
    from agents.testing import ScriptedModel, assistant_message, function_call

    run = OpenAIAgents(refund, [[PROPOSED], [PROPOSED]])
    script = [[function_call("desk", {"input": "Go."}, call_id="d")], [assistant_message("Done.")]]
    tool = run.agent.as_tool("desk", "Refunds.", run_config=run.config)
    run.agent = Agent(name="front", tools=[tool], model=ScriptedModel(script))
    await run.run()
    for label in ("Approve", "Deny"):
        await run.reload()
        await run.run(await answered(bot, run.review(client), label))
    assert (len(bot.done), run.result.final_output) == (1, "Done.")


@pytest.mark.parametrize("framework", [LangChainBatched, LangChainPerCall])
async def test_langchain_is_offered_only_the_decisions_that_it_allows(
    bot, client, refund, framework
):
    run = framework(refund, [[PROPOSED]], ["approve"])
    await run.run()
    reviewing = asyncio.create_task(run.review(client))
    assert "Edit…" not in (await open_card(bot)).buttons
    with pytest.raises(Denied):
        await answered(bot, reviewing, "Deny")

    run = framework(refund, [[PROPOSED]], ["respond"])
    await run.run()
    with pytest.raises(ValueError, match="Add 'approve' to its allowed_decisions"):
        await run.review(client)


@pytest.mark.parametrize(
    ("framework", "file", "more"),
    [
        (OpenAIAgents, "with_openai_agents.py", ["job-1"]),
        (PydanticAI, "with_pydantic_ai.py", []),
        (LangChainBatched, "with_langchain.py", [LangChainBatched.config]),
    ],
)
async def test_the_manuals_examples(bot, token, refund, monkeypatch, framework, file, more):
    from agents import set_tracing_disabled

    set_tracing_disabled(True)
    monkeypatch.setenv("SAYSO_URL", bot.url)
    monkeypatch.setenv("SAYSO_API_KEY", token)
    exec(Page("docs/how-to/gate-your-own-agent.md").files[file], example := {})
    work = example["run"](framework(refund, [[PROPOSED]]).agent, "Refund.", *more)
    assert (await answered(bot, work, "Approve"), len(bot.done)) == ("Done.", 1)


async def test_pydantic_ai_shows_coerced_values_and_keeps_its_defaults(bot, client):
    def refund(order: str, amount: int, login: str = PASSWORD):
        bot.done.append((amount, login))

    run = PydanticAI(refund, [[{"order": "A-1", "amount": "40"}]])
    await run.run()
    await run.run(await answered(bot, run.review(client), "Approve"))
    (question,) = await bot.questions(status=None)
    assert (question.ask.fields, bot.done) == ({"order": "A-1", "amount": 40}, [(40, PASSWORD)])


def test_the_client_imports_no_framework():
    frameworks = "{'agents', 'pydantic_ai', 'langchain', 'langchain_core', 'langgraph'}"
    code = f"import sys, sayso.client; print({frameworks} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
