"""A run is found by the word that lists show for it, in the terminal, the API and Slack."""

from typing import get_args, get_type_hints

import pytest

import sayso
from sayso.queries.phases import Phase
from sayso_bot.slack.views.run_messages import headline
from tests.kit.definitions import agent, approval, foreach, step, workflow
from tests.kit.dialogs import NAME, dialog, says, submit
from tests.kit.searching import found
from tests.kit.servers import call, complete, turn


@sayso.action(approval=True)
async def pay():
    return "Paid"


@sayso.action
async def fail():
    raise sayso.ActionFailed("No funds.")


@sayso.action(idempotent=True)
async def stall():
    raise sayso.NotDone("Down.")


def words_of(type):
    return [type] if isinstance(type, str) else [x for y in get_args(type) for x in words_of(y)]


async def test_each_word_is_a_filter_and_is_what_slack_says(rig):
    await rig.up()
    for word in words_of(get_type_hints(Phase)["name"]):
        assert await found(rig.me, status=word) == []
        if word != "paused":  # It is only stored.
            assert word.split("_")[0] in headline(Phase(word))[1]


@pytest.mark.both_databases
async def test_each_run_is_found_by_its_word(rig, model):
    flows = {
        "fine": [step("do")],
        "asks": [approval()],
        "sleeps": [step("wait", **{"for": "99d"})],
        "fails": [step("fail")],
        "stalls": [step("stall")],
        "parent": [step("stalls")],
        "items": [foreach("@input.items", step("fail"), failure_strategy="continue_on_error")],
    }
    definitions = [workflow(*steps, name=name) for name, steps in flows.items()]
    definitions += [agent("pay", name="payer"), dialog(NAME, name="chat")]
    default = {"expire_after": "2h"}
    await rig.up(*definitions, actions=[pay, fail, stall], default=default)

    await rig.start("asks")
    model.will(turn(call("pay")), complete())
    await rig.start("payer")
    await rig.later("3h")
    for option in ("Approve", "Deny"):
        model.will(turn(call("pay")), complete())
        await rig.start("payer")
        await rig.answer(option)
    await rig.start("asks")
    await rig.answer("Deny")
    model.will(complete(reached=False), says(), submit(name="A"), says())
    for name in ("payer", "chat", "chat", *flows):
        await rig.start(name, **({"items": [1]} if name == "items" else {}))

    shown = {}
    for run in await rig.runs():
        shown.setdefault((await rig.me.runs.view(run)).phase.split()[0], set()).add(run.id)
    counts = {word: len(ids) for word, ids in shown.items()}
    once = ["running", "waiting", "talking", "done", "failed", "denied", "expired"]
    assert counts == dict.fromkeys(once, 1) | {"completed": 2, "retrying": 2, "ended": 4}
    for word, ids in shown.items():
        listed = set(await found(rig.me, status=word))
        # These two are also stored statuses, which cover the words that say more.
        assert ids < listed if word in ("running", "completed") else ids == listed, word
