"""What a sender is given: a notice, with its subject as it stands now."""

from dataclasses import dataclass
from typing import Protocol

from sayso.commands.dialogs import Dialogs
from sayso.queries.summaries import FoldSummary, QuestionSummary, RunSummary, Summaries
from sayso.records.grants import Grant
from sayso.records.notices import Notice
from sayso.records.runs import Caller, Run
from sayso.records.sending import SendResult
from sayso.store import grants
from sayso.store.store import Store


@dataclass
class NoticeView:
    notice: Notice
    question: QuestionSummary | None = None
    """Of a card, a nudge or a comment."""
    fold: FoldSummary | None = None
    """Of a card that stands for many questions."""
    run: RunSummary | None = None
    """Of a status, a result or a failure, and of a closed card that stands for its status."""
    grant: Grant | None = None
    card: Notice | None = None
    """Of a status: the card that stands for it, or that could."""
    has_spoken: bool = False
    """Of a status that is not posted: its run has said something."""
    thread: Notice | None = None
    """The message that it goes under, if that has been posted."""
    started_in: Caller | None = None
    """Whoever started its run in a thread, if it belongs there once it is in their channel."""
    offers_options: bool = False
    """The dialog that said it still waits for one of its options."""
    last_typed_in: str | None = None
    """The route by which the dialog's partner last typed."""


class Sender(Protocol):
    async def send(self, view: NoticeView) -> SendResult:
        """Show people a notice or, if it has a receipt, bring what they see up to date."""
        ...


async def view_of(notice: Notice, summaries: Summaries, dialogs: Dialogs) -> NoticeView:
    view, data = NoticeView(notice), notice.data
    match notice.type:
        case "card" if notice.is_fold:
            view.fold = await summaries.fold(notice.subject or "")
        case "card" | "nudge" | "comment":
            question = await summaries.questions.get(notice.subject or data["question_id"])
            view.question = await summaries.question(question)
            if question.status != "open" and await _stands_for_status(notice, summaries):
                view.run = await summaries.run(await summaries.status.run(notice.root_id))
        case "status" | "result":
            run = await summaries.status.run(notice.subject or notice.root_id)
            view.run = await summaries.run(run)
            if notice.type == "status":
                await _add_card(view, run, summaries.store)
        case "alert" if notice.subject:
            view.run = await summaries.run(await summaries.status.run(notice.subject))
        case "grant":
            view.grant = await grants.get(summaries.store.database, notice.subject or "")
        case "said" if notice.subject:
            run_id, _, seq = notice.key.partition(":")
            view.offers_options = int(seq) == await dialogs.offer(run_id)
    if not notice.receipt and _follows_its_run(notice):
        root = view.run.run if view.run else await summaries.store.run(notice.root_id)
        view.started_in = root.origin.caller if root and root.origin.caller.thread else None
    if (thread := data.get("thread")) and not notice.receipt:
        heads = await summaries.posted(thread)
        view.thread = next((each for each in heads if each.address == notice.address), None)
        if data.get("to_partner"):
            heard = await summaries.store.journal(thread, ["heard"], last=20)
            typed = [each.data["route"] for each in heard if not each.data["clicked"]]
            view.last_typed_in = typed[-1] if typed else None
    return view


def _follows_its_run(notice: Notice) -> bool:
    """An escalation is to be seen by all, and a dialog has a thread of its own."""
    match notice.type:
        case "card":
            return notice.data.get("why") != "escalated"
        case "status":
            return notice.subject == notice.root_id
        case "said":
            return notice.data.get("thread") == notice.root_id
        case other:
            return other == "result"


async def _stands_for_status(card: Notice, summaries: Summaries) -> bool:
    heads = await summaries.posted(card.root_id)
    return any((each.receipt or {}).get("card") == card.key for each in heads)


async def _add_card(view: NoticeView, run: Run, store: Store) -> None:
    receipt = view.notice.receipt
    if receipt and "card" in receipt:
        copies = await store.outbox.about(receipt["question"])
        view.card = next((each for each in copies if each.key == receipt["card"]), None)
    elif not receipt and view.notice.address == run.origin.caller.channel and not run.partner:
        card = await store.outbox.only_card(run.id)
        view.card = None if card and card.folded_into else card
        view.has_spoken = bool(await store.journal(run.id, ["said"], last=1))
