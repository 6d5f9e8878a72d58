"""What the audit of the caller's org teaches. Nothing here changes anything."""

from collections.abc import Sequence

from sayso.base.records import Record
from sayso.base.sharing import sharing
from sayso.config.catalog import Catalog
from sayso.config.config import Config
from sayso.interface.parts import Area
from sayso.queries.audit import Period
from sayso.queries.insights.backtest import Backtest, backtest
from sayso.queries.insights.cases import History, Progress
from sayso.queries.insights.draft import Draft
from sayso.queries.insights.figures import Dimension, Figures, Grouping
from sayso.queries.insights.tiers import Evidence, Suggestion


class Summary(Record):
    gates: list[Figures]
    policies: list[Figures]
    suggestions: list[Suggestion]


class Insights(Area):
    async def figures(self, period: Period, by: Sequence[Dimension]) -> list[Figures]:
        """One row for each combination that occurred. With `day` (UTC) they make a series."""
        grouping = Grouping(by)
        await sharing(_feed, self._history(period, None), grouping)
        return grouping.figures()

    async def summary(
        self, period: Period, config: Config | None = None, progress: Progress | None = None
    ) -> Summary:
        """Tiers are suggested for the gates of `config`, which by default is the engine's."""
        history = self._history(period, progress)
        gates, policies = Grouping(["gate"]), Grouping(["policy"])
        evidence = Evidence(self._draft(config or self._parts.catalogs.config))
        await sharing(_feed, history, gates, policies, evidence)
        suggestions = await sharing(evidence.suggestions, history)
        return Summary(gates.figures(), policies.figures(), suggestions)

    async def backtest(
        self, period: Period, draft: Config, progress: Progress | None = None
    ) -> Backtest:
        """Judge the record as if `draft` had replaced the files. What is registered stays."""
        return await sharing(backtest, self._history(period, progress), self._draft(draft))

    def _history(self, period: Period, progress: Progress | None) -> History:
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
            for reader in readers:
                reader.add(case)
