"""What people see when Slack's rates hold: `python -m tests.bench.slack_budget [CASE...]`."""

import asyncio
import json
import logging
import resource
import sys
import tempfile
import time
from collections import Counter

from sayso.commands.ask import NewQuestion
from sayso.records.runs import Caller
from sayso_bot.playground import Playground
from tests.kit.definitions import (
    APPROVALS,
    APPROVER,
    FINANCE,
    REQUESTER,
    approval,
    foreach,
    step,
    workflow,
)
from tests.kit.rigs import SlackRig
from tests.kit.servers import ModelServer

ASKING = workflow(step("do"), approval("Ship {{input.n}}?"), step("do"))
ROBOT = Caller(who="key:bench", route="bench")
WRITES = ("chat.postMessage", "chat.update", "response_url")
WATCHED_SECONDS = 10
HOUR = 3_600


class SkippingClock:
    """Real time, and whatever has been skipped."""

    skipped = 0

    def now(self):
        return time.time() + self.skipped


async def up(bot, *definitions, cards=0, **options):
    """Post that many cards with the rates lifted, and then restart with the rates in force."""
    await bot.up(*definitions, **options)
    for n in range(cards):
        await bot.engine.start("flow", {"n": n}, ROBOT)
        if n % 10 == 9:
            await bot.settle()
    bot.speed, bot.slack.enforce_rates = 1, True
    await bot.restart()


def writes(bot):
    return dict(Counter(each.method for each in bot.slack.calls if each.method in WRITES))


def in_channel(bot):
    return [each for each in bot.slack.messages(APPROVALS) if not each.thread_ts]


async def seconds_until(bot, act, condition):
    began = time.perf_counter()
    await act
    await bot.slack.until(condition, 600)
    return round(time.perf_counter() - began, 2)


def shows(bot, text):
    return lambda: [each for each in in_channel(bot) if text in each.content]


async def one_run(bot):
    await up(bot, ASKING)
    await bot.type("run flow n=1")
    await bot.click("Approve")
    await asyncio.sleep(3)
    return {"messages": len(in_channel(bot))} | writes(bot)


async def click_while_stale(bot):
    await up(bot, ASKING, cards=200)
    bot.clock.skipped += 25 * HOUR
    await bot.slack.until(lambda: writes(bot).get("chat.update", 0) >= 5, 60)
    took = []
    for card in bot.cards()[-20:]:
        click = bot.slack.click(APPROVER, card, "Approve")

        def shown(ts=card.ts):
            return any(each.ts == ts and not each.buttons for each in in_channel(bot))

        took.append(await seconds_until(bot, click, shown))
    return {"median_s": sorted(took)[10], "slowest_s": max(took)}


async def behind_bulk(bot):
    await up(bot, ASKING)
    await asyncio.gather(*(bot.engine.start("flow", {"n": n}, ROBOT) for n in range(300)))
    await bot.engine.settle()
    await asyncio.sleep(5)
    urgent = bot.me.questions.ask(NewQuestion(question="Roll back?", urgency="high"))
    figures = {"urgent_s": await seconds_until(bot, urgent, shows(bot, "Roll back?"))}
    typed = bot.slack.command(REQUESTER, APPROVALS, "run flow n=mine")
    return figures | {"command_s": await seconds_until(bot, typed, shows(bot, "Ship mine?"))}


async def forty_questions(bot):
    asking = foreach("@input.all", approval("{{each}}?"), max_concurrency=40)
    await up(bot, workflow(asking, inputs={"properties": {"all": {"default": list(range(40))}}}))
    await bot.type("run flow")
    await asyncio.sleep(3)
    return {"questions": len(await bot.questions()), "messages": len(bot.slack.messages())}


async def back_after_a_day(bot):
    await up(bot, ASKING, cards=200, default={"remind_every": "4h"})
    await bot.down()
    bot.clock.skipped += 25 * HOUR
    await bot.open()
    await asyncio.sleep(2 * WATCHED_SECONDS)
    return {"direct_messages": [len(bot.direct(who)) for who in (APPROVER, FINANCE)]}


async def full_disk(bot):
    """No file can be written from before Slack takes the card until ten seconds later."""
    await up(bot, ASKING)
    bot.slack.fail("chat.postMessage", "ratelimited", times=None)
    await bot.engine.start("flow", {"n": 1}, ROBOT)
    await bot.engine.settle()
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, usual[1]))
    try:
        bot.slack.heal()
        await asyncio.sleep(WATCHED_SECONDS)
        while_full = len(bot.cards())
        assert (await bot.engine.health()).delivery_backlog, "The receipt was stored."
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    await bot.settle()
    return {"cards_while_full": while_full, "cards_afterwards": len(bot.cards())}


CASES = [one_run, click_while_stale, behind_bulk, forty_questions, back_after_a_day, full_disk]


async def measure(case, folder):
    slack = Playground()
    async with slack.serving(), ModelServer() as model:
        bot = SlackRig(f"{folder}/sayso.db", model, slack)
        bot.clock = SkippingClock()
        try:
            figures = await case(bot)
        finally:
            await bot.down()
    limited = sum(each.error == "ratelimited" for each in slack.calls)
    print(json.dumps({"case": case.__name__, **figures, "429s": limited}), flush=True)


logging.disable(logging.WARNING)
for case in CASES:
    if case.__name__ in sys.argv[1:] or not sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(measure(case, folder))
