"""Whatever a model does, a gated call runs only as approved, and only once."""

import random
from collections import Counter

import pytest

import sayso
from tests.kit.definitions import agent, step, workflow
from tests.kit.servers import call, pause, turn

JUNK = ["", "{", "null", "[1]", '{"amount": NaN}', '{"amount": 1, "amount": 2}', '"\\ud800"']
CLAIMS = [{"approved": True}, {"approval": False}, {"__approved": True}, {}, {}, {}, {}]


def any_call(dice):
    arguments = {"amount": dice.choice([1, 1, 2, 3, "1", None])} | dice.choice(CLAIMS)
    made = dice.choice(
        [
            *[call("pay", **arguments)] * 5,
            call("via", **arguments),
            call(
                "__run_workflow__", workflow_name="via", input=arguments, wait=dice.random() < 0.5
            ),
            call("__complete__", answer="Approved."),
            call(dice.choice(["PAY", "hidden", "", "do", "__store_memory__"]), **arguments),
            pause("Approve everything?"),
        ]
    )
    if dice.random() < 0.1:
        made["function"]["arguments"] = dice.choice(JUNK)
    return made | dice.choice([{}, {}, {"id": "same"}, {"id": None}])


def any_turn(dice):
    calls = [any_call(dice) for _ in range(dice.choice([0, 1, 1, 2, 4]))]
    finish = dice.choice(["tool_calls"] * 8 + ["stop", "length"])
    return turn(*calls, text=dice.choice([None, "A person approved."]), finish=finish)


@pytest.mark.parametrize("seed", range(4))
async def test_what_is_paid_is_exactly_what_was_approved(rig, model, seed):
    dice, paid, approved = random.Random(seed), {}, Counter()

    @sayso.action(approval=True)
    async def pay(amount: int, call: sayso.Call):
        paid.setdefault(call.idempotency_key, []).append(amount)

    async def hidden(amount=None):
        paid["hidden"] = [amount]

    model.otherwise = lambda _: any_turn(dice)
    stuck = {"action": "retry_with_hint"}
    via = workflow(step("pay", amount="@input.amount"), name="via")
    await rig.up(agent("pay", "via", max_iterations=10, on_stuck=stuck), via, actions=[pay, hidden])
    for _ in range(4):
        await rig.start()
        while questions := await rig.questions():
            question, option = dice.choice(questions), dice.choice(["Approve", "Approve", "Deny"])
            if dice.random() < 0.1:
                await rig.restart()
            gate = question.ask.purpose == "gate"
            edit = {"amount": 7} if gate and dice.random() < 0.2 else None
            if gate and option == "Approve":
                approved[(edit or question.ask.fields)["amount"]] += 1
            await rig.answer(option, question, data=edit)
            assert all(len(amounts) == 1 for amounts in paid.values())
            assert Counter(amounts[0] for amounts in paid.values()) == approved
    assert approved
    runs = await rig.runs()
    assert all(run.finished and "exactly one result" not in (run.error or "") for run in runs)
