"""Cancelling a run, with all that runs under it."""

from sayso.base.errors import TooLate
from sayso.interface.services import Services
from sayso.records.notices import AuditEntry
from sayso.records.runs import Caller, Cancelled, Run
from sayso.store.change import Change


def interrupt(change: Change, run_id: str, by: str) -> None:
    """From this commit on, no transition that has not seen the cancellation can claim a call."""
    change.send(run_id, "cancel", Cancelled(by=by))
    change.interrupt_run(run_id)


async def cancel(services: Services, run: Run, caller: Caller, name: str) -> None:
    change, now, told = Change(), services.clock.now(), set[str]()
    change.audit(AuditEntry.by(caller, "cancelled", now, root_id=run.root_id, run_id=run.id))
    # Again after the commit, since a child may have been born just before it.
    while untold := await _unfinished(services, run) - told:
        for run_id in untold:
            interrupt(change, run_id, name)
        await services.store.commit(change)
        change, told = Change(), told | untold
    if not told:
        raise TooLate(f"{run.id} has already ended as {run.status}.")


async def _unfinished(services: Services, run: Run) -> set[str]:
    tree = (await services.store.listings.subtree(run)).values()
    # What a `finally` step started has to run however its ancestors end.
    return {each.id for each in tree if each.cleanup == run.cleanup and not each.finished}
