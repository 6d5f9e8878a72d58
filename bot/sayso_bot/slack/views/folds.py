"""The one message that stands for many questions."""

from collections import Counter

from sayso.base.principals import is_user
from sayso.base.values import shorten
from sayso.interface.views import FoldSummary
from sayso.records.notices import Notice
from sayso.records.questions import RESTORED, Question
from sayso_bot.slack.views import blocks, review_list
from sayso_bot.slack.views.blocks import Block, Message, bold, context, line, rich
from sayso_bot.slack.views.presenter import Presenter
from sayso_bot.slack.views.questions import awaited, counted, icon

_LISTED = 10


async def message(presenter: Presenter, fold: Notice, summary: FoldSummary) -> Message | None:
    questions, why = summary.questions, fold.data["folds"]
    waiting = [each for each in questions if each.status == "open"]
    # Like a card, it is a channel's record of what was decided, even if it comes late.
    is_record = why != "reminders" and not is_user(fold.address)
    if not (waiting or fold.receipt or is_record):
        return None
    if summary.replaced:
        return blocks.just_text("🔔 A later reminder has taken the place of this one.")
    if not questions:  # All pruned.
        return None
    count = counted(len(waiting or questions))
    title = f"{count} waiting" if waiting else f"{count} closed"
    title = f"{questions[0].chain[0]}: {title}" if why == "run" else title
    title = f"Reminder: {title}" if why == "reminders" and waiting else title
    # What still needs someone comes first: an answer, and then a look at what failed.
    listed = waiting or sorted(questions, key=lambda each: not each.work_failed)
    lines = [line(f"{icon(each)} {review_list.gist(each)}") for each in listed[:_LISTED]]
    if len(listed) > _LISTED:
        lines.append(line(f"…and {len(listed) - _LISTED:,} more"))
    if any(each.restored_at for each in waiting):
        lines.insert(0, line(f"⚠️ {RESTORED}"))
    content: list[Block] = [rich(line("🗂️ ", bold(shorten(title, 200))), *lines)]
    if why == "run":
        started = f"started by {blocks.mention(questions[0].requesters[0])}"
        content.append(context(fold.root_id, started))
    if waiting:
        content.append(review_list.opener("Review…", fold.subject or ""))
    if small_print := [*await _awaited(presenter, summary), *_tally(questions)]:
        content.append(context(*small_print))
    return Message(title, content)


async def _awaited(presenter: Presenter, summary: FoldSummary) -> list[str]:
    names = [who for each in summary.samples for who in (await presenter.card(each)).approvers]
    who = awaited(list(dict.fromkeys(names)))
    return [f"Waiting for {who}"] if who else []


def _tally(questions: list[Question]) -> list[str]:
    counts = Counter(state for each in questions for state in _states(each))
    by = [who.id for each in questions if each.decision for who in each.decision.by]
    people = [f"answered by {blocks.mentions(list(dict.fromkeys(by)))}"] if by else []
    return [*(f"{count:,} {state}" for state, count in sorted(counts.items())), *people]


def _states(question: Question) -> list[str]:
    if decision := question.decision:
        said = {True: "approved", False: "denied", None: "answered"}[decision.approved]
        return [said, *["*failed* after approval"] * question.work_failed]
    if question.status != "open":
        return ["expired" if question.status == "expired" else "withdrawn"]
    flags = {
        "*stale*": question.stale,
        "*urgent*": question.ask.urgency == "high",
        "with a vote": question.votes or question.passed,
        "that *too few people may answer*": question.unreachable,
    }
    return [state for state, holds in flags.items() if holds]
