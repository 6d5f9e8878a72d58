"""A message whose posting was not confirmed is posted again. A click makes the first current."""

from sayso.delivery.folding import Folding
from tests.kit.definitions import APPROVER, LEAD, step, workflow
from tests.kit.servers import status
from tests.slack.test_folding import ask, folds, invoices
from tests.slack.test_grants_in_slack import ALLOW, paying, summaries


async def posted_twice(bot, copies):
    await bot.slack.until(lambda: len(copies()) == 2)
    await bot.settle()
    return copies()[0]


async def test_a_stray_fold_opens_the_list_and_is_kept_current(bot):
    bot.slack.fail("chat.postMessage", "drop")
    await ask(bot, invoices(7))
    await bot.click("Review…", APPROVER, await posted_twice(bot, lambda: folds(bot)))
    await bot.answer(question=(await bot.questions())[0])
    await bot.settle()
    stray, known = folds(bot)
    assert "6 questions waiting" in stray.content
    assert stray.content == known.content


async def test_a_stray_report_of_a_failure_loses_its_retry_button(bot, remote):
    pay = {"name": "pay", "kind": "http", "method": "POST", "url": remote.url}
    await bot.up(workflow(step("pay")), actions=[pay], allow_hosts=[remote.host])
    remote.will(status(400))
    bot.slack.fail("chat.postMessage", "drop", channel=LEAD)
    await bot.start()
    await bot.click("Retry", LEAD, await posted_twice(bot, lambda: bot.direct(LEAD)))
    stray, known = bot.direct(LEAD)
    assert (stray.buttons, stray.content) == ([], known.content)


async def test_a_stray_summary_of_a_grant_shows_that_it_was_revoked(bot):
    await paying(bot)
    await bot.start(amount=40)  # Not in the channel, where its result could be the post to drop.
    await bot.click(ALLOW)
    bot.slack.fail("chat.postMessage", "drop")
    await bot.submit({})
    await bot.click("Revoke", APPROVER, await posted_twice(bot, lambda: summaries(bot)))
    assert ["revoked it" in each.content for each in summaries(bot)] == [True, True]


async def test_cards_that_a_rival_has_just_folded_are_not_folded_again(bot, monkeypatch):
    """A service that was frozen goes on from what it had read, after another took over delivery."""
    fold = Folding._fold

    async def after_a_rival(self, group, first, now):
        await fold(self, group._replace(name="backlog", root_id=""), first, now - 1)
        return await fold(self, group, first, now)

    monkeypatch.setattr(Folding, "_fold", after_a_rival)
    await ask(bot, invoices(7))
    await bot.answer(question=(await bot.questions())[0])
    await bot.settle()
    assert ["6 questions waiting" in each.content for each in folds(bot)] == [True]
