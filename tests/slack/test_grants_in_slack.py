import sayso
from tests.kit.definitions import APPROVALS, APPROVER, COLLEAGUE, FINANCE, step, workflow

ALLOW = "Approve and allow…"


async def paying(bot, **policy):
    @sayso.action(approval="default")
    async def pay(amount: int, to: str = "card"):
        bot.done.append(amount)

    inputs = {"properties": {"amount": {"type": "integer"}}}
    flow = workflow(step("pay", amount="@input.amount"), inputs=inputs)
    await bot.up(flow, actions=[pay], default={"grants": {"for": "8h", "uses": 5}, **policy})


def summaries(bot):
    return [x for x in bot.slack.messages(APPROVALS) if x.content.startswith(("🔓", "🔒"))]


async def test_changed_terms_are_read_before_they_count_and_uses_share_one_message(bot):
    await paying(bot)
    await bot.type("run flow amount=40")
    await bot.click(ALLOW)
    same = "For 1h, Requester may run pay up to 5 more times without asking, with exactly these"
    assert same in bot.slack.modal(APPROVER).content
    await bot.submit({"For how long": "9h"})
    assert "at most 8h" in str(bot.slack.modal(APPROVER).errors)
    await bot.submit({"For how long": "2h", "Limit on amount, in total": "100"})
    assert "amount up to 100 in total, and all else the same." in bot.slack.modal(APPROVER).content
    assert bot.done == []
    await bot.submit({})
    card = bot.card()
    for amount in (30, 60):
        await bot.type(f"run flow amount={amount}")
    (summary,) = summaries(bot)
    assert (bot.done, summary.thread_ts) == ([40, 30, 60], card.ts)
    assert "2 of 5 used, amount 90 of 100" in summary.content
    assert "2 of 5 used" in (await bot.type("grants", APPROVER)).content
    assert "no live grant" in (await bot.type("grants", COLLEAGUE)).content
    await bot.click("Revoke", COLLEAGUE, summary)
    assert "no grant" in bot.whispered(COLLEAGUE)
    await bot.click("Revoke", FINANCE, summary)
    assert "revoked it" in summaries(bot)[0].content
    await bot.type("run flow amount=1")
    assert bot.done == [40, 30, 60]


async def test_the_second_approver_sees_the_terms_and_may_approve_the_one_call_alone(bot):
    await paying(bot, quorum=2)
    await bot.type("run flow amount=40")
    await bot.click(ALLOW)
    await bot.submit({"How many more calls": "2"})
    await bot.submit({})
    assert "up to 2 more times" in bot.card().content
    await bot.click(ALLOW, FINANCE)
    assert "up to 2 more times" in bot.slack.modal(FINANCE).content
    await bot.click("Approve", FINANCE)
    assert "No grant was made" in bot.card().content
    assert (bot.done, summaries(bot)) == ([40], [])


async def test_over_http_a_key_gives_lists_and_loses_one(bot):
    await paying(bot, approvers=["key:judge"])
    judge, robot = await bot.api("answer", name="judge"), await bot.api("run", actions=["pay"])
    other = await bot.api("run", name="other", actions=["pay"])

    async def pay(key=robot):
        run = await key("POST /actions/pay/call?wait=0", {"arguments": {"amount": 40}})
        return await key(f"GET /runs/{run['id']}/status")

    async def allow(run):
        answer = {"approved": True, "allow": {"for": "10m", "uses": 3}}
        return await judge(f"POST /questions/{run['waiting_on'][0]['id']}/answer", answer)

    id = (await allow(await pay()))["grant"]
    assert [(await pay(each))["status"] for each in (robot, other)] == ["completed", "paused"]
    assert [(x["id"], x["used"]) for x in (await robot("GET /grants"))["grants"]] == [(id, 1)]
    await other(f"DELETE /grants/{id}", expect=404)
    assert "revoked" in (await judge(f"DELETE /grants/{id}"))["ended"]
    await allow(await pay())
    await bot.me.keys.revoke("judge")
    assert (await pay())["status"] == "paused"
