"""What is written when a run begins, and when it is told to stop, whoever causes that."""

from sayso.base.sizes import size_of
from sayso.base.values import JsonObject
from sayso.delivery import notices
from sayso.execution import retries
from sayso.kinds.transition import STARTED_SEQ
from sayso.records.effects import Resumption
from sayso.records.events import RunStarted
from sayso.records.runs import Cancelled, Entry, Run, Started
from sayso.store.change import Change


def begin_run(
    change: Change, run: Run, input: JsonObject, resumes: Resumption | None = None
) -> None:
    """`input` is what its definition has accepted."""
    run.journal_length = STARTED_SEQ + 1
    run.stored_bytes = size_of(input)  # A child's root has counted it, as an effect.
    first = Entry(run.id, STARTED_SEQ, run.created_at, "started", {"input": input})
    inherited = retries.resume(run, resumes) if resumes else []
    change.create_run(run, first)
    for entry in inherited:
        change.append(entry)
    change.record(RunStarted(at=run.created_at, run=run))
    if run.id == run.root_id and run.origin.caller.channel:
        notices.show_status(change, run, run.created_at)
    change.send(run.id, "started", Started())


def interrupt(change: Change, run_id: str, by: str) -> None:
    """From this commit on, no transition that has not seen the cancellation can claim a call."""
    change.send(run_id, "cancel", Cancelled(by=by))
    change.interrupt_run(run_id)


def partner_named(input: JsonObject, requester: str) -> str:
    """Whom a dialog is to talk with, as an id or an e-mail address."""
    return str(input.get("person") or requester)
