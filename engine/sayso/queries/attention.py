"""Runs in a line each, and those of them that somebody should look at."""

import asyncio
from dataclasses import dataclass, replace

from sayso.base.sharing import sharing
from sayso.queries.finding import Finder, RunSearch
from sayso.queries.phases import Phase
from sayso.queries.status import Status
from sayso.records.runs import Run
from sayso.store.listings import RunFilter

_DAY = 86_400


@dataclass(frozen=True)
class RunLine:
    run: Run
    phase: Phase
    gist: str


async def run_lines(status: Status, runs: list[Run]) -> list[RunLine]:
    async def line(run: Run) -> RunLine:
        return RunLine(run, (await status.situation(run)).phase, await status.gist(run))

    return await asyncio.gather(*(sharing(line, each) for each in runs))


async def in_trouble(finder: Finder, among: RunFilter, limit: int) -> list[Run]:
    """Parked, stale or retrying, and then those that have failed in the last day."""
    rights = finder.rights
    # The start bounds the search, since no index has the end.
    failed = RunSearch(status="failed", since="30d"), replace(among, ended_since=finder.now - _DAY)
    found = [
        *await finder.runs(RunSearch(status="parked"), among, limit, None),
        *await finder.runs(RunSearch(status="stale"), among, limit, None),
        *await rights.access.store.listings.retrying(await rights.narrow(RunFilter(None))),
        *await finder.runs(*failed, limit, None),
    ]
    return list({each.id: each for each in found}.values())[:limit]
