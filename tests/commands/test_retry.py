"""A retry does what a failed run left undone, and nothing else."""

import asyncio

import pytest

import sayso
from sayso.base.errors import ActionFailed, OutcomeUnknown, SaysoError
from tests.kit.definitions import (
    APPROVER,
    FINANCE,
    LEAD,
    REQUESTER,
    agent,
    approval,
    foreach,
    react,
    step,
    workflow,
)
from tests.kit.servers import call, complete, status, turn


class Bank:
    """Its action `pay` fails for whatever is `broken`."""

    def __init__(self, rig):
        self.rig, self.broken, self.tried, self.error = rig, {"b"}, [], ActionFailed

    async def up(self, *definitions, gate=None, **options):
        @sayso.action(**(gate or {}))
        async def pay(what=None):
            self.tried.append(what)
            if what in self.broken:
                raise self.error("The bank is closed.")
            return f"paid {what}"

        await self.rig.up(*definitions, actions=[pay], **options)

    async def retry(self, run, who=REQUESTER, broken=()):
        self.broken = set(broken)
        me = self.rig.engine.session(sayso.Caller(who=who, route="test"))
        return await self.rig.refreshed(await me.runs.retry(run.id))

    async def refuses(self, run, why, who=REQUESTER):
        with pytest.raises(SaysoError, match=why):
            await self.retry(run, who, self.broken)


@pytest.fixture
def bank(rig):
    return Bank(rig)


def flow(paid="b", first="first", **more):
    steps = [step("do", "one", what=first), approval(), step("pay", what=paid)]
    return workflow(*steps, step("do", what="{{one}} {{__approved}} {{pay}}"), **more)


async def approved_and_failed(rig):
    await rig.start()
    run = await rig.answer()
    assert run.status == "failed"
    return run


async def test_it_goes_on_from_the_failed_step_and_two_at_once_make_one_run(rig, bank):
    await bank.up(flow())
    failed = await approved_and_failed(rig)
    await rig.restart()
    second = await bank.retry(failed, broken="b")
    assert second.status == "failed"
    runs = await asyncio.gather(*(bank.retry(second, who) for who in [REQUESTER, LEAD] * 3))
    assert ({each.id for each in runs}, runs[0].status) == ({runs[0].id}, "completed")
    assert (rig.done, bank.tried) == (["first", "first true paid b"], ["b"] * 3)
    assert (len(await rig.runs()), len(await rig.questions(None))) == (3, 1)
    details = await rig.me.runs.details(second)
    assert (details.retry_of, details.retried_as) == (failed.id, runs[0].id)
    assert "Step 1: do (kept)" in [each.label for each in await rig.me.runs.trace(runs[0])]
    await bank.refuses(runs[0], "ended as completed")


@pytest.mark.parametrize("why", ["24 hours", "definition has changed", "policy no longer"])
async def test_an_approval_that_no_longer_holds_is_asked_for_first(rig, bank, why):
    await bank.up(flow())
    failed = await approved_and_failed(rig)
    if why == "24 hours":
        await rig.later("24h")
    elif why == "definition has changed":
        await bank.up(flow("c"))
    else:
        await bank.up(flow(), default={"approvers": [FINANCE]})
    await bank.retry(failed, LEAD, broken="bc")
    question = await rig.question()
    assert (question.ask.text, why in question.ask.summary) == ("Go ahead?", True)
    assert (question.requesters, bank.tried) == ([REQUESTER], ["b"])
    await rig.restart()
    second = await rig.answer(who=FINANCE)
    assert (await bank.retry(second)).status == "completed"  # The new approval holds.
    assert rig.done == ["first", f"first true paid {bank.tried[-1]}"]
    assert bank.tried[-1] == ("c" if "definition" in why else "b")


async def test_a_retry_that_is_denied_or_cancelled_runs_nothing(rig, bank):
    await bank.up(flow())
    one, other = await approved_and_failed(rig), await approved_and_failed(rig)
    await rig.later("2d")
    await bank.retry(one)
    assert (await rig.answer("Deny")).status == "denied"
    waiting = await bank.retry(other)
    await bank.refuses(waiting, "has not ended")
    assert (await rig.me.runs.details(waiting)).phase == "waiting"
    assert (await rig.cancel(waiting)).status == "cancelled"
    assert (bank.tried, await rig.questions()) == (["b", "b"], [])


async def test_an_approval_by_levels_holds_only_while_every_level_would_pass(rig, bank):
    def levels(first):
        both = [{"name": "One", "approvers": [first]}, {"name": "Two", "approvers": [FINANCE]}]
        return {"policies": {"steps": {"levels": both}}}

    await bank.up(flow(policy="steps"), **levels(APPROVER))
    await rig.start()
    await rig.answer()
    second = await bank.retry(await rig.answer(who=FINANCE), broken="b")
    assert second.status == "failed"
    await bank.up(flow(policy="steps"), **levels(LEAD))
    await bank.retry(second)
    assert (await rig.question()).level == "One"


async def test_a_gated_call_keeps_its_approval_only_for_the_same_arguments_and_a_day(rig, bank):
    gate = {"approval": True, "max_calls": 1}
    same, changing = step("pay", what="b"), step("pay", what="@__run_id")
    await bank.up(workflow(same), workflow(changing, name="changing"), gate=gate)
    second = await bank.retry(await approved_and_failed(rig), broken="b")
    third = await bank.retry(second, broken="b")
    assert (third.status, bank.tried) == ("failed", ["b"] * 3)
    assert len({each.question_id for each in await rig.audit("performed")}) == 1
    await rig.later("24h")
    await bank.retry(third)
    assert (len(bank.tried), (await rig.answer()).status) == (3, "completed")

    bank.broken = {(await rig.start("changing")).id}
    again = await bank.retry(await rig.answer())
    assert (await rig.question()).ask.fields == {"what": again.id}


async def test_max_calls_counts_what_the_failed_run_did(rig, bank):
    await bank.up(workflow(*(step("pay", what=x) for x in "abc")), gate={"max_calls": 2})
    run = await bank.retry(await rig.start())
    assert ("max_calls" in run.error, bank.tried) == (True, ["a", "b", "b"])


@pytest.mark.parametrize("strategy", ["stop_on_error", "continue_on_error"])
async def test_only_the_unfinished_items_of_a_foreach_run(rig, bank, strategy):
    inner = [approval("Pay {{each}}?"), step("do", what="@each"), step("pay", what="@each")]
    each = foreach("@input.all", *inner, failure_strategy=strategy, collect_results=True)
    await bank.up(workflow(each))
    run = await rig.start(all=["a", "denied", "b", "c"])
    for _ in range(2):
        while waiting := await rig.questions():
            run = await rig.answer("Deny" if "denied" in waiting[0].ask.text else "Approve")
        if "b" in bank.broken:
            await rig.later("2d")
            run = await bank.retry(run)
    assert [each["result"] for each in run.result if each["status"] == "completed"] == [
        f"paid {x}" for x in "abc"
    ]
    assert (rig.done, sorted(bank.tried)) == (list("abc"), list("abbc"))
    asked = sorted(each.ask.text for each in await rig.questions(None))
    assert asked == ["Pay a?", "Pay b?", "Pay b?", "Pay c?", "Pay denied?"]


async def test_an_approval_given_in_view_of_failed_items_is_asked_anew(rig, bank):
    each = foreach("@input.all", step("pay", what="@each"), failure_strategy="continue_on_error")
    await bank.up(workflow(each, approval(), step("do", what="report")))
    await rig.start(all=["a", "b"])
    await bank.retry(await rig.answer())
    assert (await rig.answer()).status == "completed"
    assert (rig.done, bank.tried) == (["report"], list("abb"))


async def test_it_goes_through_children_to_an_agent_whose_model_failed(rig, bank, model):
    child = workflow(step("do", what="child"), react("do"), step("pay", what="b"), name="child")
    await bank.up(workflow(step("do", what="parent"), step("child"), step("do", what="end")), child)
    model.will(turn(call("do", what="agent")), status(400))
    failed = await rig.start()
    (child_id,) = await rig.me.runs.child_ids(failed)
    await bank.refuses(await rig.me.runs.get(child_id), f"is part of {failed.id}")
    model.will(complete())
    second = await bank.retry(failed, broken="b")
    assert model.received[-1].json["messages"] == model.received[-2].json["messages"]
    assert (await bank.retry(second)).status == "completed"
    assert (rig.done, len(model.received)) == (["parent", "child", "agent", "end"], 3)


async def test_an_agent_keeps_its_denials_and_is_asked_again_for_old_approvals(rig, bank, model):
    await bank.up(agent("pay"), gate={"approval": True})
    pause = call("__pause_for_human__", question="May I?")
    model.will(turn(call("pay", what="a")), turn(pause), status(400))
    await rig.start()
    await rig.answer("Deny")
    failed = await rig.answer()
    await rig.later("2d")
    await bank.retry(failed)
    assert ((await rig.question()).ask.text, len(model.received)) == ("The agent asked: May I?", 3)
    model.will(turn(call("pay", what="a")), complete())
    run = await rig.answer()
    assert (run.status, run.result["approved"], bank.tried) == ("completed", False, [])
    assert "already denied" in model.told()[0]


@pytest.mark.parametrize(("answer", "sent"), [("Retry", 2), ("Treat as done", 1)])
async def test_a_call_in_doubt_is_never_repeated_without_that_question(rig, remote, answer, sent):
    pay = {"name": "pay", "kind": "http", "method": "POST", "url": remote.url, "approval": True}
    child = workflow(step("pay"), step("do", what="@pay"), name="child")
    await rig.up(workflow(step("child")), child, actions=[pay], allow_hosts=[remote.host])
    remote.will(status(502))
    await rig.start()
    await rig.answer()
    for _ in range(2):
        await Bank(rig).retry(await rig.answer("Fail"))
        assert ((await rig.question()).ask.purpose, len(remote.received)) == ("unknown_outcome", 1)
    assert ((await rig.answer(answer)).status, len(remote.received)) == ("completed", sent)
    assert len({each.headers["Idempotency-Key"] for each in remote.received}) == 1


async def test_a_function_that_broke_off_may_have_paid_so_its_retry_asks_first(rig, bank):
    await bank.up(workflow(step("pay", what="b")), gate={"approval": True})
    bank.error = KeyError
    failed = await approved_and_failed(rig)
    await bank.retry(failed)
    assert ((await rig.question()).ask.text, bank.tried) == ("Did pay go through?", ["b"])
    assert ((await rig.answer("Retry")).status, bank.tried) == ("completed", ["b", "b"])


async def test_a_mended_step_does_not_shed_its_doubt(rig, bank):
    await bank.up(workflow(step("pay", what="b")))
    bank.error = OutcomeUnknown
    await rig.start()
    failed = await rig.answer("Fail")
    await bank.up(workflow(step("pay", what="c"), step("pay", what="b")))
    await bank.refuses(failed, "step 1 has been changed or moved")


async def test_what_cannot_be_retried_is_refused_with_the_reason(rig, bank, model):
    fails = step("pay", what="b")
    others = [
        workflow(fails, name="undone", cleanup=[step("do", what="undo")]),
        workflow(step("undone"), name="above"),
        workflow(fails, name="told", cleanup=[step("slack_post", text="Over.")]),
        {"name": "script", "script": 'from actions import pay\npay(what: "b")'},
        agent("do", name="slow", max_iterations=1),
    ]
    await bank.up(flow(), *others)
    model.will(turn(call("do")))
    for name, why in {
        "undone": r"finally step 1 \(do\) has run, and may have undone",
        "above": "in its child run-.*may have undone",
        "script": "it is a script",
        "slow": "does not show that a call to its model failed",
    }.items():
        await bank.refuses(await rig.start(name), why)
    failed, told = await approved_and_failed(rig), await rig.start("told")
    await bank.up(flow(first="other"))
    await bank.refuses(failed, "step 1 has been changed or moved")
    await bank.refuses(told, "told is no longer defined")
    await bank.up(flow(started_by=[FINANCE]), *others)
    await bank.refuses(failed, "You may not start flow")
    assert (await bank.retry(told)).status == "completed"


async def test_a_retry_counts_against_the_start_limit_of_whoever_asks(rig):
    @sayso.action
    async def pay():
        raise sayso.ActionFailed("No funds.")

    await rig.up(workflow(step("pay")), actions=[pay], limits={"starts_per_person": 2})
    mine, first = rig.engine.session(rig.requester).runs, await rig.start()
    second = await rig.refreshed(await mine.retry(first.id))
    assert (await mine.retry(first.id)).id == second.id
    with pytest.raises(sayso.SaysoError, match="starts_per_person"):
        await mine.retry(second.id)
    assert (await rig.me.runs.retry(second.id)).started_by == first.started_by


@pytest.mark.parametrize("after", ["1h", "25h"])
async def test_an_approvers_edit_holds_through_every_retry(rig, bank, after):
    only_a = [{"when": {"equal": ["@what", "a"]}, "policy": "default"}, {"policy": "none"}]
    await bank.up(workflow(step("pay", what="a")), gate={"approval": only_a})
    await rig.start()
    failed = await bank.retry(await rig.answer(data={"what": "b"}), broken="b")
    await rig.later(after)
    run = await bank.retry(failed)
    if after == "25h":
        ask = (await rig.question()).ask
        assert ask.fields == {"what": "b"} and ask.text.startswith("Retry of a call")
        run = await rig.answer()
    assert (run.result, bank.tried) == ("paid b", ["b"] * 3)


async def test_an_edit_is_not_put_onto_a_call_that_the_mended_step_makes_differently(rig, bank):
    await bank.up(workflow(step("pay", what="a")), gate={"approval": "default"})
    await rig.start()
    failed = await rig.answer(data={"what": "b"})
    await bank.up(workflow(step("pay", what="c")), gate={"approval": "default"})
    await bank.retry(failed)
    assert (await rig.question()).ask.fields == {"what": "c"}
