import asyncio

import pytest

import sayso
from sayso.base.errors import Invalid
from sayso_bot import starter
from tests.kit.definitions import APPROVALS, APPROVER, COLLEAGUE, REQUESTER, agent, step, workflow
from tests.kit.dialogs import NAME, dialog, routed, says, submit, task
from tests.kit.servers import call, complete, turn


def offered(model):
    return {x["function"]["name"]: x["function"] for x in model.received[-1].json.get("tools", [])}


def briefed(model):
    return model.received[-1].json["messages"][0]["content"]


async def tell(rig, run, text="Hm.", who=REQUESTER):
    await rig.engine.session(sayso.Caller(who=who, route="test")).dialogs.say(run.id, text)
    return await rig.me.runs.details(await rig.refreshed(run))


def thread(bot, who=REQUESTER):
    head = next(each for each in bot.direct(who) if not each.thread_ts)
    return head.ts, bot.slack.messages(thread_ts=head.ts)


async def write(bot, text, thread_ts=None, who=REQUESTER):
    assert (await bot.slack.say(who, bot.slack.dm(who), text, thread_ts)).ok
    await bot.settle()


ONE_STEP = dialog({"id": "WELCOME", "instructions": "Welcome them."}, idle_timeout="1h")


async def test_a_thread_holds_the_conversation_across_a_restart(bot, model):
    model.will(says("Welcome!"), submit(), says("Bye."), says("Still here."))
    await bot.up(ONE_STEP)
    assert "your messages" in (await bot.type("run flow")).content
    (run,), api = await bot.runs(), await bot.api("read")
    state = {"current_step_id": "WELCOME", "current_step_inputs": {}}
    before = state | {"completed_steps": [], "workflow_completed": False}
    assert (await api(f"GET /runs/{run.id}/status"))["state"] == before
    assert (offered(model)["submit"]["description"], "Welcome them." in briefed(model)) == (
        "Do WELCOME",
        True,
    )

    await bot.restart()
    await write(bot, "Thanks", thread(bot)[0])
    after = state | {"completed_steps": ["WELCOME"], "workflow_completed": True}
    assert ((await api(f"GET /runs/{run.id}/status"))["state"], offered(model)) == (after, {})
    assert ((await bot.refreshed(run)).result, bot.direct(REQUESTER)[0].text) == (
        {},
        "flow is done",
    )
    await write(bot, "One more thing")
    said = [each.text for each in thread(bot)[1]]
    assert said == ["Welcome!", "Thanks", "Bye.", "Still here."]
    assert (bot.slack.messages(APPROVALS), await bot.questions()) == ([], [])
    await bot.later("1h")
    assert (await bot.refreshed(run)).status == "completed"
    await write(bot, "Hello?", thread(bot)[0])
    assert "No conversation is open" in thread(bot)[1][-1].content


async def test_replies_during_an_answer_are_taken_once_and_in_order(bot, model):
    release = asyncio.Event()

    async def slow(_):
        await release.wait()
        return says()

    model.will(says(), slow)
    model.otherwise = says()
    await bot.up(ONE_STEP)
    await bot.type("run flow")
    for text in ("one", "two &amp; <mailto:a@example.com|a@example.com>", "three"):
        await bot.slack.say(REQUESTER, bot.slack.dm(REQUESTER), text)
        await bot.slack.redeliver()
    release.set()
    await bot.restart()
    await bot.slack.redeliver()
    await bot.later("5s")  # A model call that the stop cut off is retried after a pause.
    history = [each["content"] for each in model.received[-1].json["messages"][2:]]
    assert history == ["Yes?", "one", "Yes?", "two & a@example.com", "Yes?", "three"]


async def test_a_plain_message_needs_exactly_one_open_dialog_and_silence_expires_it(bot, model):
    model.otherwise = says()
    await bot.up(ONE_STEP)
    await write(bot, "Hi")
    assert "No conversation is open" in bot.direct(REQUESTER)[-1].content
    for _ in range(2):
        await bot.type("run flow")
    await write(bot, "Hi")
    assert "Several conversations" in bot.direct(REQUESTER)[-1].content
    await bot.later("1h")
    assert [run.status for run in await bot.runs()] == ["expired"] * 2


async def test_an_enum_offers_buttons_that_work_once(bot, model):
    model.will(says("Which?"), submit(size="Large"), says())
    await bot.up(dialog({"id": "A", "inputs": [{"name": "size", "enum": ["Small", "Large"]}]}))
    await bot.type("run flow")
    _, asking = bot.direct(REQUESTER)
    await bot.click("Large", REQUESTER, asking)
    assert model.received[1].json["messages"][-1]["content"] == "Large"
    await bot.click("Small", REQUESTER, asking)
    assert ("moved on" in bot.whispered(REQUESTER), bot.direct(REQUESTER)[1].buttons) == (True, [])


async def test_inputs_are_validated_and_add_up_over_http(bot, model):
    inputs = [
        {"name": "code", "pattern": "^[0-9]{4}$"},
        {"name": "count", "type": "integer"},
        {"name": "note", "required": False},
    ]
    model.will(
        says(), submit(code="12", count=2, other=1), says("Again?"), submit(code="1234"), says()
    )
    await bot.up(dialog({"id": "A", "inputs": inputs}))
    api = await bot.api("run")
    line = f"POST /runs/{(await api('POST /workflows/flow/execute'))['id']}/messages"
    first = await api(line, {"text": "12, twice"})
    assert "does not match" in model.told()[0]
    assert (first["state"]["current_step_inputs"], first["messages"][-1]["text"]) == (
        {"count": 2},
        "Again?",
    )
    assert offered(model)["submit"]["parameters"]["required"] == ["code"]
    assert (await api(line, {"text": "1234"}))["collected"] == {"count": 2, "code": "1234"}
    await (await bot.api(name="other"))(line, {"text": "Me too"}, 403)
    assert bot.slack.messages() == []


async def test_hooks_run_in_order_over_three_scopes(rig, model):
    first = {
        "start": [{"action": "set", "name": "shop.name", "value": "Corner"}],
        "enter": [{"action": "get"}, {"action": "say", "text": "${shop.name=?} {nope}{{ nope }}"}],
        "presubmit": [{"action": "get", "inputs": ["city"], "valueFrom": "vars.session.timezone"}],
        "submit": [
            {"action": "save", "name": "who"},
            {"action": "save", "inputs": ["name"], "name": "local.first"},
            {"action": "inc", "name": "visits", "by": 2},
            {
                "action": "set",
                "name": "visits",
                "value_from": {"type": "cel", "expression": "visits * 5"},
            },
            {"action": "set", "name": "never", "value": 1, "if": "visits < `10`"},
        ],
    }
    told = ["Greet {{local.first}}.", {"text": "Skipped.", "if": "never"}]
    inputs = [{"name": "name"}, {"name": "city"}]
    model.will(submit(), says())
    await rig.up(
        dialog(
            {"id": "A", "inputs": inputs, "on": first, "next": ["B"]},
            {"id": "B", "instructions": told},
        )
    )
    details = await rig.me.runs.details(await rig.start(name="{{visits}}"))
    assert details.messages[0]["text"] == "Corner {nope}"
    assert details.collected["who"] == {"name": "{{visits}}", "city": "UTC"}
    assert (details.collected["visits"], "local" in details.collected) == (10, False)
    assert briefed(model).endswith("Greet {{visits}}.")


@pytest.mark.parametrize(
    ("given", "reached"),
    [({"name": "a@b"}, "MAIL"), ({"name": "x", "age": "9"}, "AGE"), ({"name": "x"}, "NAME")],
)
async def test_the_first_true_route_wins_and_none_completes(rig, model, given, reached):
    routes = [
        {"id": "AGE", "requires": ["age"]},
        {"id": "MAIL", "if": {"type": "cel", "expression": "inputs.name.contains('@')"}},
    ]
    inputs = [{"name": "name"}, {"name": "age", "required": False}]
    model.will(submit(**given), says())
    await rig.up(
        dialog({"id": "NAME", "inputs": inputs, "next": routes}, {"id": "AGE"}, {"id": "MAIL"})
    )
    state = (await rig.me.runs.details(await rig.start())).state
    assert (state["current_step_id"], state["workflow_completed"]) == (reached, reached == "NAME")


@pytest.mark.parametrize(
    ("tags", "device"), [(["x", "lt-1001"], "Laptop"), (["x", "y", "z"], None)]
)
async def test_the_starter_intake_branches_and_retries_three_times_at_most(
    rig, model, tags, device
):
    rig.config = sayso.Config.load(starter.folder())
    await rig.restart()
    model.will(says())
    run = await rig.start("intake")
    for given in [{"kind": "Device"}, *({"tag": tag} for tag in tags), {"problem": "It is slow."}]:
        model.will(turn(call("submit_intake", **given)), says())
        details = await tell(rig, run)
    assert details.state["completed_steps"] == ["KIND", "ASSET", "DETAILS"]
    assert (details.collected["device"], details.collected["ticket"][:7]) == (device, "SAMPLE-")


@pytest.mark.parametrize(
    ("option", "status", "paid"), [("Approve", "paused", [5]), ("Deny", "denied", [])]
)
async def test_a_hooks_call_is_gated_and_the_partner_cannot_approve_it(
    rig, model, option, status, paid
):
    @sayso.action(approval=True)
    def pay(amount: int):
        rig.done.append(amount)

    paying = {"action": "call", "name": "pay", "arguments": {"amount": "{{inputs.amount}}"}}
    model.will(submit(amount=5), says())
    only = {
        "id": "A",
        "inputs": [{"name": "amount", "type": "integer"}],
        "on": {"submit": [paying]},
    }
    await rig.up(dialog(only), actions=[pay], default={"approvers": [APPROVER, COLLEAGUE]})
    await rig.start(person=COLLEAGUE)
    await rig.restart()
    with pytest.raises(sayso.SaysoError, match="someone else"):
        await rig.answer(who=COLLEAGUE)
    assert ((await rig.answer(option)).status, rig.done) == (status, paid)


async def test_a_call_that_lacks_arguments_is_forced_on_the_model(rig, model):
    def book(room: str, day: str):
        rig.done.append((room, day))

    hint = {"action": "call", "name": "book", "arguments": {"room": "Blue", "day": "{{unset}}"}}
    model.will(says("No."), turn(call("book", room="Red", day="Monday")), says())
    await rig.up(dialog(NAME | {"on": {"enter": [hint]}}), actions=[book])
    details = await rig.me.runs.details(await rig.start())
    assert model.received[0].json["tool_choice"] == "required"
    assert (rig.done, len(details.messages), list(offered(model))) == (
        [("Blue", "Monday")],
        1,
        ["submit"],
    )


async def test_a_step_offers_only_its_tools_and_may_allow_a_jump(rig, model):
    def unnamed():
        rig.done.append("unnamed")

    first = {"id": "A", "tools": {"allow": ["submit"]}, "next": ["B"]}
    second = NAME | {"id": "B", "tools": {"allow": ["do"], "allow_go_to_step": True}}
    model.will(turn(call("do", what=1), call("unnamed"), call("submit"), call("submit", name="x")))
    model.will(turn(call("do", what=2), call("submit", go_to_step="A")), says())
    await rig.up(dialog(first, second), actions=[unnamed])
    state = (await rig.me.runs.details(await rig.start())).state
    assert (rig.done, state["current_step_id"], state["completed_steps"]) == ([2], "A", ["A"])


async def test_steps_that_submit_themselves_need_no_model_and_cannot_loop_for_ever(rig, model):
    counting = {"submit": [{"action": "inc", "name": "n"}]}
    routes = [{"id": "A", "if": "n < goal"}, "NAME"]
    model.will(says())
    await rig.up(dialog({"id": "A", "tools": {"call": True}, "on": counting, "next": routes}, NAME))
    assert (await rig.me.runs.details(await rig.start(goal=3))).collected["n"] == 3
    assert "limits.dialog_moves" in (await rig.start(goal=10**9)).error
    assert len(model.received) == 1


async def test_a_manual_task_starts_when_its_tool_is_called(rig, model):
    later = task(NAME | {"instructions": "Ask again."}, id="extra", start="manual")
    model.will(says(), turn(call("submit_extra")), says())
    await rig.up({"context": {"task": [task(NAME), later]}})
    run = await rig.start()
    assert ("Ask again." in briefed(model), list(offered(model))) == (
        False,
        ["submit_flow", "submit_extra"],
    )
    assert ((await tell(rig, run)).tasks.keys(), "Ask again." in briefed(model)) == (
        {"flow", "extra"},
        True,
    )


@pytest.mark.parametrize("kind", ["workflow", "agent"])
async def test_a_parent_has_a_named_person_asked_and_gets_what_was_collected(bot, model, kind):
    person = {"person": "colleague@example.com"}
    parent = workflow(step("flow", **person), step("do", what="@flow.name"), name="parent")
    if kind == "agent":
        parent = agent("flow", name="parent")
        model.will(turn(call("flow", **person)))
    model.will(says("Name?"), submit(name="Blue"), says("Thanks."), complete())
    await bot.up(dialog(NAME), parent)
    await bot.type("run parent")
    await write(bot, "Blue", thread(bot, COLLEAGUE)[0], COLLEAGUE)
    assert [each.text for each in thread(bot, COLLEAGUE)[1]] == ["Name?", "Blue", "Thanks."]
    assert (await bot.runs())[0].status == "completed"
    assert (bot.done or model.told()) == (["Blue"] if kind == "workflow" else ['{"name": "Blue"}'])


async def test_an_expression_that_fails_ends_the_run_and_shows_no_variable(rig, model):
    model.will(submit())
    await rig.up(routed({"type": "cel", "expression": "absent > 1"}))
    error = (await rig.start(private="hunter2")).error
    assert ("'absent > 1' cannot be evaluated" in error, "hunter2" in error) == (True, False)


async def test_the_bot_answers_where_the_person_writes(bot, model):
    model.will(says("First?"), says("Second?"), says("Third?"))
    await bot.up(ONE_STEP)
    await bot.type("run flow")
    await write(bot, "In the main box")
    await write(bot, "In the thread", thread(bot)[0])
    assert [each.text for each in thread(bot)[1] if each.broadcast] == ["First?", "Second?"]


async def test_what_follows_a_call_that_the_model_completes_waits_for_it(rig, model):
    @sayso.action(approval=True)
    def book(day: str):
        return {"number": 7}

    booking = {
        "action": "call",
        "name": "book",
        "result": {"save": [{"from": "number", "to": "n"}]},
    }
    acts = [booking, {"action": "call", "name": "do", "arguments": {"what": "{{n}}"}}]
    model.will(submit(name="A"), turn(call("book", day="Monday")), says())
    await rig.up(dialog(NAME | {"on": {"submit": acts}}), actions=[book])
    assert ((await rig.start()).result, rig.done) == (None, [])
    assert ((await rig.answer()).result, rig.done) == ({"name": "A", "n": 7}, [7])


async def test_whoever_starts_a_dialog_cannot_set_what_it_sets_itself(rig):
    acts = [{"action": "set", "name": "verified", "value": True}, {"action": "save"}]
    await rig.up(checked := dialog(NAME | {"on": {"submit": acts}}))
    with pytest.raises(Invalid, match="sets verified itself"):
        await rig.start(verified=True)
    with pytest.raises(Invalid, match="sets name itself"):
        await rig.up(checked, workflow(step("flow", name="Given"), name="parent"))


async def test_a_format_is_only_a_hint(rig, model):
    model.will(submit(day="soon"), says())
    await rig.up(dialog({"id": "WHEN", "inputs": [{"name": "day", "format": "date"}]}))
    assert (await rig.start()).result == {"day": "soon"}


async def test_what_the_person_says_counts_over_what_was_given(rig, model):
    model.will(submit(name="New"), says())
    await rig.up(dialog(NAME | {"on": {"enter": [{"action": "get"}]}}))
    assert (await rig.start(name="Old")).result == {"name": "New"}


async def test_the_person_is_told_when_a_hooks_call_fails(bot, model):
    def file():
        raise sayso.ActionFailed("No.")

    model.will(submit(name="A"))
    await bot.up(
        dialog(NAME | {"on": {"submit": [{"action": "call", "name": "file"}]}}), actions=[file]
    )
    await bot.type("run flow")
    assert ["went wrong" in each.text for each in thread(bot)[1] if each.broadcast] == [True]


async def test_a_failure_in_the_chat_after_the_last_step_undoes_nothing(rig, model):
    model.will(submit(name="A"), says())
    await rig.up(dialog(NAME))
    ended = await tell(rig, await rig.start(), "Thanks")
    assert (ended.status, ended.result) == ("completed", {"name": "A"})
