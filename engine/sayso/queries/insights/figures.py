"""How many were asked, what they said and how long it took."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import Literal, TypeAlias

from sayso.base.clock import iso
from sayso.base.records import Record
from sayso.queries.insights.cases import GRANT_USED, Card, Case

Dimension: TypeAlias = Literal["gate", "policy", "definition", "day"]


class Figures(Record):
    of: dict[str, str]
    """The value of each dimension."""
    asked: int
    approved: int
    """Unchanged."""
    edited: int
    denied: int
    answered: int
    """With neither yes nor no, as a form is."""
    unanswered: int
    """Open, expired or withdrawn."""
    passed: int
    granted: int
    """Uses of a grant, each in place of a card."""
    median_seconds: float | None
    """To three digits."""
    slowest_seconds: float | None


class _Tally:
    def __init__(self) -> None:
        self.counts = Counter[str]()
        self.waits = Counter[float]()
        """Rounded, so that their number does not grow with that of the cards."""
        self.slowest: float | None = None

    def add(self, case: Case, card: Card | None) -> None:
        self.counts[card.verdict if card else case.route] += 1
        if card and card.waited is not None:
            self.waits[float(f"{card.waited:.3g}")] += 1
            self.slowest = max(self.slowest or 0, card.waited)

    def figures(self, of: dict[str, str]) -> Figures:
        median = None
        if waits := sorted(self.waits):
            reached = list(accumulate(self.waits[each] for each in waits))
            median = min(waits[bisect_left(reached, reached[-1] / 2)], self.slowest or 0)
        verdicts = ("approved", "edited", "denied", "answered", "unanswered")
        said = {each: self.counts[each] for each in verdicts}
        return Figures(
            of=of,
            asked=sum(said.values()),
            **said,
            passed=self.counts["passed"],
            granted=self.counts[GRANT_USED],
            median_seconds=median,
            slowest_seconds=self.slowest,
        )


class Grouping:
    """Figures for each combination of some dimensions. What lacks one of them is left out."""

    def __init__(self, by: Sequence[Dimension]) -> None:
        self._by = by
        self._tallies = defaultdict[tuple[str, ...], _Tally](_Tally)

    def add(self, case: Case) -> None:
        cards: Sequence[Card | None] = case.cards or [None]
        for card in cards:
            key = tuple([_value(each, case, card) for each in self._by])
            if all(key):
                self._tallies[key].add(case, card)

    def figures(self) -> list[Figures]:
        keys = sorted(self._tallies)
        return [self._tallies[x].figures(dict(zip(self._by, x, strict=True))) for x in keys]


def _value(dimension: Dimension, case: Case, card: Card | None) -> str:
    if dimension == "gate":
        return case.action or ""
    if dimension == "policy":
        return card.policy if card else case.policy or ""
    return case.chain[0] if dimension == "definition" else iso(case.at)[:10]
