"""Calls of one action from outside. Each is a run, so it passes the same gate as any other.

A model has no idempotency key to give, so for `join` the call itself is the key: it stands for one
run until that run's result is collected.
"""

from dataclasses import dataclass
from typing import NamedTuple

from sayso.base.clock import Clock, iso
from sayso.base.values import JsonObject, fingerprint
from sayso.commands.start import Starter
from sayso.kinds.single_call import NAME
from sayso.queries.status import Status
from sayso.records.runs import Caller, Run
from sayso.registry.catalogs import Catalogs
from sayso.store.change import Change
from sayso.store.store import Once, Store

_WARNS_FOR = 24 * 3600


class Joined(NamedTuple):
    """A model's call, and the run that makes it."""

    run: Run
    action: str
    arguments: JsonObject
    joinable: bool = True
    """The same call may be leading to this run."""
    repeats: str | None = None
    """The run in which the same call was lately made. Its result may have been lost on its way."""


@dataclass(frozen=True)
class SingleCalls:
    store: Store
    catalogs: Catalogs
    status: Status
    starter: Starter
    clock: Clock

    async def start(
        self,
        action: str,
        input: JsonObject,
        caller: Caller,
        requested_by: str | None,
        key: str | Once[Run] | None,
        by_model: bool,
    ) -> Run:
        source = {"name": NAME, "calls": action, "by_model": by_model}
        return await self.starter.start(source, input, caller, requested_by, key)

    async def join(self, action: str, arguments: JsonObject, caller: Caller) -> Joined:
        """The run of this same call whose result is yet to be collected, or else a new one."""
        # As the run will store them, so that a call that is found by its id has the same mark.
        secrets, limits = self.starter.secrets.of(caller.org), self.catalogs.limits
        arguments = await secrets.admit(arguments, "The input", limits)
        scope, call = _uncollected(caller), fingerprint([action, arguments])
        input: JsonObject = {"arguments": arguments}
        if left := await self.store.mark((scope, call)):
            return Joined(await self.status.run(left["value"]), action, arguments)
        if not self.catalogs.live(caller.org).is_gated(action):
            # Nobody is asked, so two at once are two calls. Only one that was left is joined.
            run = await self.start(action, input, caller, None, None, True)
            return Joined(run, action, arguments, joinable=False)
        # Read second, since a collection releases the one mark and sets the other in one commit.
        last, repeats = await self.store.mark((_latest(caller), call)), None
        if last and self.clock.now() - last["value"]["at"] < _WARNS_FOR:
            repeats, at = last["value"]["run"], iso(last["value"]["at"])
            input["warning"] = f"A second time? This same call was already made ({repeats}, {at})."
        once = Once(scope, call, lambda run: (run.id, run.id), self.status.run)
        run = await self.start(action, input, caller, None, once, True)
        return Joined(run, action, arguments, repeats=repeats)

    async def leave(self, joined: Joined, caller: Caller) -> None:
        """Have the same call join this run, although its action has no gate."""
        scope, call = _uncollected(caller), fingerprint([joined.action, joined.arguments])

        async def decide(change: Change) -> None:
            if not await self.store.mark((scope, call)):
                change.claim(scope, call, joined.run.id, joined.run.id)

        if not joined.joinable:
            await self.store.transact(decide)

    async def collect(self, joined: Joined, caller: Caller) -> None:
        """From now on the same call is a new one."""
        if not joined.joinable:
            return
        scope, call = _uncollected(caller), fingerprint([joined.action, joined.arguments])
        run = joined.run

        async def decide(change: Change) -> None:
            left = await self.store.mark((scope, call))
            if not left or left["value"] != run.id:
                return
            # So that the slower of two collectors cannot release the call's next run.
            change.claim(run.id, "collected", run.id)
            change.release(scope, call)
            if await self._was_tried(run):
                change.release(_latest(caller), call)
                change.claim(_latest(caller), call, run.id, {"run": run.id, "at": run.ended_at})

        await self.store.transact(decide)

    async def _was_tried(self, run: Run) -> bool:
        asked = await self.store.asked_under(run.id)
        approved = any(each.decision and each.decision.approved for each in asked)
        return approved or run.status == "completed"


def _uncollected(caller: Caller) -> str:
    return f"uncollected:{caller.org}:{caller.key_or_user}"


def _latest(caller: Caller) -> str:
    return f"collected:{caller.org}:{caller.key_or_user}"
