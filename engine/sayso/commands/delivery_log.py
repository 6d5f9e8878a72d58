"""Why the last few deliveries to each definition did or did not start a run."""

from typing import Literal

from cachetools import TTLCache

from sayso.base.clock import Clock, iso
from sayso.base.ids import new_id
from sayso.base.masking import for_display
from sayso.base.values import shorten
from sayso.records.views import View
from sayso.store.change import Change
from sayso.store.store import Store

Outcome = Literal["started", "duplicate", "ignored", "failed", "refused"]

_KEPT = 20
_REFUSAL_SECONDS = 10


class DeliveryView(View):
    at: str
    outcome: Outcome
    reason: str = ""
    run_id: str | None = None
    event_id: str | None = None


class DeliveryLog:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store, self._clock = store, clock
        self._refused = TTLCache[tuple[str, str], bool](10_000, _REFUSAL_SECONDS, clock.now)

    async def add(self, change: Change, org: str, name: str, entry: DeliveryView) -> None:
        """For a delivery whose sender is proven."""
        scope = f"deliveries:{org}:{name}"
        kept = sorted(await self._store.marks(scope))
        for key in kept[: 1 - _KEPT]:
            change.release(scope, key)
        number = int(kept[-1].partition(":")[0]) + 1 if kept else 0
        change.mark(scope, f"{number:015}:{new_id('d')}", "", entry.model_dump())

    async def refuse(self, org: str, name: str, reason: str) -> None:
        """Anyone can cause this, so each of the few reasons has one row, and is seldom written."""
        scope = f"refused deliveries:{org}:{name}"
        if (scope, reason) not in self._refused:
            self._refused[scope, reason] = True
            change = Change()
            change.mark(scope, reason, "", self.entry("refused", reason).model_dump())
            await self._store.commit(change)

    def entry(
        self, outcome: Outcome, reason: str = "", run_id: str | None = None, event_id: str = ""
    ) -> DeliveryView:
        return DeliveryView(
            at=iso(self._clock.now()),
            outcome=outcome,
            reason=shorten(for_display(reason), 500),
            run_id=run_id,
            event_id=shorten(event_id, 100) or None,
        )

    async def latest(self, org: str, name: str) -> list[DeliveryView]:
        """Newest first."""
        proven = await self._store.marks(f"deliveries:{org}:{name}")
        refused = await self._store.marks(f"refused deliveries:{org}:{name}")
        found = [*(proven[key] for key in sorted(proven, reverse=True)[:_KEPT]), *refused.values()]
        return sorted(map(DeliveryView.model_validate, found), key=lambda x: x.at, reverse=True)
