"""Nothing is approved from a screen that leaves a part of it out."""

from dataclasses import replace

import pytest

from sayso_bot.slack.views import blocks
from tests.kit.definitions import APPROVALS, APPROVER, FINANCE, REQUESTER, approval, step, workflow

FLOW = workflow(approval("Run it?", request_payload="@input"), step("do", what="ran"))


def script(lines):
    half = [f"echo step {n}" for n in range(lines // 2)]
    return "\n".join(["set -e", *half, "drop the middle", *half, "Plan: 3 to destroy"])


def files(bot):
    return [each for reply in bot.slack.messages(thread_ts=bot.card().ts) for each in reply.files]


def as_first_released(card, question, *buttons):
    """Its buttons as version 0.1.0 drew them."""
    row = [blocks.button("Approve", "option:0"), *buttons]
    return replace(card, blocks=blocks.button_rows(row, f"{question.id}:{question.revision}"))


async def test_a_cut_card_shows_both_ends_and_is_approved_in_the_review(bot):
    await bot.up(FLOW)
    await bot.start(script=script(400))
    card = bot.card()
    assert card.buttons == ["Review…", "Deny", "Deny with reason…", "Ask…", "Show all"]
    shown = [part in card.content for part in ("set -e", "drop the middle", "3 to destroy")]
    assert shown == [True, False, True]

    await bot.click("Review…")
    review = bot.slack.modal(APPROVER)
    assert script(400).replace("\n", "") in review.content.replace("\n", "")
    assert (review.definition["submit"]["text"], bot.done) == ("Approve", [])
    await bot.submit({})
    assert bot.done == ["ran"]


async def test_only_the_last_page_approves_and_asks_for_the_reason(bot):
    await bot.up(FLOW, default={"reason": "always"})
    await bot.start(script=script(4_000))
    await bot.click("Review…")
    turned = 0
    while "Next" in (page := bot.slack.modal(APPROVER)).buttons:
        assert "submit" not in page.definition
        await bot.click("Next", card=page)
        turned += 1
    await bot.submit({"Reason": "Read it."})
    assert (turned, bot.done) == (2, ["ran"])


async def test_a_cut_card_is_denied_in_one_click(bot):
    await bot.up(FLOW)
    await bot.start(script=script(400))
    await bot.click("Deny")
    assert [run.status for run in await bot.runs()] == ["denied"]


async def test_a_card_that_only_a_list_cuts_is_reviewed_there(bot):
    await bot.up(FLOW)
    await bot.start(first="a" * 2_500, second="b" * 2_500)
    assert "Approve" in bot.card().buttons
    await bot.slack.open_home(APPROVER)
    home = await bot.slack.until(lambda: bot.slack.home(APPROVER))
    for listed in (home, await bot.type("pending", APPROVER)):
        assert listed.buttons[:2] == ["Review…", "Deny"]
        await bot.click("Review…", card=listed)
        assert "b" * 2_500 in bot.slack.modal(APPROVER).content


@pytest.mark.parametrize("ephemeral", [False, True])
async def test_approve_on_a_cut_card_of_the_first_release_opens_the_review(bot, ephemeral):
    await bot.up(FLOW)
    await bot.start(script=script(400))
    card = await bot.type("pending", APPROVER) if ephemeral else bot.card()
    old = as_first_released(card, await bot.question(), blocks.button("Show all", "show_all"))
    await bot.click("Approve", card=old)
    assert ("drop the middle" in bot.slack.modal(APPROVER).content, bot.done) == (True, [])
    await bot.submit({})
    assert bot.done == ["ran"]


async def test_approve_on_a_whole_card_of_the_first_release_approves(bot):
    await bot.up(FLOW)
    await bot.start(script="ls")
    await bot.click("Approve", card=as_first_released(bot.card(), await bot.question()))
    assert bot.done == ["ran"]


async def test_someone_who_may_not_answer_can_read_it_all_but_not_review(bot):
    await bot.up(FLOW)
    await bot.start(script=script(400))
    await bot.click("Review…", REQUESTER)
    assert bot.slack.modal(REQUESTER) is None
    await bot.click("Show all", REQUESTER)
    whole = bot.slack.modal(REQUESTER)
    assert ("drop the middle" in whole.content, "submit" in whole.definition) == (True, False)


async def test_colour_codes_are_dropped_and_other_terminal_codes_are_spelled_out(bot):
    await bot.up(FLOW)
    await bot.start(plan="\x1b[1;31m- destroy\x1b[0m \x1b[2K")
    assert "plan  - destroy \\x1b[2K" in bot.card().content


async def test_the_whole_text_is_attached_once_and_without_secrets(bot):
    await bot.up(FLOW, default={"quorum": 2})
    await bot.start(script=f"\x1b[32m{script(400)}", password="hunter2-hunter2")
    await bot.click("Review…")
    await bot.submit({})
    await bot.restart()
    await bot.click("Deny", FINANCE)
    (attached,) = files(bot)
    assert f"script\n{script(400)}" in attached["text"]
    assert "hunter2" not in attached["text"]


async def test_a_failed_upload_is_tried_again_and_the_card_is_not(bot):
    await bot.up(FLOW)
    bot.slack.fail("files.completeUploadExternal", "service_unavailable")
    await bot.start(script=script(400))
    assert files(bot) == []
    await bot.later("61s")
    assert (len(files(bot)), len(bot.cards(APPROVALS))) == (1, 1)


async def test_an_app_without_the_scope_for_files_works_without_them(bot):
    bot.slack._state.scopes -= {"files:write"}
    await bot.up(FLOW)
    await bot.start(script=script(400))
    await bot.click("Review…")
    await bot.submit({})
    assert bot.done == ["ran"]
    assert not [call for call in bot.slack.calls if call.method.startswith("files.")]
