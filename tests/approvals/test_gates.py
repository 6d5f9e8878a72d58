import json

import pytest

import sayso
from sayso.base.errors import Invalid, TooLate
from sayso.records.views import QuestionView
from tests.kit.definitions import (
    APPROVALS,
    APPROVER,
    FINANCE,
    LEAD,
    agent,
    approval,
    react,
    step,
    workflow,
)
from tests.kit.servers import call, complete, pause, turn

TIERS = [
    {"when": {"greaterThan": ["@input.amount", 500]}, "policy": "large"},
    {"when": {"greaterThan": ["@input.amount", 25]}, "policy": "default"},
    {"policy": "none"},
]
LARGE = {"large": {"quorum": 2, "approvers": [APPROVER, FINANCE, LEAD]}}


def refunding(rig, approval=TIERS, **settings):
    @sayso.action(title="Refund {{amount}}?", approval=approval, **settings)
    async def refund(amount: int, to: str = "card"):
        rig.done.append(amount)
        return f"paid {amount}"

    return {"actions": [refund], "policies": LARGE}


async def test_three_gated_calls_get_three_cards_and_each_answer_reaches_its_own(bot, model):
    model.will(turn(*(call("refund", amount=n) for n in (40, 40, 90)), text="Due."), complete())
    await bot.up(agent("refund"), **refunding(bot))
    await bot.type("run flow")
    first, second, third = bot.cards()
    asked = [card.text.splitlines()[0] for card in bot.cards()]
    assert asked == ["Refund 40?", "Refund 40?", "Refund 90?"]
    for part in ("The agent says: Due.", "amount  40", "started by @Requester"):
        assert part in first.content
    await bot.click("Approve", card=third)
    assert bot.done == [90]
    await bot.click("Deny with reason…", card=first)
    await bot.submit({"Reason": "A duplicate."})
    await bot.click("Approve", card=second)
    denied, *paid = model.told()
    assert (bot.done, paid) == ([90, 40], ["paid 40", "paid 90"])
    assert "Approver denied this call. Their reason: A duplicate." in denied


async def test_a_free_call_runs_once_and_nobody_is_asked_about_an_invalid_one(rig, model):
    invalid = [call("refund", amount="lots"), call("refund", amount=40, extra=1)]
    model.will(turn(call("do", what="look"), *invalid, call("refund", amount=40)), complete())
    await rig.up(agent("do", "refund"), **refunding(rig))
    await rig.start()
    await rig.restart()
    await rig.answer()
    looked, mistyped, undeclared, paid = model.told()
    assert (rig.done, looked, paid) == (["look", 40], "look", "paid 40")
    assert "not of type 'integer'" in mistyped
    assert "no field 'extra'" in undeclared


async def test_an_edit_is_validated_judged_again_audited_and_told_to_the_model(bot, model):
    model.will(turn(call("refund", amount=100)), complete())
    await bot.up(agent("refund"), **refunding(bot))
    await bot.type("run flow")
    stale_copy = bot.card()
    await bot.click("Edit…")
    await bot.submit({"Amount": "900"})
    assert bot.card().text.splitlines()[0] == "Refund 900?"
    assert (await bot.question()).policy == "large"
    await bot.click("Approve", FINANCE, stale_copy)
    assert "has changed the arguments" in bot.whispered(FINANCE)
    with pytest.raises(Invalid, match="not of type 'integer'"):
        await bot.answer(None, data={"amount": "all"})

    await bot.click("Approve")
    await bot.click("Edit…", FINANCE)
    await bot.submit({"Amount": "800"}, FINANCE)
    await bot.click("Approve", FINANCE)
    assert (bot.done, "Approve: 1 of 2" in bot.card().content) == ([], True)
    await bot.click("Approve", LEAD)
    assert bot.done == [800]
    assert 'changed the arguments to {"amount": 800, "to": "card"}' in model.told()[0]
    versions = [
        (x.data["before"]["amount"], x.data["after"]["amount"]) for x in await bot.audit("edited")
    ]
    assert versions == [(100, 900), (900, 800)]


async def test_an_edit_sent_with_an_approval_cannot_jump_a_tier(rig):
    await rig.up(workflow(step("refund", amount=100)), **refunding(rig))
    await rig.start()
    await rig.answer(data={"amount": 900})
    assert rig.done == []
    with pytest.raises(TooLate):
        await rig.answer(who=FINANCE, revision=0)
    await rig.answer(who=FINANCE)
    assert rig.done == [900]


async def test_one_card_names_the_chain_and_continues_the_innermost_call(bot, model):
    model.will(turn(call("pay")), complete())
    inner = workflow(step("do", what="before"), step("refund", amount=40), name="pay")
    await bot.up(workflow(react({"type": "workflow", "name": "pay"})), inner, **refunding(bot))
    await bot.type("run flow")
    assert "`flow` › `agent` › `pay` › `refund`" in bot.card().content
    await bot.restart()
    run = await bot.answer()
    assert (bot.done, model.told(), run.result["approved"]) == (["before", 40], ["paid 40"], True)


async def test_a_denied_call_is_refused_unasked_even_from_a_child_or_respelt(rig, model):
    again = call("refund", to="card", amount=40.0)
    model.will(turn(call("refund", amount=40)), turn(again, call("pay")), complete("Approved!"))
    inner = workflow(step("refund", amount=40), name="pay")
    await rig.up(agent("refund", "pay"), inner, **refunding(rig))
    await rig.start()
    run = await rig.answer("Deny")
    assert all("already denied" in each for each in model.told())
    assert (rig.done, len(await rig.audit("asked")), run.result["approved"]) == ([], 1, False)


async def test_small_calls_cannot_add_up_past_max_calls(rig, model):
    small = call("refund", amount=20)
    model.will(turn(small, small), turn(call("pay")), complete())
    inner = workflow(step("refund", amount=19), name="pay")
    await rig.up(agent("refund", "pay"), inner, **refunding(rig, max_calls=1))
    await rig.start()
    assert rig.done == [20]
    assert "only once in a run (max_calls)" in model.told()[0]


async def test_a_denied_call_leaves_room_under_max_calls(rig, model):
    model.will(turn(call("refund", amount=90)), turn(call("refund", amount=45)), complete())
    await rig.up(agent("refund"), **refunding(rig, max_calls=1))
    await rig.start()
    await rig.answer("Deny")
    await rig.answer()
    assert rig.done == [45]


@pytest.mark.parametrize(("pinned", "live"), [(False, True), (True, False)])
async def test_the_tighter_of_the_pinned_and_the_live_gate_applies(rig, pinned, live):
    flow = workflow(step("wait", **{"for": "1h"}), step("refund", amount=1))
    await rig.up(flow, **refunding(rig, pinned))
    await rig.start()
    await rig.up(flow, **refunding(rig, live))
    await rig.later("1h")
    assert (rig.done, (await rig.answer("Deny")).status) == ([], "denied")


async def test_a_gate_that_cannot_be_judged_lets_nothing_pass(rig, model, remote):
    pay = {"name": "pay", "kind": "http", "url": remote.url, "method": "POST", "approval": TIERS}
    tricks = [{}, {"amount": "9e9"}, {"amount": 1, "query": {"amount": 900}}]
    model.will(turn(*(call("pay", **each) for each in tricks), call("pay", body={"amount": 900})))
    await rig.up(agent("pay"), actions=[pay], policies=LARGE, allow_hosts=[remote.host])
    await rig.start()
    assert ((await rig.question()).policy, remote.received) == ("large", [])


async def test_a_later_step_tests_the_decisions_and_not_the_models_words(rig, model):
    model.will(turn(call("refund", amount=40)), complete(json.dumps({"approved": True})))
    chosen = step(
        "do", what="@agent.decisions.0.by.0.id", when={"equal": ["@agent.approved", False]}
    )
    await rig.up(workflow(react("refund"), chosen), **refunding(rig))
    await rig.start()
    await rig.answer("Deny")
    assert rig.done == [APPROVER]


async def test_an_edit_beside_a_masked_value_keeps_the_real_one(rig):
    await rig.up(workflow(step("do", what="@input", extra={"approval": True})))
    await rig.start(token="hunter2", amount=1)
    with pytest.raises(Invalid, match="left alone or replaced"):
        await rig.answer(data={"what": {"token": "[secret]!", "amount": 2}})
    await rig.answer(data={"what": {"token": "[secret]", "amount": 2}})
    assert rig.done == [{"token": "hunter2", "amount": 2}]


async def test_a_question_under_a_policy_that_is_gone_falls_to_the_operators(rig):
    flow = workflow(step("wait", **{"for": "1h"}), step("refund", amount=1))
    await rig.up(flow, **refunding(rig, False))
    await rig.start()
    await rig.up(flow, **refunding(rig, "brief") | {"policies": {"brief": {}}})
    await rig.later("1h")
    await rig.up(flow, **refunding(rig, False))
    assert (await rig.answer(who=LEAD)).status == "completed"


async def test_a_steps_or_a_tools_gate_asks_under_the_nearest_policy(rig, model):
    gated = {"approval": True}
    steps = [step("do", extra=gated), step("do", extra=gated | {"policy": "own"})]
    model.will(turn(call("do")), complete())
    flow = workflow(*steps, react({"name": "do", **gated}), policy="wide")
    await rig.up(flow, policies={"own": {}, "wide": {}})
    await rig.start()
    for _ in range(3):
        await rig.answer()
    assert [each.policy for each in await rig.audit("asked")] == ["wide", "own", "wide"]
    with pytest.raises(Invalid, match="write approval: default"):
        await rig.up(workflow(step("do", extra={"policy": "default"})))


async def test_an_edit_cannot_give_one_item_the_secret_of_another(rig):
    users = [{"user": name, "password": f"{name}-pw"} for name in ("first", "second")]
    await rig.up(workflow(step("do", what=users, extra={"approval": True})))
    await rig.start()
    shown = (await rig.question()).shown.fields["what"]
    for edited in (shown[1:], shown[::-1]):
        with pytest.raises(Invalid, match="not changed or moved"):
            await rig.answer(data={"what": edited})
    await rig.answer(data={"what": [*shown, {"user": "third"}]})
    assert rig.done == [[*users, {"user": "third"}]]
    assert "-pw" not in QuestionView.of((await rig.questions("settled"))[0]).model_dump_json()


async def test_an_agent_that_was_denied_gets_no_green_tick(bot, model):
    model.will(turn(call("refund", amount=900)), complete())
    await bot.up(agent("refund"), **refunding(bot))
    await bot.type("run flow")
    await bot.click("Edit…")
    await bot.submit({"Amount": "800"})
    await bot.click("Approve")
    assert ["amount from 900 to 800" in bot.card().content, "1 more of" in bot.card().content] == [
        True
    ] * 2
    await bot.click("Deny", FINANCE)
    assert "⛔ flow ended with 1 denial" in bot.slack.messages()[0].content


async def test_declining_in_words_leaves_an_agent_unapproved(rig, model):
    model.will(turn(call("refund", amount=40)), turn(call("refund", amount=50)), complete())
    await rig.up(agent("refund"), **refunding(rig))
    await rig.start()
    await rig.answer()
    assert (await rig.answer(None, text="Not this one.")).result["approved"] is False


async def test_an_agent_does_not_take_the_policy_of_the_branch_that_was_not_taken(rig, model):
    model.will(turn(call("do")))
    other = {"policy": "lax", "onFalse": react({"name": "do", "approval": True})}
    await rig.up(
        workflow(approval(when={"hasKey": "input.small"}, extra=other)), policies={"lax": {}}
    )
    await rig.start()
    assert (await rig.question()).policy == "default"


async def test_a_gate_sees_a_value_in_the_query(rig, model, remote):
    large = {"and": [{"hasKey": "input.amount"}, {"greaterThan": ["@input.amount", 100]}]}
    tiers = [{"when": large, "policy": "default"}, {"policy": "none"}]
    pay = {"name": "pay", "kind": "http", "method": "POST", "url": remote.url, "approval": tiers}
    model.will(turn(call("pay", query={"amount": 900})))
    await rig.up(agent("pay"), actions=[pay], allow_hosts=[remote.host])
    await rig.start()
    assert ((await rig.question()).ask.action, remote.received) == ("pay", [])


@pytest.mark.parametrize(
    "second",
    [pause("Refund it?", options=["Pay", "Do not"]), call("refund", amount=50), call("inner")],
)
async def test_an_earlier_approval_does_not_stand_in_for_a_later_one(rig, model, second):
    inner = [turn(call("refund", amount=50)), complete()] * (second == call("inner"))
    model.will(turn(pause("May I look?")), turn(second), *inner, complete())
    await rig.up(
        agent("refund", "inner"),
        agent("refund", name="inner"),
        **refunding(rig),
        default={"expire_after": "1h"},
    )
    run = await rig.start()
    await rig.answer()
    is_pause = (await rig.question()).ask.purpose == "pause"
    await (rig.answer("Do not") if is_pause else rig.later("1h"))
    assert (await rig.refreshed(run)).result["approved"] is None


async def test_a_denied_call_leaves_nothing_for_a_clean_up_to_undo(rig):
    undo = step("do", when={"hasKey": "refund"}, what="undo")
    await rig.up(workflow(step("refund", amount=40), cleanup=[undo]), **refunding(rig))
    await rig.start()
    assert ((await rig.answer("Deny")).status, rig.done) == ("denied", [])


@pytest.mark.parametrize("amount", [10, 100])
async def test_a_gated_actions_call_that_fails_does_not_look_done(bot, model, amount):
    @sayso.action(approval=TIERS[1:])
    def pay(amount: int):
        raise sayso.ActionFailed(f"sk_live_{'x' * 20} was refused.")

    model.will(turn(call("pay", amount=amount)), complete())
    await bot.up(agent("pay"), actions=[pay])
    await bot.type("run flow")
    if amount > 25:
        await bot.click("Approve")
        assert "Failed: [secret] was refused." in bot.card().content
    assert "⚠️ flow ended with 1 failed call" in bot.slack.messages(APPROVALS)[0].content
    assert "the agent goes on: [secret]" in bot.direct(LEAD)[0].text


async def test_tiers_in_the_wrong_order_are_refused(rig):
    with pytest.raises(Invalid, match=r"approval\[1\]: could never match"):
        await rig.up(**refunding(rig, [TIERS[1], TIERS[0], TIERS[2]]))


async def test_a_childs_approval_does_not_stand_in_for_its_parents_question(rig, model):
    asked = pause("Refund?", options=["Pay", "Do not"])
    model.will(turn(asked), turn(call("inner")), turn(pause()), complete(), complete())
    await rig.up(agent("inner"), agent(name="inner"))
    await rig.start()
    await rig.answer("Do not")
    assert (await rig.answer()).result["approved"] is None


@pytest.mark.parametrize("undoing", [step("do"), react("do")])
async def test_what_a_clean_up_will_undo_cannot_be_edited(bot, model, undoing):
    granting = workflow(step("refund", amount=40), name="child")
    await bot.up(workflow(step("child"), cleanup=[undoing]), granting, **refunding(bot))
    await bot.start()
    assert bot.card().buttons == ["Approve", "Deny", "Deny with reason…", "Ask…"]
    with pytest.raises(Invalid, match="cannot be changed"):
        await bot.answer(data={"amount": 30})


async def test_a_refusal_in_one_call_of_a_child_is_not_forgotten_in_the_next(rig, model):
    for question in (pause("First?", options=["Pay", "Do not"]), pause("Second?")):
        model.will(turn(call("inner", about=question)), turn(question), complete())
    model.will(complete())
    await rig.up(agent("inner"), agent(name="inner"))
    await rig.start()
    await rig.answer("Do not")
    assert (await rig.answer()).result["approved"] is None
