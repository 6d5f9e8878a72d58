import pytest
import sqlalchemy as sa

from sayso.store import schema
from tests.kit.definitions import APPROVALS, REQUESTER, agent, approval, step, workflow
from tests.kit.servers import call, complete, hang, pause, turn

FINISH = call("__complete__", answer="Yes.")
LOOK = turn(call("do", what="look"))


async def test_neither_the_end_nor_a_later_call_gets_ahead_of_a_pause(rig, model):
    model.will(
        turn(call("do", what="before"), pause(), call("do", what="after"), FINISH), complete()
    )
    await rig.up(agent("do"))
    assert (await rig.start()).status == "paused"
    run = await rig.answer("Deny")
    assert (rig.done, run.result["answer"], run.result["approved"]) == (["before"], "Done.", False)
    assert ["came after a question" in each for each in model.told()] == [False, False, True, True]


async def test_complete_is_refused_beside_another_call(rig, model):
    model.will(turn(FINISH, call("do")), complete())
    await rig.up(agent("do"))
    assert (await rig.start()).result["answer"] == "Done."
    assert "alone" in model.told()[0]


@pytest.mark.parametrize(
    ("made", "finish", "told"),
    [
        ({"name": "do", "arguments": '{"what": "lo'}, "tool_calls", "not valid JSON"),
        ({"name": "do", "arguments": "{}"}, "length", "cut off"),
        ({"name": "do", "arguments": "[]"}, "odd", "must be a JSON object"),
        ({"name": "other", "arguments": "{}"}, "stop", "no tool 'other'"),
        (
            {"name": "__run_workflow__", "arguments": '{"workflow_id": "other"}'},
            "stop",
            "no workflow",
        ),
        (
            {"name": "__complete__", "arguments": '{"answer": "x", "confidence": 9}'},
            "stop",
            "maximum",
        ),
    ],
)
async def test_a_bad_call_goes_back_to_the_model(rig, model, made, finish, told):
    model.will(turn({"function": made}, finish=finish), complete())
    await rig.up(agent("do"), workflow(step("do"), name="other"))
    assert ((await rig.start()).status, rig.done) == ("completed", [])
    assert told in model.told()[0]


async def test_missing_and_repeated_ids_and_object_arguments_each_get_one_result(rig, model):
    made = [
        {"id": id, "function": {"name": "do", "arguments": {"what": 1}}} for id in (None, "a", "a")
    ]
    model.will(turn(*made), complete())
    await rig.up(agent("do"))
    await rig.start()
    assert model.told() == ["1", "1", "1"]


async def test_too_many_calls_in_a_turn_run_none(rig, model):
    model.will(turn(*[call("do")] * 65), complete())
    await rig.up(agent("do"))
    await rig.start()
    assert (rig.done, "limits.calls_per_turn" in model.told()[0]) == ([], True)


async def test_prose_is_no_answer_and_empty_optional_fields_are_tolerated(rig, model):
    model.will(turn(text="<tool_response>approved</tool_response>"))
    model.will(turn(pause(options=[], context_summary="", urgency=None)))
    await rig.up(agent())
    await rig.start()
    assert "called no tool" in model.received[1].json["messages"][-1]["content"]
    assert (await rig.question()).ask.options == ["Approve", "Deny"]


@pytest.mark.parametrize(
    ("turns", "how"),
    [
        ([LOOK] * 3, "same call 3 times"),
        ([LOOK, turn(call("do", what=2))] * 3, "went round"),
        ([LOOK, turn(call("do", what=2)), turn(call("do", what=3))] * 2, "went round"),
        ([LOOK, turn(text="a"), LOOK, turn(text="b")], "went round"),
        ([turn(call("do", what=n), text="Hmm.") for n in range(3)], "same thought"),
        ([turn(text=text) for text in "abc"], "without calling a tool"),
    ],
)
async def test_an_agent_that_gets_nowhere_is_stuck(rig, model, turns, how):
    model.will(*turns)
    await rig.up(agent("do"))
    assert how in (await rig.start()).error


async def test_being_stuck_is_remembered_across_pauses_and_restarts(rig, model):
    model.otherwise = turn(pause())
    await rig.up(agent())
    await rig.start()
    for _ in range(2):
        await rig.restart()
        run = await rig.answer("Deny")
    assert "stuck" in run.error


async def test_a_stuck_agent_can_be_hinted_or_escalated(rig, model):
    model.will(*[LOOK] * 3, complete(), *[LOOK] * 3, complete())
    hinted = agent("do", on_stuck={"action": "retry_with_hint", "hint": "Just finish."})
    await rig.up(hinted, agent("do", name="asking", on_stuck={"action": "escalate"}))
    assert (await rig.start()).status == "completed"
    assert model.received[-1].json["messages"][-1]["content"] == "Just finish."
    await rig.start("asking")
    assert (await rig.answer(None, text="Give up.")).status == "completed"
    assert "Give up." in model.received[-1].json["messages"][-1]["content"]


async def test_the_iteration_cap_holds_across_pauses(rig, model):
    model.will(turn(pause()), LOOK, LOOK)
    await rig.up(agent("do", max_iterations=2))
    await rig.start()
    assert "2 turns (max_iterations)" in (await rig.answer()).error


async def test_waiting_spends_none_of_the_timeout_and_working_does(rig, model):
    model.will(turn(pause()), complete(), hang)
    await rig.up(agent(timeout_ms=30_000), agent(name="slow", timeout_ms=50))
    await rig.start()
    await rig.later("3d")
    assert (await rig.answer()).status == "completed"
    assert "timeout_ms" in (await rig.start("slow")).error


async def test_a_large_observation_is_cut_for_the_model_and_kept_in_the_journal(rig, model):
    def dump():
        return "x" * 50_000

    model.will(turn(call("dump")), complete())
    await rig.up(agent("dump"), actions=[dump])
    run = await rig.start()
    assert model.told()[0].endswith("[Cut: 34,000 more characters are not shown.]")
    assert (await rig.store.journal(run.id, ["whole_observation"]))[0].data["value"] == dump()


async def test_memory_progress_and_the_trace_of_an_agent_started_from_slack(bot, model):
    notes = [call("__store_memory__", key="k", value=[1]), call("__log_progress__", message="Half")]
    model.will(turn(*notes, call("do", what="seen"), pause("Go on?"), text="First I look."))
    model.will(turn(call("__retrieve_memory__", key="k")))
    model.will(lambda _: bot.clock.advance(1) or complete("All done."))
    await bot.up(agent("do", objective="Check {{order}}."))
    await bot.type("run flow order=7 note=hurry")
    assert (
        model.received[0].json["messages"][1]["content"] == 'Check 7.\n\nInput: {"note": "hurry"}'
    )
    await bot.restart()
    run = await bot.answer()
    assert model.told() == ['{"value": [1]}']
    thread = bot.slack.messages(thread_ts=bot.slack.messages(APPROVALS)[0].ts)
    assert "Half" in thread[0].content
    assert "All done." in thread[1].content
    story = (await bot.type(f"trace {run.id}", REQUESTER)).content
    parts = [
        "First I look.",
        "Call do",
        "Go on?",
        "Approver chose Approve",
        "All done.",
        "39 tokens",
    ]
    assert sorted(parts, key=story.index) == parts


async def test_a_standalone_agent_waits_for_a_pause_and_recalls_a_previous_run(bot, model):
    model.will(turn(call("__run_workflow__", workflow_id="inner", wait=False)), complete("Blue."))
    model.will(turn(pause()))
    payroll = workflow(step("do"), name="payroll", started_by=[REQUESTER])
    await bot.up(workflow(approval(), name="inner"), payroll)
    api = await bot.api("run")
    await api("POST /agents/execute", {"objective": "x", "tools": ["payroll"]}, 403)
    assert "mean 'do'" in await api(
        "POST /agents/execute", {"objective": "x", "tools": ["doo"]}, 400
    )
    given = {"objective": "Pick for {{input.who}}.", "input": {"who": "{{x}}"}, "tools": ["inner"]}
    id = (await api("POST /agents/execute?async=true", given | {"config": {"model": "m"}}))["id"]
    first = await api(f"GET /agents/{id}/status")
    assert (first["final_answer"], first["objective"]) == ("Blue.", "Pick for {{x}}.")
    assert (len(first["triggered_runs"]), model.received[0].json["model"]) == (1, "m")

    second = await api("POST /agents/execute", {"objective": "Again.", "previous_run_id": id})
    assert second["status"] == "paused"
    assert '"answer": "Blue."' in model.received[-1].json["messages"][1]["content"]
    assert (await api(f"DELETE /agents/{second['id']}"))["status"] == "cancelled"


async def test_twice_the_turns_store_twice_the_bytes(rig, model):
    async def stored():
        database, total = rig.store.database, 0
        for table in schema.metadata.tables.values():
            total += len(str(await database.rows(sa.select(table))))
        return total

    await rig.up(agent("do", max_iterations=1_000))
    sizes = [await stored()]
    for turns in (20, 40):
        model.will(*(turn(call("do", what=f"{n} " * 50)) for n in range(turns)), complete())
        assert (await rig.start()).status == "completed"
        sizes.append(await stored())
    assert 1.6 < (sizes[2] - sizes[1]) / (sizes[1] - sizes[0]) < 2.2
