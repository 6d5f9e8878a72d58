"""The plots, as SVG that the page's own style sheet colours. Call `draw` in a thread."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache
from typing import Any, Literal, TypeAlias
from xml.etree import ElementTree

from markupsafe import Markup

from sayso.base.clock import format_duration
from sayso.interface.views import Trends
from sayso.records.spending import dollars

Values: TypeAlias = tuple[float | None, ...]
Unit: TypeAlias = Literal["count", "seconds", "dollars"]

_MOST_SERIES = 5
_OUTCOMES = ("approved", "edited", "denied", "answered", "unanswered")
_WRITERS: dict[Unit, Callable[[float], str]] = {
    "count": "{:,.0f}".format,
    "seconds": format_duration,
    "dollars": dollars,
}
_TIME_STEPS = (1, 5, 15, 60, 300, 900, 1_800, 3_600, 7_200, 21_600, 43_200, 86_400, 604_800)


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    series: list[str]
    svg: Markup | None
    """None if it would be empty. It holds dates and numbers, and nobody's text."""


def draw(
    trends: Trends, days: list[str], by: Literal["definition", "policy"], only: str | None
) -> list[Plot]:
    rows = [each for each in trends.figures[by, "day"] if only in (None, each.of[by])]
    asked, waits, outcomes, costs = (defaultdict[str, dict[str, float]](dict) for _ in range(4))
    for each in rows:
        name, day = each.of[by], each.of["day"]
        asked[name][day] = each.asked
        if each.median_seconds is not None:
            waits[name][day] = each.median_seconds
        for outcome in _OUTCOMES:
            outcomes[outcome][day] = outcomes[outcome].get(day, 0) + getattr(each, outcome)
    spending = trends.spending.values()
    priced = any(each.known_cost for each in spending)
    for (name, day), spent in trends.spending.items():
        if by == "policy" or only in (None, name):
            costs[name][day] = spent.known_cost if priced else spent.unpriced_calls
    # So that a name has one colour in every plot.
    names = _largest(asked)
    spenders = _largest(costs)
    if by == "definition":
        names = spenders = list(dict.fromkeys([*names[: _MOST_SERIES - 2], *spenders, *names]))
    busiest = {name: waits.get(name, {}) for name in names[:_MOST_SERIES]}
    unpriced = any(each.unpriced_calls for each in spending)
    cost = "Model cost" + " by definition" * (by == "policy")
    if unpriced:
        cost += ", where the price is known" if priced else " is unknown, so these are calls"
    return [
        _plot("volume", "Questions asked", days, _with_others(asked, names), "count"),
        _plot("outcomes", "Outcomes", days, outcomes, "count"),
        _plot("waits", "Median wait for an answer", days, busiest, "seconds"),
        _plot("cost", cost, days, _with_others(costs, spenders), "dollars" if priced else "count"),
    ]


def _largest(series: dict[str, dict[str, float]]) -> list[str]:
    totals = {name: sum(each.values()) for name, each in series.items()}
    return sorted(filter(totals.get, totals), key=lambda name: (-totals[name], name))


def _with_others(
    series: dict[str, dict[str, float]], names: Sequence[str]
) -> dict[str, dict[str, float]]:
    others = Counter[str]()
    for name in names[_MOST_SERIES:]:
        others.update(series.get(name, {}))
    return {name: series.get(name, {}) for name in names[:_MOST_SERIES]} | {
        "all others": {**others}
    }


def _plot(
    name: str, title: str, days: list[str], series: dict[str, dict[str, float]], unit: Unit
) -> Plot:
    values = tuple(tuple(each.get(day) for day in days) for each in series.values())
    # An empty series keeps its place, and so its colour, but is not named.
    named = [name if any(each) else "" for name, each in zip(series, values, strict=True)]
    return Plot(name, title, named, _svg(tuple(days), values, unit) if any(named) else None)


@cache
def _pygal() -> Any:
    import pygal

    # Its import hook, which is only for maps, would warn at every failed import in the process.
    sys.meta_path = [x for x in sys.meta_path if not isinstance(x, pygal.PluginImportFixer)]
    return pygal


@lru_cache(100)
def _svg(days: tuple[str, ...], series: tuple[Values, ...], unit: Unit) -> Markup:
    pygal = _pygal()
    is_line, write = unit == "seconds", _WRITERS[unit]
    columns = ([value or 0 for value in day] for day in zip(*series, strict=True))
    step = _step(highest := max(map(max if is_line else sum, columns)), unit)
    marks = [step * number for number in range(int(-(-highest // step)) + 1)]
    labels = [f"{date.fromisoformat(day):%b} {int(day[-2:])}" for day in days]
    chart = (pygal.Line if is_line else pygal.StackedBar)(
        width=560,
        height=230,
        margin=12,
        css=[],
        js=[],
        show_legend=False,
        style=pygal.style.Style(label_font_size=14, major_label_font_size=14),
        x_labels=labels,
        x_labels_major=labels[-2 :: -max(len(days) // 5, 2)],
        show_minor_x_labels=False,
        truncate_label=-1,
        y_labels=marks,
        range=(0, marks[-1]),
        value_formatter=write,
        dots_size=3,
    )
    for values in series:
        chart.add("", [value if is_line else value or None for value in values])
    return _bare(chart.render_tree())


def _step(highest: float, unit: Unit) -> float:
    """A round distance between the lines across a plot."""
    lowest = -4 if unit == "dollars" else 0
    decimal = [each * 10.0**power for power in range(lowest, 13) for each in (1, 2, 5)]
    steps = (
        [*_TIME_STEPS, *(_TIME_STEPS[-1] * x for x in decimal)] if unit == "seconds" else decimal
    )
    return next(each for each in steps if each * 4 >= highest)


def _bare(svg: ElementTree.Element) -> Markup:
    """Without pygal's own script and styles, which the content security policy forbids."""
    for parent in list(svg.iter()):
        parent.attrib.pop("id", None)
        notes = {x.get("class"): x.text for x in parent if x.tag == "desc"}
        parent[:] = filter(_is_drawn, parent)
        if "value" in notes:  # A browser shows this under the pointer.
            ElementTree.SubElement(parent, "title").text = f"{notes['x_label']}: {notes['value']}"
    svg.attrib = {"viewBox": svg.attrib["viewBox"], "aria-hidden": "true"}
    return Markup(ElementTree.tostring(svg, encoding="unicode"))


def _is_drawn(part: ElementTree.Element) -> bool:
    unwanted = ("defs", "desc", "title", ElementTree.Comment)
    is_empty_bar = any(each.tag == "rect" and float(each.get("height", 1)) == 0 for each in part)
    return (
        part.tag not in unwanted
        and not is_empty_bar
        and "tooltip-overlay" not in part.get("class", "")
    )
