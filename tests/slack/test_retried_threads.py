"""A retry takes the place of the failed run in its thread."""

from sayso.base.errors import ActionFailed
from tests.kit.definitions import approval, step, workflow
from tests.slack.test_plain_words import BOT, LISTENS, write


async def test_a_further_mention_carries_on_from_the_retry(bot):
    failures = [ActionFailed("Down.")]

    async def flaky():
        if failures:
            raise failures.pop()

    await bot.up(workflow(step("flaky"), approval(), **LISTENS), actions=[flaky])
    root = await write(bot, f"{BOT} refund it")
    (failed,) = await bot.runs(status="failed")
    await (await bot.api())(f"POST /runs/{failed.id}/retry")
    await bot.settle()
    await bot.answer()
    await write(bot, f"{BOT} did it work?", root)
    (latest,) = await bot.runs(status="paused")
    assert [(x.text, x.outcome) for x in latest.origin.earlier] == [("refund it", "completed")]
