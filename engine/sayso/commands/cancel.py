"""Cancelling a run, with all that runs under it."""

from dataclasses import dataclass

from sayso.base.clock import Clock
from sayso.base.errors import TooLate
from sayso.execution.lifecycle import interrupt
from sayso.policies.directory import Directory, find_person
from sayso.records.effects import CallAction
from sayso.records.events import RunCancelled
from sayso.records.runs import Caller, Run
from sayso.store.change import Change
from sayso.store.store import Store


@dataclass(frozen=True)
class Cancelling:
    store: Store
    directory: Directory
    clock: Clock

    async def cancel(self, run_id: str, caller: Caller) -> list[str]:
        """Returns the actions whose calls are under way, which cannot be called back."""
        name, told = (await find_person(self.directory, caller.who)).name, set[str]()

        async def decide(change: Change) -> list[Run]:
            run = await self.store.run(run_id)
            assert run
            tree = (await self.store.listings.subtree(run)).values()
            # What a `finally` step started has to run however its ancestors end.
            unfinished = (x for x in tree if x.cleanup == run.cleanup and not x.finished)
            untold = [each for each in unfinished if each.id not in told]
            if not told:
                if not untold:
                    raise TooLate(f"{run.id} has already ended as {run.status}.")
                change.require_unfinished(untold[0])
                change.record(RunCancelled(at=self.clock.now(), run=run, by=caller))
            for each in untold:
                interrupt(change, each.id, name)
            return untold

        # Again after the commit, since a child may have been born just before it.
        while untold := await self.store.transact(decide):
            told |= {each.id for each in untold}
        started = (x for x in await self.store.unfinished.started_effects() if x.run_id in told)
        calls = (x.request for x in started if not x.cleanup)
        return sorted({call.action for call in calls if isinstance(call, CallAction)})
