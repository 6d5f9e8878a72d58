"""Editing on a card."""

import pytest

import sayso
from tests.kit.definitions import APPROVER, FINANCE, step, workflow


async def gated(bot, **arguments):
    @sayso.action(approval=True)
    async def act(script: str = "", amount: int = 0, note: str = "", host: str = ""):
        bot.done.append(script)

    await bot.up(workflow(step("act", **arguments)), actions=[act])
    await bot.start()


async def test_a_card_shows_every_edit_and_who_made_it(bot):
    await gated(bot, amount=151, note="late")
    for who, entries in ((APPROVER, {"Amount": "490"}), (FINANCE, {"Note": "lost"})):
        await bot.click("Edit…", who)
        await bot.submit(entries, who)
    shown = " ".join(bot.card().content.split())
    assert "@Approver changed amount from 151 to 490" in shown
    assert "@Finance changed note from late to lost" in shown


async def test_edits_too_many_for_a_card_are_in_the_review(bot):
    await gated(bot, amount=151)
    for amount in range(490, 502):
        await bot.answer(None, data={"amount": amount})
    await bot.click("Review…")
    assert "Before Approver changed it, amount was  151" in bot.slack.modal(APPROVER).content


@pytest.mark.parametrize("between", ["\n    ", "\r\n\r\n", " ", ""])
async def test_a_long_argument_is_edited_in_parts_and_the_rest_stays_exact(bot, between):
    text = between.join(f"line_{n:05}" for n in range(410)) + between
    await gated(bot, script=text)
    await bot.click("Edit…")
    part = [each for each in bot.slack.modal(APPROVER).blocks if "script" in each["block_id"]][-1]
    await bot.submit({part["block_id"]: part["element"]["initial_value"].replace("00409", "last")})
    assert "line_last" in bot.card().content.rpartition("changed")[2]
    await bot.click("Review…")
    await bot.submit({})
    assert bot.done == [text.replace("00409", "last")]


async def test_there_is_no_edit_where_nothing_can_be_edited(bot):
    @sayso.action(approval=True)
    async def act(script: str): ...

    await bot.up(workflow(step("act", script="x" * 13_000)), actions=[act])
    await bot.start()
    assert "Edit…" not in bot.card().buttons


async def test_the_form_names_what_it_cannot_hold(bot):
    await gated(bot, script="x" * 13_000, host="a")
    await bot.click("Edit…")
    assert "left as it is: script" in " ".join(bot.slack.modal(APPROVER).content.split())
