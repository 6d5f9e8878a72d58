"""Back-tests, figures and suggested tiers, from what the real engine audited."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import sayso
from sayso.base.errors import Refused
from sayso.interface import Key, NewHostCall, Period
from sayso.store import audit_scan
from tests.kit.definitions import (
    APPROVER,
    FINANCE,
    agent,
    approval,
    react,
    settings,
    step,
    workflow,
)
from tests.kit.servers import call, turn

EVER, POLICIES = Period(), {"finance": {"approvers": [FINANCE]}}


def over(amount, otherwise="none", policy="default"):
    when = {"greaterThan": ["@input.amount", amount]}
    return [{"when": when, "policy": policy}, {"policy": otherwise}]


def refund(gate):
    @sayso.action(approval=gate)
    async def refund(amount: float, token: str = "none"):
        return amount

    return refund


def refunding(**extra):
    return step("refund", amount="@input.amount", extra=extra)


FLOW = workflow(refunding())


async def backtest(rig, *definitions, actions=(), period=EVER):
    draft = sayso.Config.of(settings(policies=POLICIES), actions=actions, definitions=definitions)
    return await rig.me.insights.backtest(period, draft)


async def decide(rig, amount, option="Approve", edit=None, wait=None):
    await rig.start(amount=amount)
    if wait:
        await rig.later(wait)
    if edit:
        await rig.answer(None, data={"amount": edit})
    await rig.answer(option)


async def test_a_backtest_counts_cards_and_names_what_would_pass(rig, monkeypatch):
    monkeypatch.setattr(audit_scan, "_PAGE", 2)
    await rig.up(FLOW, actions=[refund(over(20))])
    await rig.start(amount=10)
    await decide(rig, 30, wait="1m")
    await decide(rig, 70, "Deny", wait="2m")
    await decide(rig, 90, edit=500, wait="1h")
    await rig.later("1d")
    assert await rig.engine.maintenance.prune(0) == 4

    for gate, saved, added, missed in [
        (over(20), 0, 0, []),
        (over(60), 1, 0, []),
        (True, 0, 1, []),
        (over(100), 3, 0, [("denied", 70), ("edited", 90)]),
        (False, 3, 0, [("denied", 70), ("edited", 90)]),
    ]:
        result = await backtest(rig, FLOW, actions=[refund(gate)])
        assert (result.total.saved, result.total.added, result.safe) == (saved, added, not missed)
        assert [(x.verdict, x.arguments["amount"]) for x in result.missed] == missed
    assert (await backtest(rig)).total.removed == 4
    assert (await backtest(rig, period=Period(since="1h"))).total.calls == 0

    summary = await rig.me.insights.summary(EVER)
    (gate,), (policy,) = summary.gates, summary.policies
    assert (gate.asked, gate.approved, gate.edited, gate.denied, gate.passed) == (3, 1, 1, 1, 1)
    assert (policy.median_seconds, policy.slowest_seconds, summary.suggestions) == (120, 3600, [])
    (day,) = await rig.me.insights.figures(EVER, ["day", "definition"])
    assert (day.of, day.asked) == ({"day": "2027-01-15", "definition": "flow"}, 3)


async def test_what_cannot_be_judged_is_never_safe(rig):
    await rig.up(FLOW, actions=[refund(True)])
    await decide(rig, 70, "Deny")
    for when in ({"equal": ["@input.token", "none"]}, {"matches": ["@input.amount", "7"]}):
        gate = [{"when": when, "policy": "none"}, {"policy": "default"}]
        result = await backtest(rig, FLOW, actions=[refund(gate)])
        assert (result.safe, len(result.doubtful), result.total.saved) == (False, 1, 0)


async def test_two_policies_are_one_call_and_a_steps_own_approval_counts(rig):
    flow = workflow(refunding(approval="finance"))
    await rig.up(flow, actions=[refund(True)], policies=POLICIES)
    await decide(rig, 70)
    await rig.answer("Deny", who=FINANCE)
    for definition, gate, saved in [(flow, True, 0), (flow, False, 1), (FLOW, False, 2)]:
        result = await backtest(rig, definition, actions=[refund(gate)])
        total = result.total
        assert (total.calls, total.saved, total.added, result.safe) == (1, saved, 0, saved < 2)
    both = workflow(refunding(approval="finance"), refunding())
    assert len((await backtest(rig, both, actions=[refund(False)])).doubtful) == 1


async def test_a_tools_own_approval_counts(rig):
    flow = workflow(react({"name": "refund", "approval": True}))
    rig.model.will(turn(call("refund", amount=5)), turn(text="No.", finish="stop"))
    await rig.up(flow, actions=[refund(False)])
    await rig.start()
    await rig.answer("Deny")
    assert (await backtest(rig, flow, actions=[refund(False)])).total.cards == 1
    assert (await backtest(rig, flow, actions=[refund(False)])).safe
    assert (await backtest(rig, workflow(react("refund")), actions=[refund(False)])).missed


async def test_an_approval_step_that_was_denied_must_stay(rig):
    post = step("refund", amount=1)
    flow, actions = workflow(approval(), post), [refund(False)]
    await rig.up(flow, actions=actions)
    await decide(rig, 1, "Deny")
    assert (await backtest(rig, flow, actions=actions)).safe
    (missed,) = (await backtest(rig, workflow(post), actions=actions)).missed
    assert (missed.name, missed.text) == ("flow (approval step)", "Go ahead?")
    filtered = workflow(approval(when={"greaterThan": ["@input.amount", 5]}), post)
    assert (await backtest(rig, filtered, actions=actions)).doubtful


async def test_host_calls_are_judged_by_the_drafts_rules(rig):
    def host(**tools):
        return [{"name": "code", "kind": "host", "tools": tools}]

    await rig.up(actions=host(Read={"approval": "none"}, Web={"hidden": True}))
    assert list(rig.me.actions.host_rules()) == ["code__Read", "code__Web", "code__*"]
    await rig.me.host_calls.start(NewHostCall(source="code", tool="a.b", arguments={"x": 1}))
    await rig.answer("Deny")
    assert (await backtest(rig, actions=host())).safe
    assert (await backtest(rig, actions=host(**{"a.b": {"approval": "none"}}))).missed
    assert (await backtest(rig, actions=host(**{"a*": {"hidden": True}}))).total.removed == 1


async def test_a_tier_is_suggested_only_from_many_calls_on_several_days(rig):
    gate = over(1000, "default", "finance")
    await rig.up(FLOW, actions=[refund(gate)], policies=POLICIES)
    await decide(rig, 75, "Deny")
    await decide(rig, 80)
    for amount in range(11, 60):
        await decide(rig, amount, wait="1d" if amount % 10 == 0 else None)
    assert not (await rig.me.insights.summary(EVER)).suggestions
    await decide(rig, 60)
    (suggestion,) = (await rig.me.insights.summary(EVER)).suggestions
    assert suggestion.text.startswith("All 50 calls")
    assert "amount from 11 to 60," in suggestion.text
    assert [tier["policy"] for tier in suggestion.approval] == ["finance", "none", "default"]
    result = await backtest(rig, FLOW, actions=[refund(suggestion.approval)])
    assert (result.safe, result.total.saved, suggestion.backtest.saved) == (True, 50, 50)


async def test_a_narrowed_key_learns_nothing(rig):
    await rig.up(FLOW, actions=[refund(True)])
    token = await rig.me.keys.create(Key(name="ci", scopes=["read"], workflows=["flow"]))
    with pytest.raises(Refused):
        await (await rig.engine.authenticate(token)).insights.summary(EVER)


async def test_the_commands_read_what_the_first_release_audited(terminal, tmp_path):
    stored = Path(__file__).parents[1] / "stored" / "0.1.0.sql"
    with closing(sqlite3.connect(tmp_path / "old.db")) as database:
        database.executescript(stored.read_text())
    terminal.configure(
        settings(model="any"), [{"name": "code", "kind": "host"}], [agent("do", name="agent")]
    )
    terminal.write("config/actions/do.py", "import sayso\n@sayso.action\ndef do(what=None): ...\n")
    terminal.env["SAYSO_DATABASE_URL"] = "old.db"

    tested = await terminal.run("backtest", "--since", "2020-01-01")
    assert (tested.code, tested.err) == (1, "")
    heading, first, second, *_ = tested.out.splitlines()
    assert heading.startswith("Denied or edited, and would now pass unasked")
    assert 'denied  do  {"what":"denied"}' in first
    assert 'edited  do  {"what":"unedited"}' in second
    shown = await terminal.run("insights", "--since", "2020-01-01", "--json")
    (gate,) = (x for x in json.loads(shown.out)["gates"] if x["of"] == {"gate": "do"})
    assert gate["denied"] == 1
    assert "code__*" in (await terminal.run("tools")).out


async def test_levels_and_comments_make_one_card(rig):
    people = {"Manager": APPROVER, "Finance": FINANCE}
    levels = [{"name": name, "approvers": [who]} for name, who in people.items()]
    await rig.up(FLOW, actions=[refund("spend")], policies={"spend": {"levels": levels}})
    await rig.start(amount=70)
    approver = rig.engine.session(sayso.Caller(who=APPROVER, route="test"))
    await approver.questions.comment((await rig.question()).id, "Why?")
    await rig.answer()
    await rig.later("1h")
    await rig.answer("Deny", who=FINANCE)
    (gate,) = (await rig.me.insights.summary(EVER)).gates
    assert (gate.asked, gate.approved, gate.denied, gate.median_seconds) == (1, 0, 1, 3600)
    assert len((await backtest(rig, FLOW, actions=[refund(False)])).missed) == 1


async def test_a_grants_use_is_no_card_and_no_approval(rig):
    await rig.up(FLOW, actions=[refund(True)], default={"grants": {"for": "8h", "uses": 20}})
    await rig.start(amount=70)
    await rig.answer(allow={})
    assert (await rig.start(amount=70)).status == "completed"
    summary = await rig.me.insights.summary(EVER)
    for row in (*summary.gates, *summary.policies):
        assert (row.asked, row.approved, row.granted, row.passed) == (1, 1, 1, 0)
    total = (await backtest(rig, FLOW, actions=[refund(True)])).total
    assert (total.calls, total.saved, total.added) == (1, 0, 0)
