"""Cancelling a run, with all that runs under it."""

from sayso.errors import TooLate
from sayso.notices import AuditEntry
from sayso.runs import Caller, Cancelled, Run
from sayso.runtime.services import Services
from sayso.store.change import Change


def interrupt(change: Change, run_id: str, by: str) -> None:
    """From this commit on, no transition that has not seen the cancellation can claim a call."""
    change.send(run_id, "cancel", Cancelled(by=by))
    change.interrupt_run(run_id)


async def cancel(services: Services, run: Run, caller: Caller, name: str) -> None:
    tree = (await services.store.listings.subtree(run)).values()
    # What a `finally` step started has to run however its ancestors end.
    unfinished = [each for each in tree if each.cleanup == run.cleanup and not each.finished]
    if not unfinished:
        raise TooLate(f"{run.id} has already ended as {run.status}.")
    change = Change()
    for each in unfinished:
        interrupt(change, each.id, name)
    now = services.clock.now()
    change.audit(AuditEntry.by(caller, "cancelled", now, root_id=run.root_id, run_id=run.id))
    await services.store.commit(change)
