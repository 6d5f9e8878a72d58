import pytest

import sayso
from tests.kit.definitions import agent, approval, step, workflow
from tests.kit.servers import call, complete, pause, status, turn


async def read(page: int):
    return f"Page {page}: " + "words " * 700


@sayso.action(approval="default")
async def pay(amount: int):
    return "receipt " * 500


@pytest.fixture
def refused(model):
    """Gives the model a small context, and lists the requests that did not fit."""
    refused, usual = [], model.refusal

    def refusal(received):
        if len(received.body) < 16_000:
            return usual(received)
        refused.append(received)
        return status(400, {"error": {"code": 400, "type": "exceed_context_size_error"}})

    model.refusal = refusal
    return refused


def reading(pages):
    return [turn(call("read", page=page)) for page in pages]


async def test_a_long_history_keeps_what_people_decided_and_is_refused_once(rig, model, refused):
    advice = "Careful. " * 40 + "Never on Sundays."
    model.will(turn(call("pay", amount=1)), turn(call("pay", amount=2)), turn(pause()))
    model.will(turn(call("inner")), *reading(range(6)), turn(pause("More?")))
    model.will(*reading(range(6, 12)), complete())
    inner = workflow(
        step("read", page=0), approval("Ship it?"), step("pay", amount=5), name="inner"
    )
    await rig.up(agent("read", "pay", "inner"), inner, actions=[read, pay])
    await rig.start()
    await rig.answer("Deny", text="Not that one.")
    await rig.answer(data={"amount": 77})
    await rig.answer(None, text=advice)
    await rig.answer()
    await rig.answer(data={"amount": 88})
    await rig.restart()
    run = await rig.answer()
    assert (run.status, len(refused)) == ("completed", 1)
    last = model.received[-1].json["messages"]
    denial, edited, answer, child, oldest, *_, newest = (
        each["content"] for each in last if each["role"] == "tool"
    )
    assert ("denied" in denial, "Not that one." in denial, advice in answer) == (True, True, True)
    assert ("Shortened" in edited, '"amount":77' in edited.replace(" ", "")) == (True, True)
    assert ("Ship it?" in child, '"amount":88' in child.replace(" ", "")) == (True, True)
    assert ("Shortened" in oldest, newest) == (True, await read(11))


async def test_one_result_that_is_too_long_is_shortened_too(rig, model, refused):
    model.will(turn(*(call("read", page=page) for page in range(5))), complete())
    await rig.up(agent("read"), actions=[read])
    assert (await rig.start()).status == "completed"
    assert [each[:6] for each in model.told()] == [f"Page {page}" for page in range(5)]


async def test_what_cannot_be_shortened_fails_at_once_with_the_fix(rig, refused):
    await rig.up(agent(objective="Work. " * 3_000))
    assert ("larger context" in (await rig.start()).error, len(refused)) == (True, 1)
