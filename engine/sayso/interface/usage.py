"""What models were used for, and what that cost."""

from sayso.interface.parts import Area
from sayso.queries.audit import Period
from sayso.records.runs import Run
from sayso.records.spending import Spending
from sayso.records.usage import UsageBy
from sayso.store import spending


class Usage(Area):
    async def by(self, what: UsageBy, period: Period) -> list[Spending]:
        """In the caller's org, pruned runs included. A call counts for the workflow at its root."""
        self._rights.require_whole("Usage is")
        since, until = period.bounds(self._parts.clock.now())
        database = self._parts.store.database
        return await spending.grouped(database, self._caller.org, what, since, until)

    async def of_run(self, run: Run) -> Spending:
        """With the runs under it."""
        readable = await self._rights.readable(run)
        return Spending.total(await spending.of_run(self._parts.store.database, readable))
