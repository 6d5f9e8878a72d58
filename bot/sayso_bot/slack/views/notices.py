"""The message that each type of notice stands for."""

from dataclasses import replace

from sayso.base.principals import is_user
from sayso.interface.sending import NoticeView
from sayso.interface.views import QuestionSummary, RunSummary
from sayso.records.notices import Notice
from sayso_bot.slack import attachments
from sayso_bot.slack.views import blocks, cards, comments, folds, grants, review, run_messages
from sayso_bot.slack.views.blocks import Message, context
from sayso_bot.slack.views.presenter import Presenter, retry_offer


async def message(presenter: Presenter, view: NoticeView) -> Message | None:
    """None if there is nothing to say any more."""
    notice = view.notice
    match notice.type:
        case "card" if view.fold:
            return await folds.message(presenter, notice, view.fold)
        case "card" if view.question:
            return await _card(presenter, notice, view.question, view.run)
        case "nudge" if view.question:
            return presenter.nudge(view.question, notice.address)
        case "comment" if view.question:
            return comments.message(view.question.question, notice.data)
        case "status" if view.run:
            return await presenter.status(view.run, view.run.gist)
        case "result" if view.run:
            run, phase = view.run.run, view.run.situation.phase
            url = presenter.console.run(run.id)
            return run_messages.result(run, phase, view.run.report, url)
        case "said":
            return run_messages.said(notice.data, notice.key if view.offers_options else None)
        case "grant" if view.grant:
            return grants.summary(view.grant)
        case _:
            return _alert(notice, view.run)


def _alert(notice: Notice, run: RunSummary | None) -> Message:
    text = f"🔔 {notice.data['text']}"
    more = [context(f"`/sayso trace {notice.root_id}`")] if notice.root_id else []
    if until := notice.data.get("until"):
        more.append(context(f"Until {blocks.when(until - 1)}"))
    more += retry_offer(run) if run else []
    return Message(text, [*blocks.just_text(text).blocks, *more])


async def _card(
    presenter: Presenter, notice: Notice, summary: QuestionSummary, run: RunSummary | None
) -> Message | None:
    question = summary.question
    escalated = notice.data.get("why") == "escalated"
    # A channel's first card is also the record of a decision, so it is posted even if late.
    record = question.status == "settled" and not (
        escalated or notice.error or is_user(notice.address)
    )
    if notice.receipt is None and question.status != "open" and not record:
        return None
    card = await presenter.card(summary)
    if run:
        status = await presenter.status(run, run.gist, on_card=True)
        below = [{"type": "divider"}, *status.blocks]
        above = card.message(room=blocks.MESSAGE_ROOM - blocks.size(below))
        return replace(above, blocks=[*above.blocks, *below])
    message = card.message(escalated=escalated)
    may_upload = attachments.SCOPE in (presenter.workspace.scopes or ())
    if may_upload and question.status == "open" and cards.is_cut(message.blocks, question.id):
        return replace(message, attachment=review.file_text(question))
    return message
