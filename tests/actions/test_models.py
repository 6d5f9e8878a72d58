import pytest
from aiohttp import web

from tests.kit.definitions import LEAD, agent, react, step, workflow
from tests.kit.servers import call, complete, hang, pause, status, turn


def failure(status_code, message, **more):
    return status(status_code, {"error": {"message": message, **more}})


async def test_rate_limits_and_outages_are_waited_out_across_a_restart(rig, model):
    model.will(status(429, Retry_After="120"), status(503), {"error": {"code": 502}}, complete())
    await rig.up(agent())
    run = await rig.start()
    await rig.restart()
    await rig.later("119s")
    assert len(model.received) == 1
    for _ in range(3):
        await rig.later("5s")
    assert (await rig.refreshed(run)).status == "completed"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (failure(401, "Incorrect API key"), "Incorrect API key (HTTP 401)"),
        (failure(429, "Out of credit", code="insufficient_quota"), "Out of credit"),
        (
            failure(400, "Context too small", type="exceed_context_size_error", code=400),
            "too small",
        ),
        (failure(500, "Failed to parse tool call arguments"), "Failed to parse"),
        (failure(400, "No tools here", param="reasoning_effort"), "api: responses"),
        ({"error": {"message": "No such model"}}, "No such model"),
        (turn(refusal="I cannot help."), "refused: I cannot help."),
        (turn(call("do"), finish="content_filter"), "refused"),
    ],
)
async def test_a_permanent_error_fails_the_run_with_the_providers_words(rig, model, reply, cause):
    model.will(reply)
    await rig.up(agent("do"))
    assert (cause in (await rig.start()).error, rig.done) == (True, [])


@pytest.mark.parametrize("body", ["<html>Welcome</html>", '{"choices": [', '{"choices": []}'])
async def test_what_is_no_reply_is_tried_again_briefly_and_then_named(rig, model, body):
    model.otherwise = lambda _: web.Response(text=body)
    await rig.up(agent())
    run = await rig.start()
    for _ in range(5):
        await rig.later("1m")
    assert "Check OPENAI_BASE_URL" in (await rig.refreshed(run)).error


async def test_vendor_extras_go_back_and_tool_settings_go_only_with_tools(rig, model):
    first = turn(call("draft"), reasoning_content="Hmm.", annotations=[], audio=None)
    model.will({"choices": first["choices"]}, turn(text="Hi"), complete())
    settings = {"max_tokens": 4096, "extra": {"tool_choice": "required", "seed": 1}}
    draft = {"name": "draft", "kind": "llm", "template": "Hi"}
    await rig.up(
        workflow(step("inner")), agent("draft", name="inner"), actions=[draft], model=settings
    )
    run = await rig.start()
    thinking, drafting, last = (each.json for each in model.received)
    assert (thinking["tool_choice"], thinking["max_tokens"]) == ("required", 4096)
    assert ("tool_choice" in drafting, drafting["seed"]) == (False, 1)
    assert last["messages"][2].keys() == {"role", "content", "tool_calls", "reasoning_content"}
    assert (run.input_tokens, run.output_tokens) == (20, 6)


async def test_the_responses_api_resumes_from_the_journal_alone(rig, model):
    def reply(made, *before):
        item = {"type": "function_call", "call_id": "c1", **made["function"]}
        return {"output": [*before, item], "usage": {"input_tokens": 5, "output_tokens": 1}}

    reasoning = {"type": "reasoning", "id": "r", "summary": [], "encrypted_content": "sealed"}
    model.will(reply(pause(), reasoning), reply(call("__complete__", answer="Done.")))
    await rig.up(agent(), model={"name": "new", "api": "responses"})
    await rig.start()
    await rig.restart()
    run = await rig.answer()
    sent = model.received[-1]
    assert (sent.path, sent.json["store"], sent.json["input"][2]) == (
        "/responses",
        False,
        reasoning,
    )
    assert (sent.json["input"][4]["call_id"], run.input_tokens) == ("c1", 10)
    assert run.result["approved"] is True


async def test_people_hear_of_an_outage_and_one_odd_page_in_it_fails_nothing(bot, model):
    model.will(*[status(503)] * 5, web.Response(text="<html>Maintenance</html>"), complete())
    await bot.up(agent())
    run = await bot.start()
    for _ in range(6):
        await bot.later("1m")
    assert (await bot.refreshed(run)).status == "completed"
    assert ["keeps trying" in each.text for each in bot.direct(LEAD)] == [True]


async def test_a_model_that_never_answers_in_time_is_not_paid_for_all_day(rig, model):
    model.otherwise = hang
    await rig.up(agent(), limits={"model_seconds": 0.05})
    run = await rig.start()
    for _ in range(5):
        await rig.later("1m")
    assert "limits.model_seconds" in (await rig.refreshed(run)).error


async def test_a_run_shows_that_its_child_is_held_up(bot, model):
    model.will(status(503))
    await bot.up(workflow(react()))
    await bot.type("run flow")
    assert "retrying the model" in bot.slack.messages()[0].content
    assert bot.slack.messages()[0].text == "flow is retrying a call that failed"
