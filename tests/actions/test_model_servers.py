"""What real servers send and want, as tables."""

import pytest

from sayso.actions.models.base import ModelSettings, Prompt, RequestRefused, TooLong
from sayso.actions.models.endpoint import Endpoint
from sayso.actions.models.openai import OpenAIModel
from sayso.base.errors import ActionFailed, NotDone
from sayso.records.effects import Tool
from sayso.records.transcript import Message
from tests.kit.definitions import agent, step, workflow
from tests.kit.servers import call, complete, status, turn

HELLO = [Message(role="user", text="Hello")]
DRAFT = {"name": "draft", "kind": "llm", "template": "Hi"}


@pytest.fixture
async def ask(model):
    opened = {}

    async def ask(path="", prompt=None, **settings):
        client = opened.setdefault(path, OpenAIModel("k", model.url + path))
        prompt = prompt or Prompt(None, HELLO)
        return (await client.complete(prompt, ModelSettings(**settings), None)).reply

    yield ask
    for client in opened.values():
        await client.close()


def text(words, type="text"):
    return {"type": type, "text": words}


def said(words, phase):
    return {"type": "message", "phase": phase, "content": [text(words, "output_text")]}


@pytest.mark.parametrize(
    "content",
    [
        "Yes.",
        "<think>\nHmm.\n</think>\n\nYes.",
        "\n<think></think><think>Hmm.</think>Yes.",
        "Hmm.\n</think>\n\nYes.",
        "Hmm.</think>Yes.",
        "<thinking>Hmm.</thinking> Yes.",
        "<thought>Hmm.</thought>Yes.",
        "[THINK]Hmm.[/THINK]Yes.",
        "◁think▷Hmm.◁/think▷Yes.",
        "<|channel|>analysis<|message|>Hmm.<|end|><|start|>assistant<|channel|>final<|message|>Yes.",
        [text("Ye"), text("s.")],
        [{"type": "thinking", "thinking": [text("Hmm.")]}, text("Yes.")],
        [text("Hmm.", "reasoning"), text("Yes.", "output_text")],
        [text("Hmm.") | {"thought": True}, "Yes."],
        [text("<think>Hmm.</think>"), text("Yes.")],
    ],
)
async def test_only_the_answer_is_passed_on(ask, model, content):
    model.will(turn(text=content, finish="stop", reasoning="Hmm.", reasoning_content="Hmm."))
    assert (await ask()).whole_text() == "Yes."


@pytest.mark.parametrize(
    "answer", ["Write <think>this</think> first.", "Close it with `</think>`.", "  indented\n"]
)
async def test_an_answer_that_mentions_a_tag_stays_whole(ask, model, answer):
    model.will(turn(text=answer, finish="stop"))
    assert (await ask()).whole_text() == answer


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (turn(text="<think>Hmm, and", finish="length"), "spent all 50 tokens"),
        (turn(reasoning_content="Hmm.", finish="stop"), "held no answer"),
        (turn(text=[{"type": "refusal", "refusal": "No."}], finish="stop"), "refused: No."),
        (turn(text="Half", finish="model_length"), "cut off"),
    ],
)
async def test_what_is_no_answer_reaches_no_action(rig, model, reply, cause):
    model.will(reply)
    await rig.up(workflow(step("draft"), step("do")), actions=[DRAFT | {"max_tokens": 50}])
    assert (cause in (await rig.start()).error, rig.done) == (True, [])


async def test_an_agent_that_spends_its_tokens_on_reasoning_is_not_called_stuck(rig, model):
    model.will(turn(finish="length"))
    await rig.up(agent(), model={"max_tokens": 50})
    assert ("Raise max_tokens" in (await rig.start()).error, len(model.received)) == (True, 1)


async def test_commentary_is_no_part_of_the_answer_and_goes_back_with_its_phase(rig, model):
    made = {"type": "function_call", "call_id": "c", "name": "draft", "arguments": "{}"}
    model.will(
        {"output": [said("Drafting.", "commentary"), made]},
        {"output": [said("Let me see.", "commentary"), said("Dear you", "final_answer")]},
        {"output": [made | call("__complete__", answer="Done.")["function"]]},
    )
    await rig.up(agent("draft"), actions=[DRAFT], model={"api": "responses"})
    await rig.start()
    commentary, _, result = model.received[-1].json["input"][2:]
    assert commentary == {"role": "assistant", "content": "Drafting.", "phase": "commentary"}
    assert ("Dear you" in result["output"], "Let me" in result["output"]) == (True, False)


def error(status_code, message="", **more):
    return status(status_code, {"error": {"message": message, **more}})


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (turn(text="Half", finish="error"), NotDone),
        (turn(call("do"), finish="insufficient_system_resource"), NotDone),
        ({"choices": [{"error": {"code": 502}, "message": {"content": "Half"}}]}, NotDone),
        ({"choices": [{"error": {"code": 402}, "message": {"content": "Half"}}]}, ActionFailed),
        ({"error": {"code": "429"}}, NotDone),
        (error(429, "Rate limit reached", code="rate_limit_exceeded"), NotDone),
        (error(429, type="insufficient_quota", code=None), ActionFailed),
        (error(429, code="insufficient_quota"), ActionFailed),
        (error(429, "Request too large for m on tokens", code="rate_limit_exceeded"), TooLong),
        (error(413), TooLong),
        (error(400, code="context_length_exceeded"), TooLong),
        (error(400, type="exceed_context_size_error", code=400), TooLong),
        (error(400, "This model's maximum context length is 8192 tokens"), TooLong),
        (error(400, "prompt is too long: 9 tokens > 8 maximum"), TooLong),
        (status(400, [{"error": {"message": "The input token count (9) exceeds 8"}}]), TooLong),
        (error(404, code="model_not_found"), RequestRefused),
    ],
)
async def test_an_error_is_sorted_by_what_may_cure_it(ask, model, reply, kind):
    model.will(reply)
    with pytest.raises(ActionFailed) as raised:
        await ask(name="m")
    assert raised.type is kind


@pytest.mark.parametrize("state", ["failed", "cancelled", "in_progress"])
async def test_an_unfinished_response_is_no_reply(ask, model, state):
    model.will({"status": state, "output": [said("Half", None)]})
    with pytest.raises(NotDone, match=state):
        await ask(api="responses")


@pytest.mark.parametrize(
    ("address", "api", "chat_field"),
    [
        (None, "responses", "max_completion_tokens"),
        ("https://api.openai.com/v1/", "responses", "max_completion_tokens"),
        ("https://EU.api.openai.com/v1", "responses", "max_completion_tokens"),
        ("https://own.openai.azure.com/openai/v1/", "chat", "max_completion_tokens"),
        ("https://gateway.example/d?api-version=1", "chat", "max_completion_tokens"),
        ("https://api.openai.com.example/v1", "chat", "max_tokens"),
        ("http://localhost:11434/v1", "chat", "max_tokens"),
    ],
)
def test_the_address_chooses_the_api_and_the_token_field(address, api, chat_field):
    endpoint = Endpoint.at(address)
    assert endpoint.api(ModelSettings()) == api
    assert endpoint.max_tokens_field(ModelSettings(api="chat")) == chat_field


@pytest.mark.parametrize(
    ("given", "path", "field"),
    [
        ("/v1", "/v1/chat/completions", "max_tokens"),
        ("/v1/", "/v1/chat/completions", "max_tokens"),
        ("/v1/chat/completions", "/v1/chat/completions", "max_tokens"),
        ("/v1/responses", "/v1/responses", "max_output_tokens"),
        ("/d?api-version=1", "/d/chat/completions?api-version=1", "max_completion_tokens"),
        ("/d/?api-version=1", "/d/chat/completions?api-version=1", "max_completion_tokens"),
    ],
)
async def test_an_address_works_as_people_paste_it(ask, model, given, path, field):
    model.will(turn(text="Yes.") | {"output": []})
    await ask(given, max_tokens=9)
    (sent,) = model.received
    assert (sent.path, sent.json[field]) == (path, 9)
    assert sent.headers.get("api-key") == ("k" if "api-version" in given else None)


async def test_a_model_that_refuses_a_forced_tool_is_asked_without_from_then_on(ask, model):
    model.will(error(400, "This model does not support tool_choice"), *[turn(call("t"))] * 2)
    prompt = Prompt("m", HELLO, [Tool(name="t", description="", parameters={})], must_call=True)
    for _ in range(2):
        assert (await ask(prompt=prompt)).calls
    assert ["tool_choice" in each.json for each in model.received] == [True, False, False]


async def test_a_run_waits_until_a_model_is_named(rig, model):
    model.will(error(400, "you must provide a model parameter"), complete())
    await rig.up(agent())
    run = await rig.start()
    await rig.up(agent(), model="new")
    await rig.later("1m")
    assert (await rig.refreshed(run)).status == "completed"
    assert [each.json.get("model") for each in model.received] == [None, "new"]


async def test_no_empty_turn_and_no_repeated_id_is_replayed(rig, model):
    model.will(turn(finish="stop"), turn(call("do", what=1)), turn(call("do", what=2)), complete())
    await rig.up(agent("do"))
    assert (await rig.start()).status == "completed"
    sent = model.received[-1].json["messages"]
    assert [each["role"] for each in sent] == ["system", "user", *["assistant", "tool"] * 2]
    assert sent[3]["tool_call_id"] != sent[5]["tool_call_id"]
