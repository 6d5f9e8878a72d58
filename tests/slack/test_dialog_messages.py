"""A dialog's buttons are where the person is, and nothing that they send vanishes."""

from tests.kit.definitions import REQUESTER
from tests.kit.dialogs import NAME, dialog, says

CHOOSING = dialog({"id": "SIZE", "inputs": [{"name": "size", "enum": ["Small", "Large"]}]})


async def write(bot, text, thread_ts=None, **more):
    assert (await bot.slack.say(REQUESTER, bot.slack.dm(REQUESTER), text, thread_ts, **more)).ok
    await bot.settle()
    return bot.direct(REQUESTER)[-1]


async def test_buttons_are_never_broadcast(bot, model):
    model.will(says("Which?"), says("Which, then?"), says("Well?"))
    await bot.up(CHOOSING)
    await bot.type("run flow")
    head, first = bot.direct(REQUESTER)
    assert (first.buttons, first.thread_ts) == (["Small", "Large"], None)
    second = await write(bot, "Under the buttons", first.ts)
    assert (second.text, second.thread_ts) == ("Which, then?", None)
    third = await write(bot, "In the dialog's thread", head.ts)
    assert (third.buttons, third.thread_ts, third.broadcast) == (["Small", "Large"], head.ts, False)


async def test_the_person_and_the_model_are_told_that_a_file_was_not_read(bot, model):
    model.will(says("Name?"), says("Please type it."))
    await bot.up(dialog(NAME))
    await bot.type("run flow")
    assert "cannot read files" in (await write(bot, "", file="badge.png")).text
    assert len(model.received) == 1
    await write(bot, "See my badge", file="badge.png")
    await bot.slack.redeliver()
    await bot.settle()
    heard = model.received[-1].json["messages"][-1]["content"]
    assert ("See my badge" in heard, "could not be read" in heard) == (True, True)
    assert sum("cannot read files" in each.text for each in bot.direct(REQUESTER)) == 2
