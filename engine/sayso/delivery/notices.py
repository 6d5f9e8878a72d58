"""Which notices a run and its questions give rise to."""

from collections.abc import Iterable

from sayso.base.masking import for_display
from sayso.base.principals import is_key
from sayso.base.values import Json, JsonObject, fingerprint, shorten
from sayso.records.effects import Place
from sayso.records.notices import AWAITED, BULK, URGENT, Notice
from sayso.records.questions import Question
from sayso.records.runs import Entry, Run
from sayso.store.change import Change


def priority_of(run: Run) -> int:
    """The same for all that goes into its thread, which keeps that in order."""
    caller = run.origin.caller
    return AWAITED if caller.channel and not (caller.key or is_key(caller.who)) else BULK


def show_status(change: Change, run: Run, now: float) -> None:
    """The root's one status message, under which its progress and result go."""
    _open_thread(change, run, run.root_id, run.channel, now)


def _open_thread(change: Change, run: Run, subject: str, address: str | None, now: float) -> None:
    key = f"{subject}@{address}"
    if address:
        head = Notice(key=key, type="status", root_id=run.root_id, subject=subject, address=address)
        change.notify(head.replace(priority=priority_of(run)), now)


def show_said(change: Change, run: Run, said: Entry) -> None:
    data, key = said.data, f"{run.id}:{said.seq}"
    thread, address = (run.id, run.partner) if data["to_partner"] else (run.root_id, run.channel)
    if data["channel"]:
        address = data["channel"]
    elif address and not is_key(address):
        _open_thread(change, run, thread, address, said.at)
        change.refresh(thread, said.at)  # Its head may be holding back for a card.
        data = data | {"thread": thread}
    else:
        return
    subject = key if data["options"] else None
    notice = Notice(
        key=key, type="said", root_id=run.root_id, subject=subject, address=address, data=data
    )
    change.notify(notice.replace(priority=priority_of(run)), said.at)


def show_result(change: Change, run: Run, now: float) -> None:
    if run.channel:
        key = f"{run.id}:result"
        data = {"thread": run.id}
        notice = Notice(key=key, type="result", root_id=run.id, address=run.channel, data=data)
        change.notify(notice.replace(priority=priority_of(run)), now)


def show_failure(change: Change, run: Run, operators: list[str], now: float) -> None:
    """To the operators, and to a requester who has no thread in which to read it."""
    in_thread = run.origin.caller.channel and run.id == run.root_id
    people = [
        who for who in [*operators, *([] if in_thread else run.requesters)] if not is_key(who)
    ]
    text = f"{run.chain[-1]} failed: {shorten(run.error or '', 1_000)}"
    if not (people or in_thread) and run.channel:
        people, text = [run.channel], f"{run.chain[-1]} failed."
    subject = None if run.parent_id else run.id  # So that it offers a retry, until there is one.
    alert(change, people, f"{run.id}:failed", run.root_id, text, now, subject=subject)


def show_card(
    change: Change,
    question: Question,
    address: str,
    now: float,
    *,
    priority: int = BULK,
    **data: Json,
) -> None:
    key = f"{question.id}:{data.get('round', 0)}@{address}"
    card = Notice(
        key=key,
        type="card",
        root_id=question.root_id,
        subject=question.id,
        address=address,
        data=data,
        priority=URGENT if question.ask.urgency == "high" else priority,
    )
    change.notify(card, now)


def show_comment(
    change: Change, question: Question, place: Place, readers: list[str], *, for_agent: bool
) -> None:
    """The question's latest comment, in the thread of its card."""
    number = len(question.comments) - 1
    which = {"question_id": question.id, "thread": question.id, "number": number}
    notice = Notice(
        key=f"{question.id}:comment:{number}@{place.address}",
        type="comment",
        root_id=question.root_id,
        address=place.address,
        data=which | {"readers": readers, "for_agent": for_agent, "under_card": place.under_card},
        priority=AWAITED,
    )
    change.notify(notice, question.comments[number].at)


def thread_scope(thread: str) -> str:
    """Of the marks that say which cards and runs are in a thread."""
    return f"thread:{thread}"


def keep_thread(change: Change, card: Notice, thread: str) -> None:
    shows = {"fold" if card.is_fold else "question": card.subject}
    change.mark(thread_scope(thread), card.key, card.root_id, shows)


def adopt(change: Change, like: Notice, address: str, receipt: JsonObject, now: float) -> None:
    """Keep current a copy of a message that is known only because someone clicked it."""
    own = {"key": f"{like.subject}:{fingerprint(receipt)}", "address": address, "receipt": receipt}
    data = {} if like.type == "card" and not like.is_fold else like.data
    change.notify(like.replace(**own, data=data, error=None), now)


def nudge(change: Change, question: Question, address: str, round: int, now: float) -> None:
    key, data = f"{question.id}:{round}@{address}", {"question_id": question.id}
    change.notify(
        Notice(key=key, type="nudge", root_id=question.root_id, address=address, data=data), now
    )


def alert(
    change: Change,
    people: Iterable[str],
    key: str,
    root_id: str,
    text: str,
    now: float,
    *,
    subject: str | None = None,
    **data: Json,
) -> None:
    """Tell people, once for each key, that something needs them."""
    data = {"text": for_display(text), **data}
    notice = Notice(key=key, type="alert", root_id=root_id, subject=subject, address="", data=data)
    spread(change, notice, people, now)


def spread(change: Change, notice: Notice, addresses: Iterable[str], now: float) -> None:
    """One copy for each address. The outbox spreads a group's copy over its members in turn."""
    key = notice.key.removesuffix(f"@{notice.address}")
    for address in addresses:
        if not is_key(address):
            copy = notice.replace(key=f"{key}@{address}", address=address)
            change.notify(copy, now)
