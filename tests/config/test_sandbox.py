"""`sayso.testing.sandbox`, as a team uses it."""

import runpy

import pytest

import sayso
from sayso.testing import REAL, ScriptedModel, call, sandbox
from sayso_bot import starter
from tests.kit.definitions import step, workflow

ASKER, CLERK, HEAD = "requester@example.com", "finance@example.com", "Lead@Example.com"
PEOPLE = {ASKER: [], CLERK: ["@Finance"], HEAD: [], "U0OTHER": "#approvals"}
PAY = {"name": "pay", "kind": "http", "method": "POST", "url": "http://127.0.0.1:1/{{to}}"}
PAY |= {"headers": {"Authorization": "Bearer orgconfig:bank"}, "approval": "default"}


def config(*actions, flow=None):
    policy = {"approvers": ["@finance", "lead@example.com"], "quorum": 2, "expire_after": "1d"}
    return sayso.Config.of(
        {"policies": {"default": policy}},
        actions=[PAY, *actions],
        definitions=[flow or workflow(step("pay", to="a"))],
    )


def test_groups_and_addresses_decide_and_a_stub_keeps_its_gate():
    with sandbox(config(), people=PEOPLE, stubs={"pay": lambda to: {"paid": to}}) as box:
        run, late = box.start("flow", by=ASKER), box.start("flow", by=ASKER)
        with pytest.raises(sayso.SaysoError):
            box.answer(run, "Approve", by="U0OTHER")
        with pytest.raises(sayso.SaysoError, match="finance@example"):
            box.answer(run, "Approve", by="finanse@example.com")
        assert (box.answer(run, "Approve", by=CLERK).status, box.calls) == ("paused", [])
        assert box.answer(run, "Approve", by=HEAD).result == {"paid": "a"}
        box.advance("25h")
        with pytest.raises(sayso.SaysoError, match="asks nothing"):
            box.answer(late, "Approve", by=CLERK)
        assert box.calls == [("pay", {"to": "a"})]


def test_an_action_really_runs_only_when_the_test_says_so():
    done = []

    def wipe():
        done.append("wiped")

    agent = {"name": "flow", "objective": "Wipe.", "tools": ["wipe"]}
    with sandbox(config(wipe, flow=workflow(step("wipe"))), people=PEOPLE) as box:
        assert ("wipe has no stub" in box.start("flow", by=ASKER).error, done) == (True, [])
    model, stubs = ScriptedModel(call("wipe"), call("__complete__", answer="Ok.")), {"wipe": REAL}
    with sandbox(config(wipe, flow=agent), people=PEOPLE, stubs=stubs, model=model) as box:
        assert (box.start("flow", by=ASKER).status, done) == ("completed", ["wiped"])


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"people": PEOPLE, "stubs": {"pya": 1}}, "pay"),
        ({"people": {"finance": []}}, "neither an e-mail address"),
        ({"people": {ASKER: ["finance"]}}, "@handle"),
    ],
)
def test_slips_are_named(given, said):
    with pytest.raises(sayso.SaysoError, match=said), sandbox(config(), **given):
        pass


def test_the_starters_test_passes():
    found = runpy.run_path(starter.folder() / "test_config.py")
    (test,) = (x for name, x in found.items() if name.startswith("test_"))
    test()
