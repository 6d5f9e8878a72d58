"""Shorthand for a search."""

from sayso.interface import RunFilter
from sayso.interface.views import RunSearch


async def found(session, **given):
    """The ids, newest first."""
    return [run.id for run in await session.runs.search(RunSearch(**given), RunFilter(), 50)]
