"""What is written when a run begins, and when it is told to stop, whoever causes that."""

from sayso.base.values import JsonObject
from sayso.kinds.transition import STARTED_SEQ
from sayso.records.events import RunStarted
from sayso.records.runs import Cancelled, Entry, Run, Started
from sayso.store.change import Change


def begin_run(change: Change, run: Run, input: JsonObject) -> None:
    """`input` is what its definition has accepted."""
    run.journal_length = STARTED_SEQ + 1
    first = Entry(
        run_id=run.id, seq=STARTED_SEQ, at=run.created_at, type="started", data={"input": input}
    )
    change.create_run(run, first)
    change.send(run.id, "started", Started())
    change.record(RunStarted(at=run.created_at, run=run))


def interrupt(change: Change, run_id: str, by: str) -> None:
    """From this commit on, no transition that has not seen the cancellation can claim a call."""
    change.send(run_id, "cancel", Cancelled(by=by))
    change.interrupt_run(run_id)


def partner_named(input: JsonObject, requester: str) -> str:
    """Whom a dialog is to talk with, as an id or an e-mail address."""
    return str(input.get("person") or requester)
