"""A card that stands for many questions goes back with the database, as other cards do."""

import sayso
from sayso.interface import SERVICE, sqlite_path
from sayso.interface.restoring import replacing
from sayso.records.questions import RESTORED
from tests.slack.test_folding import approve_page, ask, folds, invoices, review


async def test_a_fold_that_was_finished_since_the_backup_opens_again_with_a_warning(bot, tmp_path):
    await ask(bot, invoices(8))
    await bot.engine.maintenance.back_up(backup := tmp_path / "copy.db")
    await review(bot)
    await approve_page(bot)
    done = list(bot.done)
    (finished,) = folds(bot)
    assert (len(done), list(finished.buttons)) == (8, [])

    await bot.down()
    with replacing(sqlite_path(bot.database), backup, tmp_path / "kept", print) as draft:
        async with sayso.Engine.open(bot.config, draft, clock=bot.clock, work=False) as engine:
            await engine.maintenance.after_restore(SERVICE)
    await bot.restart()
    (fold,) = folds(bot)
    assert (fold.ts, fold.content.count(RESTORED)) == (finished.ts, 1)
    assert (await review(bot)).content.count(RESTORED) == 8
    await approve_page(bot)
    asked = [each.ask.text for each in await bot.questions()]
    assert (asked, bot.done) == (["Did do go through?"] * 8, done)
