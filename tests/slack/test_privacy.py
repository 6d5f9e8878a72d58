"""What was said in private stays out of channels."""

import pytest

import sayso
from sayso.base.errors import OutcomeUnknown
from tests.kit.definitions import (
    COLLEAGUE,
    FINANCE,
    GENERAL,
    PRIVATE,
    REQUESTER,
    approval,
    step,
    workflow,
)
from tests.kit.servers import call, turn

STEPS = [{"id": "WHY", "goal": "Learn why", "inputs": [{"name": "why"}]}]
CHAT = {"context": {"task": {"id": "chat", "tool": {"name": "submit"}, "steps": STEPS}}}


@pytest.mark.parametrize(
    ("command", "partner"), [(f"run chat person=<@{FINANCE}>", FINANCE), ("run flow", REQUESTER)]
)
async def test_a_channel_cannot_read_a_conversation(bot, model, command, partner):
    await bot.up(CHAT, workflow(step("chat"), approval()), default={"approvers": ["channel"]})
    model.will(turn(text="Why?"), turn(call("submit", why="personal")), turn(text="Thanks."))
    await bot.type(command, channel=GENERAL)
    await bot.slack.say(partner, bot.slack.dm(partner), "My divorce.")
    await bot.settle()
    await bot.later("25h")
    (root,), (dialog,) = await bot.runs(), await bot.runs(kind="dialog")
    for typed in (f"trace {root.id}", f"trace {dialog.id}", f"status {dialog.id}"):
        assert "divorce" not in (await bot.type(typed, COLLEAGUE, GENERAL)).content
    assert "divorce" in (await bot.type(f"trace {dialog.id}", REQUESTER, GENERAL)).content
    assert (await bot.type(f"status {dialog.id}", REQUESTER, GENERAL)).only_for == REQUESTER
    assert not any("personal" in each.content for each in bot.slack.messages(GENERAL))


@pytest.mark.parametrize("gated", [False, True])
@pytest.mark.parametrize("fault", [sayso.ActionFailed, ValueError, OutcomeUnknown])
async def test_a_channel_cannot_read_why_a_conversation_failed(bot, model, fault, gated):
    @sayso.action(**{"approval": True} if gated else {})
    async def look_up(why: str):
        raise fault(f"No record of {why}. Confidential.")

    looking = {"action": "call", "name": "look_up", "arguments": {"why": "{{inputs.why}}"}}
    steps = [STEPS[0] | {"on": {"submit": [looking]}}]
    chat = {"context": {"task": CHAT["context"]["task"] | {"steps": steps}}}
    await bot.up(chat, workflow(step("chat")), actions=[look_up])
    model.will(turn(text="Why?"), turn(call("submit", why="divorce")))
    await bot.type("run flow", channel=GENERAL)
    await bot.slack.say(REQUESTER, bot.slack.dm(REQUESTER), "My divorce.")
    await bot.settle()
    for option in ["Approve"] * gated + ["Fail"] * (fault is OutcomeUnknown):
        await bot.answer(option)
    (root,), (dialog,) = await bot.runs(), await bot.runs(kind="dialog")
    assert ("divorce" in dialog.error, dialog.id in root.error) == (True, True)
    trace = await bot.type(f"trace {root.id}", COLLEAGUE, GENERAL)
    read = " ".join(each.content for each in [trace, *bot.slack.messages(GENERAL)])
    assert ("Confidential" in read, "divorce" in read) == (False, gated)


@pytest.mark.parametrize("private", [{"direct": True}, {"channel": PRIVATE}])
async def test_status_does_not_repeat_a_private_question(bot, private):
    await bot.up(workflow(approval("A raise?")), default=private)
    await bot.type("run flow", channel=GENERAL)
    (run,) = await bot.runs()
    for typed in ("status", f"status {run.id}"):
        assert "asked in private" in (await bot.type(typed, COLLEAGUE, GENERAL)).content

    quiet = await bot.cancel(await bot.start(salary="raised"))
    api = await bot.api("run")
    asked = await api("POST /questions", {"question": "A raise?"})
    await api(f"DELETE /questions/{asked['id']}")
    for typed in ("status", f"status {quiet.id}", f"trace {asked['run_id']}"):
        assert "raise" not in (await bot.type(typed, COLLEAGUE)).content
