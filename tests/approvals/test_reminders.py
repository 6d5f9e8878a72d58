from datetime import datetime

from sayso.testing import MovableClock
from tests.kit.definitions import (
    APPROVALS,
    APPROVER,
    COLLEAGUE,
    FINANCE,
    LEAD,
    PRIVATE,
    agent,
    approval,
    workflow,
)
from tests.kit.servers import pause, turn

FLOW = workflow(approval("Ship {{input.what}}?"))


def moment(text):
    return datetime.fromisoformat(text).timestamp()


async def test_reminders_go_only_to_those_who_have_not_answered(bot):
    await bot.up(FLOW, default={"remind_every": "4h", "quorum": 2})
    await bot.start(what="it")
    await bot.click("Approve")
    for _ in range(2):
        await bot.later("4h")
    assert [each.text for each in bot.direct(FINANCE)] == ["Reminder: Ship it?"] * 2
    assert (bot.direct(APPROVER), len(bot.direct(FINANCE)[0].links)) == ([], 1)


async def test_working_hours_skip_the_weekend_a_clock_change_and_a_holiday(rig):
    hours = {"timezone": "Europe/Berlin"}
    closed = {"closed": {"working_hours": hours | {"holidays": ["2027-03-29"]}}}
    rig.clock = MovableClock(moment("2027-03-26T16:30+01:00"))
    both = [FLOW, workflow(approval(), name="other", policy="closed")]
    await rig.up(*both, default={"remind_every": "2h", "working_hours": hours}, policies=closed)
    await rig.start(what="it")
    await rig.start("other")
    dues = {each.policy: each.due for each in await rig.questions()}
    assert dues["default"] == moment("2027-03-29T10:30+02:00")
    assert dues["closed"] == moment("2027-03-30T10:30+02:00")
    await rig.later(dues["default"] - rig.clock.now())
    assert len(await rig.audit("reminded")) == 1


async def test_downtime_past_three_stages_gives_each_person_one_notice(bot):
    to = [[LEAD], [LEAD, COLLEAGUE], [LEAD]]
    stages = [{"after": f"{n}h", "to": people} for n, people in enumerate(to, 1)]
    await bot.up(FLOW, default={"escalate": stages, "remind_every": "30m"})
    await bot.start(what="it")
    await bot.down()
    bot.clock.advance("9h")
    await bot.restart()
    assert [len(bot.direct(who)) for who in (LEAD, COLLEAGUE, APPROVER)] == [1, 1, 1]
    assert [each.data["stage"] for each in await bot.audit("escalated")] == [3]


async def test_stages_come_one_by_one_and_sooner_when_urgent(bot, model):
    model.will(turn(pause(urgency="high")))
    stages = [{"after": "4h", "to": [LEAD]}, {"after": "8h", "to": [COLLEAGUE]}]
    await bot.up(agent(), default={"escalate": stages, "urgency": {"high": 4}})
    await bot.start()
    for told in ([1, 0], [1, 1]):
        await bot.later("1h")
        assert [len(bot.direct(who)) for who in (LEAD, COLLEAGUE)] == told


async def test_an_agents_expired_question_is_nobodys_denial(rig, model):
    model.will(turn(pause()))
    await rig.up(agent(timeout_ms=30_000), default={"expire_after": "3d"})
    run = await rig.start()
    await rig.later("3d")
    run = await rig.refreshed(run)
    assert (run.status, run.error) == ("expired", "The question expired with no answer.")


async def test_the_digest_comes_daily_when_something_is_stale_and_keeps_to_its_readers(bot):
    digest = {"at": "09:00", "timezone": "UTC", "to": ["#approvals", LEAD, COLLEAGUE, "@approvers"]}
    await bot.up(FLOW, digest=digest, default={"escalate": [{"after": "2h", "to": []}]})
    await bot.type("run flow what=this")
    await bot.type("run flow what=that", FINANCE, PRIVATE)

    def digests(channel):
        gists = [each.text.splitlines()[0] for each in bot.slack.messages(channel)]
        return [each for each in gists if "digest" in each]

    for wait in ("1h", "23h", "1h", "1h"):
        await bot.later(wait)
        await bot.restart()
    assert (
        digests(APPROVALS) == digests(bot.slack.dm(FINANCE)) == ["Daily digest: 1 stale question"]
    )
    assert digests(bot.slack.dm(LEAD)) == ["Daily digest: 2 stale questions"]
    assert bot.direct(COLLEAGUE) == []


async def test_a_deadline_added_to_a_policy_reaches_questions_that_are_open(rig):
    await rig.up(FLOW, default={"escalate": []})
    run = await rig.start(what="it")
    await rig.up(FLOW, default={"escalate": [], "expire_after": "1h"})
    await rig.later("1h")
    assert (await rig.refreshed(run)).status == "expired"


async def test_a_question_that_nobody_may_answer_recovers_when_its_policy_is_mended(bot):
    await bot.up(FLOW, default={"approvers": ["nobody@example.com"], "remind_every": "1h"})
    await bot.start(what="it")
    await bot.later("1h")
    assert "Too few people" in bot.card().content
    await bot.up(FLOW, default={"approvers": [FINANCE], "direct": True})
    assert ("Too few people" in bot.card().content, len(bot.cards(bot.slack.dm(FINANCE)))) == (
        False,
        1,
    )
    assert len(await bot.audit("unreachable")) == 1


async def test_votes_that_meet_a_lowered_quorum_settle_the_question(rig):
    await rig.up(FLOW, default={"quorum": 3})
    run = await rig.start(what="it")
    await rig.answer()
    await rig.up(FLOW, default={"quorum": 1, "approvers": [FINANCE, LEAD]})
    assert (await rig.refreshed(run)).status == "paused"
    await rig.up(FLOW, default={"quorum": 3})
    for who in (APPROVER, FINANCE):
        await rig.answer(who=who)
    await rig.up(FLOW, default={"quorum": 2})
    assert ((await rig.refreshed(run)).status, len(await rig.audit("settled"))) == ("completed", 1)
