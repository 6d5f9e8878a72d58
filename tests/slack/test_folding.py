import asyncio

import pytest

from sayso.interface import NewQuestion
from sayso_bot.slack.incoming import review_list
from tests.kit.definitions import (
    APPROVALS,
    APPROVER,
    COLLEAGUE,
    FINANCE,
    LEAD,
    REQUESTER,
    approval,
    foreach,
    step,
    workflow,
)

PAYING = [approval("Pay {{each}}?"), step("do", what="@each")]
ONE = workflow(approval("Ship it?"), step("do", what="ship"))


def invoices(count):
    return [f"INV-{number}" for number in range(count)]


async def ask(bot, items, steps=PAYING, at_once=40, **settings):
    await bot.up(workflow(foreach("@input.items", *steps, max_concurrency=at_once)), **settings)
    return await bot.start(items=items)


def folds(bot, channel=APPROVALS):
    return [each for each in bot.slack.messages(channel) if "🗂️" in each.content]


async def review(bot, user=APPROVER):
    (fold,) = folds(bot)
    await bot.click("Review…", user, fold)
    return bot.slack.modal(user)


async def press(bot, label, user=APPROVER):
    await bot.click(label, user, bot.slack.modal(user))
    return bot.slack.modal(user)


async def submit(bot, values=None, user=APPROVER):
    await bot.submit(values, user)
    return bot.slack.modal(user)


def rows(view):
    return [each["block_id"] for each in view.blocks if each["block_id"].startswith("q-")]


async def approve_page(bot, user=APPROVER):
    await press(bot, "Mark the rest: Approve", user)
    await submit(bot, user=user)
    return await submit(bot, user=user)


@pytest.mark.parametrize(("count", "at_once"), [(40, 40), (12, 5)])
async def test_a_loop_takes_seven_messages_and_each_answer_is_audited(bot, count, at_once):
    await ask(bot, invoices(count), at_once=at_once)
    while not folds(bot):
        await bot.answer(question=(await bot.questions())[0])
    await bot.restart()
    await review(bot)
    while await bot.questions():
        if "Look again" in bot.slack.modal(APPROVER).buttons:
            await press(bot, "Look again")
        await approve_page(bot)

    assert sorted(bot.done) == sorted(invoices(count))
    assert len([each for each in bot.slack.messages(APPROVALS) if not each.thread_ts]) <= 7
    (fold,) = folds(bot)
    assert f"{count} approved" in fold.content
    assert not any(each.buttons for each in bot.slack.messages(APPROVALS))
    votes = [each for each in await bot.audit() if each.route == "list" and each.who == APPROVER]
    assert len({each.question_id for each in votes}) == count - (at_once < count)


async def test_five_questions_keep_their_cards(bot):
    await ask(bot, invoices(5))
    assert (len(bot.cards()), folds(bot)) == (5, [])


async def test_marks_are_shown_before_they_count_and_a_denial_gives_its_reason(bot):
    await ask(bot, invoices(7), default={"reason": "on_deny", "confirm": True})
    assert {APPROVER, FINANCE} <= folds(bot)[0].pings
    first, second, *_ = rows(await review(bot))
    check = await submit(bot, {first: "Deny", second: "Approve"})
    assert "Deny: 1 question\n• Pay INV-0?" in check.content
    await press(bot, "Back to the list")
    await press(bot, "Mark the rest: Approve")
    assert "Approve: 6 questions" in (await submit(bot)).content
    assert not (await bot.slack.submit(APPROVER)).ok
    assert bot.done == []

    assert "Deny: 1 · Approve: 6" in (await submit(bot, {"Reason for Deny": "Twice"})).content
    assert sorted(bot.done) == invoices(7)[1:]
    said = {each.decision.option: each.decision.text for each in await bot.questions("settled")}
    assert said == {"Deny": "Twice", "Approve": None}


async def test_the_list_holds_only_what_the_policy_lets_one_answer_and_keeps_its_quorum(bot):
    await ask(bot, invoices(6), default={"quorum": 2})
    for outsider in (REQUESTER, COLLEAGUE):
        assert "Nothing here is waiting on you" in (await review(bot, outsider)).content
    await review(bot)
    assert "waiting for others: 6" in (await approve_page(bot)).content
    assert bot.done == []
    await review(bot, FINANCE)
    await approve_page(bot, FINANCE)
    assert len(bot.done) == 6


async def test_a_row_that_changed_meanwhile_is_not_answered(bot):
    gated = step("do", what="@each", extra={"approval": "default"})
    await ask(bot, invoices(6), [gated])
    await review(bot)
    await press(bot, "Mark the rest: Approve")
    await submit(bot)
    edited, denied, *_ = await bot.questions()
    await bot.answer(None, edited, FINANCE, data={"what": "everything"})
    await bot.answer("Deny", denied, FINANCE)

    after = await submit(bot)
    assert sorted(bot.done) == invoices(6)[2:]
    assert after.content.count("Not answered") == 2
    assert "everything" in after.content


async def test_a_row_too_long_to_show_is_approved_only_after_its_own_review(bot):
    await ask(bot, ["x" * 6_000, *invoices(6)])
    assert "Too long to approve from the list" in (await review(bot)).content
    await approve_page(bot)
    assert sorted(bot.done) == invoices(6)

    assert "x" * 2_900 in (await press(bot, "Review…")).content
    assert "Nothing here is waiting" in (await submit(bot)).content
    assert len(bot.done) == 7


async def test_home_offers_the_list_and_an_unmarked_page_is_turned(bot):
    await ask(bot, invoices(25))
    await bot.slack.open_home(APPROVER)
    await bot.settle()
    await bot.click("Review all…", card=bot.slack.home(APPROVER))
    assert "21 to 25 of 25" in (await submit(bot)).content
    assert "1 to 20 of 20" in (await approve_page(bot)).content


async def test_a_slow_submission_is_acknowledged_and_then_shown(bot, monkeypatch):
    await ask(bot, invoices(6))
    await review(bot)
    await press(bot, "Mark the rest: Approve")
    await submit(bot)
    monkeypatch.setattr(review_list, "ACK_SECONDS", 0)
    assert "Still working" in str((await bot.slack.submit(APPROVER)).body)
    await bot.settle()
    assert "Approve: 6" in bot.slack.modal(APPROVER).content


@pytest.mark.both_databases
async def test_a_backlog_folds_and_a_later_question_gets_its_own_card(bot):
    await bot.up(ONE)
    bot.slack.fail("chat.postMessage", "internal_error", times=None)
    await asyncio.gather(*(bot.engine.start("flow", {}, bot.requester) for _ in range(45)))
    await bot.engine.settle()
    bot.slack.heal()
    await bot.settle()
    (fold,) = folds(bot)
    single = len(bot.cards())
    assert single < 15
    assert fold.text.startswith(f"{45 - single} questions waiting")
    await bot.start()
    assert len(bot.cards()) == single + 1


@pytest.mark.both_databases
async def test_back_after_a_day_each_person_gets_one_message_that_is_kept_current(bot):
    await ask(bot, invoices(12), default={"remind_every": "4h"})
    await bot.down()
    bot.clock.advance("25h")
    await bot.restart()
    for person in (APPROVER, FINANCE, LEAD):
        (only,) = bot.direct(person)
        assert only.text.startswith("Reminder: 12 questions waiting")
    await bot.answer(question=(await bot.questions())[0])
    assert bot.direct(LEAD)[0].text.startswith("Reminder: 11 questions waiting")
    await bot.later("4h")
    old, new = bot.direct(APPROVER)
    assert (old.buttons, new.buttons) == ([], ["Review…"])
    assert new.text.startswith("Reminder: 11 questions waiting")


async def test_direct_questions_fold_for_each_approver_and_stay_out_of_the_channel(bot):
    await ask(bot, invoices(6), default={"direct": True})
    assert folds(bot) == []
    assert [len(bot.direct(each)) for each in (APPROVER, FINANCE, LEAD)] == [1, 1, 0]


async def test_rows_have_their_own_options_and_a_form_is_filled_in_from_the_list(bot):
    await bot.up(ONE)
    asker = bot.engine.session(bot.requester).questions
    form = {"type": "object", "properties": {"code": {"type": "string"}}}
    await asker.ask(NewQuestion(question="Which code?", schema=form, options=[]))
    for number in range(5):
        await asker.ask(NewQuestion(question=f"Route {number}?", options=["Air", "Sea"]))
    await bot.slack.open_home(APPROVER)
    await bot.settle()
    await bot.click("Review all…", card=bot.slack.home(APPROVER))
    await press(bot, "Mark the rest: Sea")
    await press(bot, "Fill in…")
    assert "Which code?" not in (await submit(bot, {"code": "A1"})).content
    await submit(bot)
    assert "Sea: 5" in (await submit(bot)).content
    assert await bot.questions() == []
