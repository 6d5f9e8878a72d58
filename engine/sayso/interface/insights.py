"""What the audit of the caller's org teaches. Nothing here changes anything."""

from collections.abc import Sequence

from sayso.base.progress import Progress, unwatched
from sayso.base.records import Record
from sayso.base.sharing import pause, sharing
from sayso.config.catalog import Catalog
from sayso.config.config import Config
from sayso.interface.parts import Area
from sayso.queries.audit import Period
from sayso.queries.insights.backtest import Backtest, backtest
from sayso.queries.insights.cases import History
from sayso.queries.insights.draft import Draft
from sayso.queries.insights.figures import Dimension, Figures, Grouping
from sayso.queries.insights.tiers import Evidence, Suggestion
from sayso.records.spending import Spending
from sayso.store import spending


class Summary(Record):
    gates: list[Figures]
    policies: list[Figures]
    suggestions: list[Suggestion]


class Trends(Record):
    figures: dict[tuple[Dimension, ...], list[Figures]]
    """By definition, by policy, and by each of those and the day."""
    spending: dict[tuple[str, str], Spending]
    """By definition and day."""
    suggestions: list[Suggestion]


_TRENDS: list[tuple[Dimension, ...]] = [
    ("definition",),
    ("policy",),
    ("definition", "day"),
    ("policy", "day"),
]


class Insights(Area):
    async def figures(self, period: Period, by: Sequence[Dimension]) -> list[Figures]:
        """One row for each combination that occurred. With `day` (UTC) they make a series."""
        grouping = Grouping(by)
        await sharing(_feed, self._history(period), grouping)
        return grouping.figures()

    async def summary(
        self, period: Period, config: Config | None = None, progress: Progress = unwatched
    ) -> Summary:
        """Tiers are suggested for the gates of `config`, which by default is the engine's."""
        history = self._history(period, progress)
        gates, policies = Grouping(["gate"]), Grouping(["policy"])
        evidence = Evidence(self._draft(config or self._parts.catalogs.config))
        await sharing(_feed, history, gates, policies, evidence)
        suggestions = await sharing(evidence.suggestions, history)
        return Summary(gates.figures(), policies.figures(), suggestions)

    async def trends(self, period: Period) -> Trends:
        """All that the console plots, from one reading of the audit."""
        history, groupings = self._history(period), {by: Grouping(by) for by in _TRENDS}
        evidence = Evidence(self._draft(self._parts.catalogs.config))
        await sharing(_feed, history, *groupings.values(), evidence)
        database = self._parts.store.database
        return Trends(
            {by: each.figures() for by, each in groupings.items()},
            await spending.daily(database, history.org, history.since, history.until),
            await sharing(evidence.suggestions, history),
        )

    async def backtest(
        self, period: Period, draft: Config, progress: Progress = unwatched
    ) -> Backtest:
        """Judge the record as if `draft` had replaced the files. What is registered stays."""
        return await sharing(backtest, self._history(period, progress), self._draft(draft))

    def _history(self, period: Period, progress: Progress = unwatched) -> History:
        self._rights.require_whole("The audit is")
        since, until = period.bounds(self._parts.clock.now())
        return History(self._parts.store.audit_scan, self._caller.org, since, until, progress)

    def _draft(self, config: Config) -> Draft:
        catalogs, scan = self._parts.catalogs, self._parts.store.audit_scan

        async def pinned_by(run_id: str) -> Catalog | None:
            version = await scan.version(run_id)
            return await catalogs.pinned(version) if version else None

        catalog = catalogs.under(config).live(self._caller.org)
        return Draft(catalog, config.settings.limits, pinned_by)


async def _feed(history: History, *readers: Grouping | Evidence) -> None:
    async for cases in history.cases():
        for case in cases:
            pause()
            for reader in readers:
                reader.add(case)
