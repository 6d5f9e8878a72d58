"""A transition is computed without waiting for anything, and about once."""

import pytest

from sayso.execution.fate import AskPeople, End, Retry, Rules, after_attempt
from sayso.kinds.workflow.definition import Workflow
from sayso.records.effects import CallAction, Outcome
from sayso.records.runs import Effect, Returned
from tests.kit.definitions import COLLEAGUE, approval, step, workflow

CHAT = {
    "type": "context",
    "context": {"task": {"id": "chat", "steps": [{"id": "A", "goal": "Hi"}]}},
}
RISKY = Rules(2, harmless=False, repeatable=False)


async def test_after_a_restart_one_miss_loads_all_that_a_step_names(rig, monkeypatch):
    steps = [step("do", f"k{n}", what=n) for n in range(40)]
    await rig.up(workflow(*steps, approval(), step("do", what=[f"@k{n}" for n in range(40)])))
    await rig.start()
    await rig.restart()
    computed, advance = [], Workflow.advance
    monkeypatch.setattr(Workflow, "advance", lambda *given: computed.append(1) or advance(*given))
    assert (await rig.answer()).result == list(range(40))
    assert len(computed) == 3


async def test_without_slack_a_dialog_for_an_address_fails_with_the_cause(rig):
    await rig.up(CHAT, workflow(step("chat", person="colleague@example.com")))
    run = await rig.start()
    assert (run.status, "Without Slack" in run.error) == ("failed", True)


async def test_finding_a_dialogs_partner_is_retried(bot, model):
    model.otherwise = {"choices": [{"message": {"content": "Hello."}, "finish_reason": "stop"}]}
    await bot.up(CHAT, workflow(step("chat", person="colleague@example.com")))
    bot.slack.fail("users.lookupByEmail", "internal_error")
    await bot.start()
    assert await bot.runs(kind="dialog") == []
    await bot.later("1s")
    assert [each.partner for each in await bot.runs(kind="dialog")] == [COLLEAGUE]


@pytest.mark.parametrize(
    ("before", "returned", "rules", "fate", "in_doubt"),
    [
        ({}, {}, RISKY, End("failed"), False),
        ({}, {}, Rules(2, must_work=True), Retry(1), False),
        ({}, {"went_through": True}, Rules(2, must_work=True), End("failed"), False),
        ({"failures": 1}, {"trouble": "not_done"}, RISKY, Retry(2), False),
        ({}, {"trouble": "not_done", "retry_after": 30}, RISKY, Retry(30), False),
        ({"failures": 2}, {"trouble": "not_done"}, RISKY, End("failed"), False),
        ({}, {"trouble": "not_done", "most_retries": 0}, RISKY, End("failed"), False),
        ({}, {"trouble": "unknown"}, RISKY, AskPeople(), True),
        ({}, {"trouble": "interrupted"}, Rules(0), Retry(0), False),
        ({}, {"trouble": "unknown"}, Rules(2, harmless=False), Retry(1), True),
        ({"failures": 2}, {"trouble": "unknown"}, Rules(2, harmless=False), AskPeople(), True),
        ({"withdrawn": True}, {"trouble": "unknown"}, RISKY, End("cancelled"), True),
    ],
)
def test_the_fate_of_a_failed_attempt(before, returned, rules, fate, in_doubt):
    effect = Effect("e", "r", request=CallAction(action="pay", arguments={}), **before)
    failed = Returned(effect_id="e", attempt=1, outcome=Outcome(status="failed"), **returned)
    found, after = after_attempt(effect, failed, rules)
    assert (found, after.in_doubt) == (fate, in_doubt)
