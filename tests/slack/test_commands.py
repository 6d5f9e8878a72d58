import pytest

from sayso.base.errors import Invalid
from sayso_bot.slack.incoming import parsing
from tests.kit.definitions import (
    APPROVALS,
    APPROVER,
    COLLEAGUE,
    FINANCE,
    GENERAL,
    GUEST,
    LEAD,
    PRIVATE,
    RANDOM,
    REQUESTER,
    approval,
    step,
    workflow,
)

INPUTS = {
    "properties": {
        "note": {"type": "string"},
        "amount": {"type": "number", "maximum": 5_000},
        "tier": {"enum": ["gold", "basic"], "default": "basic"},
    },
    "required": ["note", "amount"],
}
REFUND = workflow(step("do", what="@input"), name="refund", inputs=INPUTS, description="Pay back.")
ASKING = workflow(approval("Ship {{input.what}}?"), step("do"))


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ('run refund note="R&amp;D\'s share" amount=1500', "R&D's share"),
        ("run refund note=“R&amp;D’s share” amount=$1,500", "R&D's share"),
        ("RUN\u00a0Refund NOTE=‘a b’\u00a0Amount = 1500.00", "a b"),
        ("run refund note=“he said “no”, twice” amount=1500", 'he said "no", twice'),
        ("run refund note='it's 5\" wide' amount=1500", "it's 5\" wide"),
        ("run refund note=x, amount=1500", "x"),
        ('run refund note="a b", amount="1500"', "a b"),
        ("`run refund note=x amount=1500`", "x"),
        ("run refund —note=x --amount=1500", "x"),
        ("run refund note=<mailto:a@example.com|a@example.com> amount=1500", "a@example.com"),
        ("run refund note=<@U0LEAD|lead> amount=1500", "U0LEAD"),
        ("run refund note=<http://example.com|example.com> amount=1500", "example.com"),
        (
            "run refund note=<https://example.com/?a=1&amp;b=2> amount=1500",
            "https://example.com/?a=1&b=2",
        ),
        ("run refund note=&amp;lt; amount=1500", "&lt;"),
        ("run refund note=007 amount=1500", "007"),
    ],
)
async def test_a_command_as_people_type_it_starts_the_same_run(bot, text, note):
    await bot.up(REFUND)
    assert await bot.type(text) is None
    assert bot.done == [{"note": note, "amount": 1500, "tier": "basic"}]


async def test_what_is_ambiguous_or_wrong_is_named_and_starts_nothing(bot):
    await bot.up(REFUND)
    for text, cause in {
        "run refund note=x amount=1.500,00": "Write it like 1500 or 1500.50",
        "run refund note=x amount=1,50": "'1,50' is not a number",
        "run refund note=charged twice amount=1": "Put quotes around",
        'run refund note="open amount=1': "does not close",
        "run refund note=x amount=1 AMOUNT=2": "given twice",
        "run refund note= amount=1": "note has no value",
        "run refund note=x amout=1": "Did you mean 'amount'?",
        "run refund note=x amount=9000": "greater than the maximum",
        "run refnud": "Did you mean 'refund'?",
        "stauts": "Did you mean 'status'?",
        "refund": "/sayso run refund",
        "trace": "Say which run",
    }.items():
        assert cause in (await bot.type(text)).content
    assert await bot.runs() == []


def test_json_needs_no_quotes_and_a_key_cannot_repeat():
    assert parsing.assignments('a={"b": [1, 2]} c=[3, 4]') == {"a": '{"b": [1, 2]}', "c": "[3, 4]"}
    with pytest.raises(Invalid, match="twice"):
        parsing.assignments("a=1 a=2")


async def test_a_command_delivered_three_times_starts_one_run(bot):
    await bot.up(REFUND)
    await bot.type("run refund note=x amount=1")
    assert (await bot.slack.redeliver()).ok
    await bot.restart()
    assert (await bot.slack.redeliver()).ok
    assert len(await bot.runs()) == 1

    await bot.type("run refund note=x amount=1")
    assert len(await bot.runs()) == len(bot.done) == 2


async def test_missing_inputs_open_a_form_that_keeps_what_was_typed(bot):
    await bot.up(REFUND)
    await bot.type("run refund note=hello")
    await bot.submit({"Amount": "9000"}, REQUESTER)
    assert "greater than the maximum" in bot.slack.modal(REQUESTER).errors["amount"]

    await bot.submit({"Amount": "12.5", "Tier": "gold"}, REQUESTER)
    await bot.slack.redeliver()
    assert len(await bot.runs()) == 1
    assert bot.done == [{"note": "hello", "amount": 12.5, "tier": "gold"}]


async def test_help_and_list_say_what_can_be_done(bot):
    await bot.up(REFUND, workflow(step("do"), name="payroll", started_by=[FINANCE]))
    assert "/sayso pending" in (await bot.type("")).content
    listed = (await bot.type("list")).content
    assert "/sayso run refund note=… amount=… tier=…  Pay back." in listed
    assert "payroll" not in listed
    assert "started_by" in (await bot.type("run payroll")).content
    assert await bot.type("run payroll", FINANCE) is None


async def test_a_guest_starts_and_sees_nothing(bot):
    await bot.up(ASKING)
    for text in ("run flow what=x", "status", "list"):
        assert "not a full member" in (await bot.type(text, GUEST)).content


async def test_in_a_channel_without_the_bot_the_fix_is_named(bot):
    await bot.up(ASKING)
    assert "/invite @sayso" in (await bot.type("run flow what=x", channel=RANDOM)).content
    bot.slack.workspace.channels[RANDOM].members.append("U0SAYSO")
    await bot.type("run flow what=x", channel=RANDOM)
    assert "Ship x?" in bot.card(RANDOM).content


async def test_a_run_started_in_direct_messages_asks_where_approvers_can_see(bot):
    await bot.up(ASKING)
    await bot.type("run flow what=x", channel=bot.slack.dm(REQUESTER))
    assert "Ship x?" in bot.card().content
    assert "flow is waiting" in bot.direct(REQUESTER)[0].content


async def test_status_is_public_puts_stale_runs_first_and_keeps_to_its_channel(bot):
    await bot.up(ASKING, policies={"slow": {"escalate": [{"after": "9d"}]}})
    await bot.type("run flow what=secret", FINANCE, PRIVATE)
    await bot.type("run flow what=old")
    await bot.later("25h")
    await bot.type("run flow what=new")
    status = await bot.type("status")
    assert status in bot.slack.messages(APPROVALS)
    assert "1 stale" in status.content
    assert "waiting 1d 1h for Approver, Finance, Lead" in status.content
    assert status.content.index("Ship old?") < status.content.index("Ship new?")
    assert "secret" not in status.content
    assert not status.pings
    assert any(bot.cards()[0].ts.replace(".", "") in link for link in status.links)
    assert "Nothing is running" in (await bot.type("status", channel=GENERAL)).content

    assert "Only operators" in (await bot.type("status all")).content
    everything = await bot.type("status all", LEAD)
    assert "Ship secret?" in everything.content
    assert everything in bot.slack.ephemerals(LEAD)


async def test_pending_lists_only_what_one_may_answer_and_answers_in_place(bot):
    await bot.up(ASKING)
    await bot.type("run flow what=x")
    assert "Nothing is waiting on you" in (await bot.type("pending")).content
    await bot.click("Approve", card=await bot.type("pending", APPROVER, GENERAL))
    assert "Nothing is waiting on you" in bot.whispered(APPROVER)
    assert "Approved" in bot.card().content


async def test_a_run_is_for_its_own_people_and_its_channel(bot):
    await bot.up(ASKING)
    await bot.type("run flow what=secret", FINANCE, PRIVATE)
    (run,) = await bot.runs()
    for verb in ("trace", "status", "cancel"):
        assert "no run" in (await bot.type(f"{verb} {run.id}", COLLEAGUE)).content
    for who in (FINANCE, APPROVER, LEAD):
        reply = await bot.type(f"status {run.id.upper()[:9]}", who)
        assert "Ship secret?" in reply.content
        assert reply in bot.slack.ephemerals(who)


async def test_only_the_requester_and_operators_cancel(bot):
    await bot.up(ASKING)
    await bot.type("run flow what=x")
    (run,), card = await bot.runs(), bot.card()
    assert (
        "Only its requester or an operator"
        in (await bot.type(f"cancel {run.id}", APPROVER)).content
    )
    assert "Cancelled" in (await bot.type(f"cancel {run.id}")).content
    assert "already ended" in (await bot.type(f"cancel {run.id}", LEAD)).content
    assert not bot.card().buttons

    await bot.click("Approve", card=card)
    assert "cancelled by Requester" in bot.whispered(APPROVER)
    assert bot.done == []


async def test_a_run_in_a_wait_says_until_when(bot):
    await bot.up(workflow(step("do"), step("wait", **{"for": "1h"}), approval()))
    await bot.type("run flow")
    assert "waits until 2027-01-15 09:00" in bot.slack.messages()[0].content
    assert "waits another 1h" in (await bot.type("status")).content
    await bot.later("1h")
    assert "waits until" not in bot.slack.messages()[0].content
