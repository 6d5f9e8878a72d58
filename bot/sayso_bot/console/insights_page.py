"""Plots and figures for operators, and live grants for whoever they concern."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import Literal

from aiohttp import web
from pydantic import Field

from sayso.base.clock import iso
from sayso.base.specs import Spec
from sayso.interface import Period
from sayso.interface.views import Trends
from sayso.policies.grants import describe
from sayso.records.runs import DEFAULT_ORG
from sayso.records.spending import Spending
from sayso_bot.console import plots
from sayso_bot.console.background import BACKGROUND
from sayso_bot.console.visit import Visit

_DAY, _MOST_GRANTS = 86_400, 100


class Choice(Spec):
    days: Literal["7", "30", "90"] = "30"
    by: Literal["definition", "policy"] = "definition"
    only: str | None = Field(None, max_length=200)
    org: str = Field(DEFAULT_ORG, max_length=200)


@dataclass(frozen=True)
class Drawn:
    trends: Trends
    at: float
    plots: list[plots.Plot]
    costs: dict[str, Spending]
    """By definition."""


async def insights(visit: Visit) -> web.Response:
    choice, grants = visit.asked(Choice), await visit.me.grants.live()
    return await visit.page(
        "insights.html",
        choice=choice,
        drawn=await _drawn(visit, choice) if visit.me.caller.operator else None,
        grants=[(each, describe(each)) for each in grants[:_MOST_GRANTS]],
        more_grants=len(grants[_MOST_GRANTS:]),
    )


async def _drawn(visit: Visit, choice: Choice) -> Drawn | None:
    """Every operator sees the same, so they share the work."""
    engine, background = visit.service.engine, visit.request.app[BACKGROUND]
    me = engine.session(visit.me.caller.replace(org=choice.org))
    first = _days(engine.clock.now(), int(choice.days))[0]
    count = partial(me.insights.trends, Period(since=first))
    counted = await background.latest(("trends", choice.org, choice.days), count, engine.clock)
    if counted is None:
        return None
    trends, days = counted.value, _days(counted.at, int(choice.days))
    spent = defaultdict[str, list[Spending]](list)
    for (name, _), spending in trends.spending.items():
        spent[name].append(spending)
    costs = {name: Spending.total(each) for name, each in spent.items()}
    drawn = await asyncio.to_thread(plots.draw, trends, days, choice.by, choice.only)
    return Drawn(trends, counted.at, drawn, costs)


def _days(now: float, count: int) -> list[str]:
    return [iso(now - back * _DAY)[:10] for back in reversed(range(count))]
