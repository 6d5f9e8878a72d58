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
        gist, retry = await status.gist(run), await status.retried_as(run)
        gist = f"retried as {retry}  {gist}" if retry else gist
        return RunLine(run, (await status.situation(run)).phase, gist)

    return await asyncio.gather(*(sharing(line, each) for each in runs))


async def in_trouble(finder: Finder, among: RunFilter, limit: int) -> list[Run]:
    """Parked, stale or retrying, and then those that failed in the last day and have no retry."""
    rights = finder.rights
    # The start bounds the search, since no index has the end.
    lately = replace(among, ended_since=finder.now - _DAY, not_retried=True)
    found = [
        *await finder.runs(RunSearch(status="parked"), among, limit, None),
        *await finder.runs(RunSearch(status="stale"), among, limit, None),
        *await rights.access.store.listings.retrying(await rights.narrow(RunFilter(None))),
        *await finder.runs(RunSearch(status="failed", since="30d"), lately, limit, None),
    ]
    return list({each.id: each for each in found}.values())[:limit]
