import asyncio

import pytest

import sayso
from sayso.base.errors import Invalid
from tests.kit.definitions import (
    APPROVER,
    GENERAL,
    REQUESTER,
    agent,
    approval,
    foreach,
    react,
    step,
    workflow,
)
from tests.kit.servers import call, complete, pause, turn

LARGE = {"greaterThan": ["@input.amount", 100]}
DENIED = {"equal": ["@__approved", False]}


def do(what, **more):
    return step("do", what=what, **more)


def fussy(what):
    if what == "bad":
        raise sayso.ActionFailed("Bad item.")
    return what


async def test_a_false_condition_runs_nothing(rig):
    await rig.up(workflow(do(1), condition=LARGE))
    assert ((await rig.start(amount=1)).status, rig.done) == ("condition_not_met", [])


async def test_a_false_filter_takes_on_false_and_goes_on(rig):
    medium = do("medium", when={"greaterThan": ["@input.amount", 10]})
    first = do("large", when=LARGE, extra={"onFalse": medium | {"onFalse": do("small")}})
    await rig.up(workflow(first, do("@__step")))
    for amount in (500, 50, 5):
        await rig.start(amount=amount)
    assert rig.done == ["large", 1, "medium", 1, "small", 1]


@pytest.mark.parametrize("input", [{}, {"amount": None}, {"amount": "1,500"}], ids=str)
async def test_a_filter_that_cannot_be_evaluated_never_skips_an_approval(rig, input):
    await rig.up(workflow(approval(when=LARGE), do("pay")))
    run = await rig.start(**input)
    assert (run.status, "@input.amount" in run.error, rig.done) == ("failed", True, [])


@pytest.mark.parametrize(
    ("on_deny", "status", "done"),
    [("end", "denied", ["sorry", "tidy"]), ("continue", "completed", ["pay", "sorry", "tidy"])],
)
async def test_after_a_denial_only_the_steps_that_test_it_run(rig, on_deny, status, done):
    steps = [approval(on_deny=on_deny), do("pay"), do("sorry", when=DENIED)]
    await rig.up(workflow(*steps, cleanup=[do("tidy")]))
    await rig.start()
    assert ((await rig.answer("Deny")).status, rig.done) == (status, done)


async def test_a_skipped_approval_resets_approved_and_input_cannot_forge_it(rig):
    report = do(["@__approved", "@__approvers", "@__requester.id"])
    await rig.up(workflow(approval(), report, approval(when=LARGE), report))
    await rig.start(amount=1, __approved=True, __requester={"id": "U0LEAD"})
    await rig.answer()
    assert [each[0] for each in rig.done] == [True, None]
    assert (rig.done[0][1][0]["id"], rig.done[1][1:]) == (APPROVER, [[], "U0REQUESTER"])


async def test_three_paused_items_after_a_matcher_take_their_answers_in_any_order(rig):
    sides = {"left": "@input.bills", "right": "@input.paid", "matchOn": ["id"]}
    each = [approval("Chase {{each.id}}?"), do("@each.id")]
    loop = foreach("@unmatchedLeft", *each, max_concurrency=3, collect_results=True)
    await rig.up(workflow(step("matcher", **sides), loop))
    await rig.start(bills=[{"id": id} for id in "abcd"], paid=[{"id": "b"}])
    await rig.restart()
    open = {each.ask.text: each for each in await rig.questions()}
    for id, option in (("d", "Approve"), ("a", "Deny"), ("c", "Approve")):
        run = await rig.answer(option, open.pop(f"Chase {id}?"))
    assert (run.status, rig.done, open) == ("completed", ["d", "c"], {})
    assert [each["status"] for each in run.result] == ["denied", "completed", "completed"]
    assert [each["context"]["__approved"] for each in run.result] == [False, True, True]


async def test_agents_in_a_foreach_pause_side_by_side(rig, model):
    model.otherwise = lambda got: complete() if got.json["messages"][2:] else turn(pause())
    await rig.up(workflow(foreach("@input.all", react(), max_concurrency=2)))
    await rig.start(all=[1, 2, 3])
    for waiting in (2, 2, 1):
        questions = await rig.questions()
        assert len(questions) == waiting
        run = await rig.answer(question=questions[-1])
    assert run.result == {"total": 3, "completed": 3}


@pytest.mark.parametrize(
    ("strategy", "status", "done"),
    [("stop_on_error", "failed", ["a"]), ("continue_on_error", "completed", ["a", "c"])],
)
async def test_a_failing_item(rig, strategy, status, done):
    loop = foreach(
        "@input.all", step("fussy", what="@item"), do("@each"), failure_strategy=strategy
    )
    await rig.up(workflow(loop), actions=[fussy])
    assert ((await rig.start(all=["a", "bad", "c"])).status, rig.done) == (status, done)


async def test_a_long_foreach_stores_in_step_with_its_items(rig):
    await rig.up(
        workflow(foreach("@input.all", do("@item"), max_concurrency=50, collect_results=True))
    )
    small, large = [await rig.start(all=list(range(count))) for count in (100, 1_000)]
    assert [each["result"] for each in large.result] == list(range(1_000))
    assert large.stored_bytes < 11 * small.stored_bytes


async def test_a_wait_outlasts_a_restart_and_a_cancellation_still_cleans_up(rig):
    await rig.up(workflow(step("wait", **{"for": "@input.time"}), do("on"), cleanup=[do("tidy")]))
    await rig.start(time="2h")
    second = await rig.start(time="3h")
    await rig.restart()
    await rig.later("119m")
    assert rig.done == []
    await rig.later("1m")
    assert (await rig.cancel(second)).status == "cancelled"
    assert rig.done == ["on", "tidy", "tidy"]
    with pytest.raises(Invalid, match="with a unit"):
        await rig.start(time=5)


async def test_wait_until_needs_a_zone(rig):
    await rig.up(workflow(step("wait", until="@input.at"), do("on")))
    with pytest.raises(Invalid, match="with a zone"):
        await rig.start(at="2027-01-15T10:00")
    await rig.start(at="2027-01-15T10:00+01:00")
    await rig.later("59m")
    assert rig.done == []
    await rig.later("1m")
    assert rig.done == ["on"]


async def test_clean_up_waits_for_a_call_under_way_and_every_step_of_it_runs(rig):
    began, release = asyncio.Event(), asyncio.Event()

    async def grant():
        began.set()
        await release.wait()
        rig.done.append("granted")

    cleanup = [step("fussy", what="bad"), do("revoked")]
    await rig.up(workflow(step("grant"), do("never"), cleanup=cleanup), actions=[grant, fussy])
    caller = sayso.Caller(who=APPROVER, route="test")
    run = await rig.engine.start("flow", {}, caller)
    await began.wait()
    await rig.engine.cancel(run.id, caller)
    release.set()
    assert ((await rig.refreshed(run)).status, rig.done) == ("failed", ["granted", "revoked"])


async def test_a_form_reminds_and_its_expiry_fails_the_run(rig):
    form = step("PbotForm", expected_keys=["a"], ttl_seconds=600, reminder_intervals=[60])
    await rig.up(workflow(form))
    run = await rig.start()
    await rig.later("1m")
    assert len(await rig.audit("reminded")) == 1
    await rig.later("9m")
    run = await rig.refreshed(run)
    assert (run.status, "form expired" in run.error) == ("failed", True)


async def test_a_post_goes_to_the_thread_or_to_a_channel_and_stays_text(bot):
    posts = [
        step("slack_post", text="{{input.a}}"),
        step("slack_post", message="Hi", channel="General"),
    ]
    await bot.up(workflow(*posts))
    await bot.start(a="<!channel> *x*")
    said = next(each for each in bot.slack.messages() if each.thread_ts)
    assert (said.content, said.pings) == ("<!channel> *x*", set())
    assert [each.content for each in bot.slack.messages(GENERAL)] == ["Hi"]


@pytest.mark.parametrize(
    ("limit", "steps"),
    [
        ("foreach_items", [foreach("@input.all", do(1))]),
        ("matcher_rows", [step("matcher", left="@input.all", right=[], matchOn=[])]),
        ("child_depth", [step("flow")]),
        ("run_effects", [foreach("@input.all", do(1))]),
        ("run_bytes", [do(1), do(1)]),
        ("run_open_questions", [foreach("@input.all", approval(), max_concurrency=3)]),
    ],
)
async def test_a_limit_fails_the_run_by_name(rig, limit, steps):
    await rig.up(workflow(*steps), limits={limit: 2})
    assert f"limits.{limit}" in (await rig.start(all=[{}, {}, {}])).error


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        (foreach("@input.all", do(1), max_concurrency=51), "limits.foreach_concurrency"),
        (react(max_iterations=1_001), "limits.agent_turns"),
        (step("PbotForm", expected_keys=["__approved"]), "reserved"),
        (step("PbotForm", expected_keys=["a"], schema={"properties": {"input": {}}}), "reserved"),
        (step("matcher", left=[], right=[], matchOn=[], outputMatched="input"), "reserved"),
        (step("matcher", left=[], right=[], matchon=[]), "Did you mean 'matchOn'"),
        (step("custom-table", table="t", operation="delete"), "'delete' is not one of"),
        (step("wait", **{"for": 30}), "with a unit"),
        (do("@matched"), "Nothing before this point sets @matched"),
    ],
)
async def test_a_mistake_in_a_step_is_caught_before_any_run(rig, written, cause):
    with pytest.raises(Invalid, match=cause):
        await rig.up(workflow(written))


async def test_a_person_may_start_only_so_many_runs_a_minute(rig):
    await rig.up(workflow(do(1)), limits={"starts_per_person": 1})
    await rig.start()
    with pytest.raises(sayso.SaysoError, match=r"limits\.starts_per_person"):
        await rig.start()
    await rig.later("1m")
    await rig.start()


UNASKABLE = approval("Delete {{input.absent}}?")


@pytest.mark.parametrize("asking", [approval(), UNASKABLE, step("child")])
async def test_no_failure_in_finally_gets_a_step_past_an_approval(rig, asking):
    cleanup = [step("fussy", what="bad"), do("tidy"), asking, do("delete")]
    child = workflow(UNASKABLE, name="child")
    await rig.up(workflow(do("work"), cleanup=cleanup), child, actions=[fussy])
    run = await rig.start()
    run = run if run.finished else await rig.answer("Deny")
    assert (run.status, rig.done) == ("failed", ["work", "tidy"])
    assert ("Bad item." in run.error, "(Ask for approval)" in run.error) == (True, True)


async def test_a_childs_checkpoint_holds_no_copy_of_its_decisions(rig, model):
    each = do("x" * 1_000, extra={"approval": True})
    model.will(turn(call("child")), complete())
    await rig.up(agent("child"), workflow(each, each, each, name="child"))
    await rig.start()
    for _ in range(2):
        await rig.answer()
    child = await rig.engine.run((await rig.question()).run_id)
    assert len(str(child.checkpoint)) < 1_000
    assert len((await rig.answer()).result["decisions"]) == 3


async def test_the_trace_tells_of_a_skipped_approval(rig):
    await rig.up(workflow(approval(when=LARGE)))
    told = await rig.me.runs.trace(await rig.start(amount=1))
    assert "Step 1: approval skipped" in [line.label for line in told]


async def test_a_form_checks_formats(rig):
    fields = {"mail": {"type": "string", "format": "email"}, "day": {"format": "date"}}
    await rig.up(workflow(step("PbotForm", expected_keys=[*fields], schema={"properties": fields})))
    await rig.start()
    with pytest.raises(Invalid, match=r"not an e-mail address.\n.*not a date like"):
        await rig.answer(None, data={"mail": "nope", "day": "tomorrow"})


@pytest.mark.parametrize(("error", "safe"), [(sayso.NotDone, False), (sayso.ActionFailed, True)])
async def test_a_clean_up_outlasts_a_short_outage(rig, error, safe):
    @sayso.action(idempotent=safe)
    def revoke():
        rig.done.append("tried")
        if len(rig.done) < 8:
            raise error("The server is down.")

    await rig.up(workflow(approval(), cleanup=[step("revoke")]), actions=[revoke])
    await rig.start()
    run = await rig.answer()
    assert (await rig.me.runs.details(run)).retrying == "revoke: The server is down."
    for _ in range(7):
        await rig.later("5m")
    assert (await rig.refreshed(run)).status == "completed"


@pytest.mark.parametrize("who", [REQUESTER, "key:ci"])
async def test_a_failure_is_heard_of_even_with_no_operator_and_no_thread(bot, who):
    await bot.up(workflow(step("fussy", what="bad")), actions=[fussy], operators=[])
    await bot.start(who=who)
    (told,) = bot.slack.messages()
    assert ("flow failed" in told.text, "Bad item" in told.text) == (True, who == REQUESTER)


@pytest.mark.parametrize(("own", "done"), [({}, [1, "next"]), ({"approval": True}, [1])])
async def test_a_denied_clean_up_stops_the_others_only_if_its_step_asked(rig, own, done):
    gated = sayso.action(name="gated", approval=True)(lambda: None)
    await rig.up(workflow(do(1), cleanup=[step("gated", extra=own), do("next")]), actions=[gated])
    await rig.start()
    assert ((await rig.answer("Deny")).status, rig.done) == ("failed", done)


async def test_a_reference_that_has_lost_its_at_sign_is_refused(rig):
    with pytest.raises(Invalid, match=r'Did you mean "@input\.system"'):
        await rig.up(workflow(do({"on": ["input.system"]}), inputs={"properties": {"system": {}}}))
