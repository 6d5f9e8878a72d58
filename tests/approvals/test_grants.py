import asyncio
import json
import random
from decimal import Decimal

import pytest
from ruamel.yaml import YAML

import sayso
from sayso.base.errors import Invalid, NotFound, OutcomeUnknown, Refused
from sayso.interface import NewQuestion
from tests.kit.definitions import (
    APPROVER,
    COLLEAGUE,
    FINANCE,
    LEAD,
    REQUESTER,
    agent,
    approval,
    settings,
    step,
    workflow,
)
from tests.kit.dialogs import dialog, says, submit
from tests.kit.pages import Page
from tests.kit.rigs import Rig
from tests.kit.servers import call, complete, turn

GRANTS = {"grants": {"for": "8h", "uses": 20}}
SCRIPTED = {
    "actions/pay.py": "import sayso\n\n@sayso.action(approval=True)\ndef pay(amount: int): ...\n",
    "workflows/flow.sns": """from actions import pay
agent payer:
    for each in [1, 2, 3, 4]:
        pay(amount: each)
start(payer)
""",
}
TIERS = [
    {"when": {"greaterThan": ["@input.amount", 500]}, "policy": "large"},
    {"policy": "default"},
]


async def paying(rig, *definitions, gate=TIERS, default=(), large=(), fails=None, **more):
    @sayso.action(approval=gate)
    async def pay(amount: float | str | bool, to: str = "a"):
        rig.done.append(amount)
        if fails and fails(amount):
            raise OutcomeUnknown("No reply.")

    policies = {"large": {"quorum": 2, **dict(large)}}
    options = {"default": GRANTS | dict(default), "policies": policies, **more}
    await rig.up(*definitions, actions=[pay], **options)


def session(rig, who):
    return rig.engine.session(sayso.Caller(who=who, route="test", operator=who == REQUESTER))


async def runs_unasked(rig, who=REQUESTER, **arguments):
    """A call that is asked about is cancelled, so that no question is left open."""
    me = rig.engine.session(sayso.Caller(who=who, route="test", operator=True))
    run = await rig.refreshed(await me.calls.start("pay", arguments))
    if run.status == "paused":
        await rig.cancel(run, who)
    return run.status == "completed"


async def ask(rig, amount=40):
    await session(rig, REQUESTER).calls.start("pay", {"amount": amount})


async def grant(rig, amount=40, **allow):
    await ask(rig, amount)
    await rig.answer(allow=allow)
    return (await rig.me.grants.live())[-1]


async def test_it_covers_the_same_call_of_the_same_requester_until_its_count_or_time_is_up(rig):
    await paying(rig)
    given = await grant(rig, uses=2)
    assert not await runs_unasked(rig, amount=41)
    assert not await runs_unasked(rig, amount=40, to="b")
    assert not await runs_unasked(rig, COLLEAGUE, amount=40)
    await rig.restart()
    assert [await runs_unasked(rig, amount=40) for _ in range(3)] == [True, True, False]
    used = await rig.audit("grant_used")
    assert [(x.data["grant"], x.data["use"]) for x in used] == [(given.id, 1), (given.id, 2)]
    assert {x.question_id for x in await rig.audit("performed")} == {given.question.id}
    await grant(rig)
    await rig.later("59m")
    assert await runs_unasked(rig, amount=40)
    await rig.later("1m")
    assert not await runs_unasked(rig, amount=40)
    assert [x.data["why"] for x in await rig.audit("grant_ended")] == ["Its time ran out."]


async def test_numbers_are_bounded_exactly_and_nothing_else_passes_for_one(rig):
    await paying(rig, gate="default")
    await grant(rig, each={"amount": 0.2}, total={"amount": 0.3}, any=["to"])
    for amount in (-1, "a lot", True, 0.21):
        assert not await runs_unasked(rig, amount=amount), amount
    ran = [await runs_unasked(rig, amount=each, to="b") for each in (0.1, 0.2, 0.01)]
    assert ran == [True, True, False]


async def test_terms_that_cannot_be_kept_are_refused_and_approve_nothing(rig):
    await paying(rig, workflow(approval()), large={"grants": None})
    await ask(rig)
    for allow, why in [
        ({"for": "9h"}, "at most 8h"),
        ({"uses": 21}, "at most 20"),
        ({"uses": 0}, "uses"),
        ({"any": ["amont"]}, "amount"),
        ({"each": {"to": 5}}, "not a number"),
        ({"total": {"amount": -5}}, "total.amount"),
        ({"total": {"amount": "NaN"}}, "total.amount"),
    ]:
        with pytest.raises(Invalid, match=why):
            await rig.answer(allow=allow)
    with pytest.raises(Invalid, match="Only an approval"):
        await rig.answer("Deny", allow={})
    await rig.later("25h")
    with pytest.raises(Refused, match="policy's own approvers"):
        await rig.answer(who=LEAD, allow={})
    await rig.answer("Deny")
    await ask(rig, 600)
    with pytest.raises(Invalid, match="allows no grants"):
        await rig.answer(allow={})
    await rig.answer("Deny")
    await rig.start()
    with pytest.raises(Invalid, match="names no action"):
        await rig.answer(None, approved=True, allow={})
    assert rig.done == []


async def test_a_stricter_tier_needs_its_own_quorum_and_gets_what_all_of_them_allow(rig):
    await paying(rig)
    await grant(rig, any=["amount"])
    assert (await runs_unasked(rig, amount=500), await runs_unasked(rig, amount=501)) == (1, 0)
    await ask(rig, 600)
    await rig.answer(allow={})
    await rig.answer(who=FINANCE)
    assert not await runs_unasked(rig, amount=600)
    await ask(rig, 600)
    await rig.answer(allow={"any": ["to"], "each": {"amount": 900}})
    assert len(await rig.me.grants.live()) == 1
    await rig.answer(who=FINANCE, allow={"each": {"amount": 700}})
    assert not await runs_unasked(rig, amount=701)
    assert not await runs_unasked(rig, amount=700, to="b")
    assert await runs_unasked(rig, amount=700)


async def test_it_reaches_only_the_levels_that_gave_it(rig):
    above = {"greaterThan": ["@input.amount", 100]}
    levels = [
        {"name": "Manager", "approvers": [APPROVER]},
        {"name": "Finance", "approvers": [FINANCE], "when": above},
    ]
    await paying(rig, gate="large", large={"quorum": 1, "levels": levels})
    await grant(rig, any=["amount"])
    assert (await runs_unasked(rig, amount=100), await runs_unasked(rig, amount=101)) == (1, 0)
    await ask(rig, 200)
    await rig.answer(allow={"any": ["amount"]})
    await rig.answer(who=FINANCE, allow={"any": ["amount"]})
    assert await runs_unasked(rig, amount=101)
    levels[1]["approvers"] = [LEAD]
    await paying(rig, gate="large", large={"quorum": 1, "levels": levels})
    assert (await runs_unasked(rig, amount=100), await runs_unasked(rig, amount=101)) == (1, 0)
    levels[1]["approvers"] = [{"lookup": "do", "with": {"what": LEAD}}]
    await paying(rig, gate="large", large={"quorum": 1, "levels": levels})
    assert not await runs_unasked(rig, amount=100)


async def test_a_changed_action_a_tighter_policy_or_a_lost_right_ends_it_for_good(rig):
    for changed, why in [
        ({"gate": "default"}, "pay or its gate was changed."),
        ({"default": {"quorum": 2}}, "The policy default was tightened."),
        ({"default": {"grants": None}}, "The policy default was tightened."),
        ({"default": {"grants": {"for": "5m", "uses": 20}}}, "The policy default was tightened."),
        ({"default": {"exclude": [APPROVER]}}, "may no longer approve it."),
    ]:
        await paying(rig)
        await grant(rig)
        await paying(rig, **changed)
        assert (await rig.audit("grant_ended"))[-1].data["why"].endswith(why)
        await paying(rig)
        assert not await runs_unasked(rig, amount=40)


async def test_an_edited_call_is_what_is_allowed_again(rig):
    await paying(rig)
    await ask(rig)
    await rig.answer(data={"amount": 30}, allow={})
    assert (await runs_unasked(rig, amount=40), await runs_unasked(rig, amount=30)) == (0, 1)


async def test_steps_and_agents_use_it_and_each_policy_of_a_call_needs_its_own(rig, model):
    twice = workflow(step("pay", amount=40, extra={"approval": "large"}), name="twice")
    await paying(rig, agent("pay"), workflow(step("pay", amount=40), name="plain"), twice)
    await grant(rig, uses=3)
    assert (await rig.start("plain")).status == "completed"
    await rig.cancel(await rig.start("twice"))
    model.will(turn(*[call("pay", amount=40)] * 3), complete())
    await rig.start()
    assert (len(rig.done), len(await rig.questions())) == (4, 1)


async def test_a_dialog_uses_it_only_with_the_same_partner(rig, model):
    pays = {"action": "call", "name": "pay", "arguments": {"amount": 5}}
    only = {"id": "A", "inputs": [{"name": "why"}], "on": {"submit": [pays]}}
    await paying(rig, dialog(only))
    model.will(submit(why="Lost."), says())
    await rig.start()
    await rig.answer(allow={})
    model.will(submit(why="Lost."), says())
    await rig.start()
    model.will(submit(why="Lost."))
    await rig.start(person=COLLEAGUE)
    assert (rig.done, len(await rig.questions())) == ([5, 5], 1)


async def test_a_script_uses_it_in_a_loop(rig, tmp_path):
    for name, text in {"sayso.yaml": json.dumps(settings(GRANTS)), **SCRIPTED}.items():
        (path := tmp_path / "config" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    rig.config = sayso.Config.load(tmp_path / "config")
    await rig.restart()
    await rig.start()
    await rig.answer(allow={"total": {"amount": 5}})
    assert (await rig.question()).ask.fields == {"amount": 4}


async def test_it_ends_when_the_code_of_its_function_changes(rig, tmp_path):
    (tmp_path / "config/actions").mkdir(parents=True)
    (tmp_path / "config/sayso.yaml").write_text(json.dumps(settings(GRANTS)))

    async def load(body):
        code = SCRIPTED["actions/pay.py"].replace("...", body)
        (tmp_path / "config/actions/pay.py").write_text(code)
        rig.config = sayso.Config.load(tmp_path / "config")
        await rig.restart()

    await load("return amount")
    await grant(rig)
    for body, holds in [("return amount", True), ("return amount * 2", False)]:
        await load(body)
        assert await runs_unasked(rig, amount=40) == holds


async def test_the_manuals_examples_give_the_grant_that_it_describes(rig):
    @sayso.action(approval=True)
    async def issue_refund(order_id: str, amount: int): ...

    page = Page("docs/how-to/allow-repeated-calls.md")
    written = YAML(typ="safe").load(page.code("yaml"))["policies"]
    default = written.pop("default") | {"approvers": [APPROVER]}
    await rig.up(actions=[issue_refund], default=default, policies=written)
    await session(rig, REQUESTER).calls.start("issue_refund", {"order_id": "A", "amount": 1})
    await rig.answer(None, **json.loads(page.code("json")))
    (given,) = await rig.audit("granted")
    assert given.data["allows"].endswith("with any order_id, and amount up to 500 in total.")


async def test_a_denial_in_the_run_outweighs_it(rig, model):
    model.will(turn(call("pay", amount=40)), turn(call("pay", amount=40)), complete())
    await paying(rig, agent("pay"))
    await rig.start()
    agents = await rig.question()
    await ask(rig)
    (other,) = [each for each in await rig.questions() if each.id != agents.id]
    await rig.answer(question=other, allow={})
    await rig.answer("Deny", agents)
    assert rig.done == [40]


async def test_people_are_asked_about_an_unknown_outcome_and_their_retry_is_no_use(rig):
    await paying(rig, fails=lambda _: len(rig.done) == 2)
    await grant(rig)
    await ask(rig)
    assert (await rig.question()).ask.purpose == "unknown_outcome"
    assert (await rig.answer("Retry")).status == "completed"
    assert (len(rig.done), (await rig.me.grants.live())[0].used) == (3, 1)


async def test_a_crowd_never_passes_a_bound_even_when_calls_queue(rig):
    await paying(rig, limits={"concurrent_calls": 3})
    await grant(rig, total={"amount": 75})
    await asyncio.gather(*(ask(rig, 10) for _ in range(20)))
    assert (len(await rig.questions()), rig.done) == (13, [40] + [10] * 7)


async def test_two_machines_never_pass_a_bound_between_them(rig, model):
    if rig.database.startswith("sqlite"):
        pytest.skip("Only PostgreSQL has several machines.")
    await paying(rig)
    await grant(rig, uses=9)
    other = Rig(rig.database, model)
    try:
        await paying(other)
        await asyncio.gather(*(ask(each) for each in (rig, other) * 12))
        await other.settle()
        assert (len(await rig.questions()), len(rig.done + other.done)) == (15, 10)
    finally:
        await other.down()


async def test_no_call_is_claimed_after_a_revocation_returns(rig):
    await paying(rig)
    given = await grant(rig)
    with pytest.raises(NotFound):
        await session(rig, COLLEAGUE).grants.revoke(given.id)
    assert await session(rig, COLLEAGUE).grants.live() == []
    calls = [asyncio.create_task(ask(rig)) for _ in range(15)]
    await calls[0]
    ended = await session(rig, FINANCE).grants.revoke(given.id)
    await asyncio.gather(*calls)
    assert (len(await rig.questions()), len(rig.done)) == (15 - ended.used, 1 + ended.used)


async def test_an_outside_question_is_covered_if_it_names_its_action(rig):
    await paying(rig)

    async def asked(**fields):
        schema = {"properties": {"to": {"type": "string"}, "n": {"type": "integer"}}}
        new = NewQuestion(question="Send it?", action="send", fields=fields, schema=schema)
        return await session(rig, REQUESTER).questions.ask(new)

    first = await asked(to="b", n=1)
    await rig.answer(question=first, data={"to": "a"}, allow={"any": ["n"], "uses": 1})
    assert (await asked(to="b", n=1)).status == "open"
    covered = await asked(to="a", n=2)
    assert (covered.decision.approved, covered.decision.data) == (True, {"to": "a", "n": 2})
    assert (covered.decision.by[0].id, covered.grant[:6]) == (APPROVER, "grant-")
    assert (await asked(to="a", n=2)).status == "open"


async def regate(rig, gate, without):
    await paying(rig, gate=gate, default={"exclude": without}, large={"quorum": 1})


def tier(gate, amount):
    return "large" if gate == TIERS and amount > 500 else "default"


def covers(book, wanted, now):
    who, policy, amount, to = wanted
    same = (book["who"], book["tier"]) == (who, policy) and book["to"] in (None, to)
    within = 0 <= amount <= book["left"] if "left" in book else amount == book["amount"]
    return same and within and book["uses"] > 0 and now < book["until"]


@pytest.mark.parametrize("seed", range(2))
async def test_nothing_runs_that_neither_a_person_nor_a_live_grant_covered(rig, seed):
    """The model here keeps its own books, from what the test did and from nothing in sayso."""
    dice, books, gate, without = random.Random(seed), {}, TIERS, []

    await regate(rig, gate, without)
    uses = 0
    for _ in range(70):
        move = dice.choices(["call", "wait", "revoke", "regate", "bar"], [30, 2, 1, 1, 1])[0]
        if move == "wait":
            await rig.later("25m")
        elif move == "revoke" and books:
            del books[(await rig.me.grants.revoke(dice.choice(list(books)))).id]
        elif move == "regate":
            gate, books = ("default" if gate == TIERS else TIERS), {}
            await regate(rig, gate, without)
        elif move == "bar":
            without = [] if without else [APPROVER]
            books = {id: x for id, x in books.items() if x["giver"] not in without}
            await regate(rig, gate, without)
        if move != "call":
            continue
        who, to = dice.choice([REQUESTER] * 4 + [COLLEAGUE]), dice.choice("aab")
        amount, before = dice.choice([-50, 40, 40, 300, 600]), len(rig.done)
        me = rig.engine.session(sayso.Caller(who=who, route="test", operator=True))
        run = await rig.refreshed(await me.calls.start("pay", {"amount": amount, "to": to}))
        wanted = who, tier(gate, amount), amount, to
        covering = [id for id, book in books.items() if covers(book, wanted, rig.clock.now())]
        assert rig.done[before:] == [amount] * bool(covering)
        if covering:
            (use,) = [x for x in await rig.audit("grant_used") if x.run_id == run.id]
            assert use.data["grant"] in covering
            book, uses = books[use.data["grant"]], uses + 1
            book["uses"] -= 1
            if "left" in book:
                book["left"] -= amount
            continue
        giver = FINANCE if without else dice.choice([APPROVER, FINANCE])
        if dice.random() < 0.3:
            amount = dice.choice([35, 700])
            await rig.answer(None, who=giver, data={"amount": amount})
        if dice.random() < 0.2:
            await rig.answer("Deny", who=giver)
            assert rig.done[before:] == []
            continue
        allow = {"uses": dice.randint(1, 4), "any": dice.choice([[], ["to"]])}
        book = {"who": who, "giver": giver, "amount": amount, "tier": tier(gate, amount)}
        book |= {"uses": allow["uses"], "until": rig.clock.now() + 3_600}
        book["to"] = None if allow["any"] else to
        if amount >= 0 and dice.random() < 0.6:
            book["left"] = Decimal(dice.choice([100, 700, 1_500]))
            allow["total"] = {"amount": int(book["left"])}
        question = await rig.question()
        await rig.answer(who=giver, allow=allow)
        assert rig.done[before:] == [amount]
        books[(await rig.me.questions.get(question.id)).grant] = book
    assert uses > 5
