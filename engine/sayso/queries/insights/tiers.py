"""Tiers that the record supports: a range of a number in which people approved every call."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from sayso.actions.gate import NO_POLICY, Gate
from sayso.base.records import Record
from sayso.base.values import Json, JsonObject, as_text, is_number
from sayso.queries.insights.backtest import Impact
from sayso.queries.insights.cases import Case, History
from sayso.queries.insights.draft import Draft, Rule

FEWEST_CALLS, FEWEST_DAYS = 50, 5
"""One afternoon's batch, approved in one go, is not yet a habit."""
_MOST_ARGUMENTS = 20
_PLAIN_NAME = re.compile(r"[A-Za-z]\w*")
_IDENTIFIER = re.compile(r"(^|_)(id|number|no|code|port|version|year|pr)$|[a-z](Id|ID|Number)$")


class Suggestion(Record):
    action: str
    text: str
    approval: list[JsonObject]
    """The action's whole gate, with the new tier in its place."""
    backtest: Impact


@dataclass(slots=True)
class _Band:
    """Approved values that agree in their first two digits."""

    lowest: float
    highest: float
    count: int = 0
    days: set[int] = field(default_factory=set)


@dataclass
class _Number:
    """What people said of one argument's values."""

    seen: int = 0
    lowest_objected: float = math.inf
    bands: dict[str, _Band] = field(default_factory=dict)

    def approved(self, value: float, at: float) -> None:
        key = f"{value:.2g}"
        band = self.bands.get(key) or self.bands.setdefault(key, _Band(value, value))
        band.lowest, band.highest = min(band.lowest, value), max(band.highest, value)
        band.count += 1
        if len(band.days) < FEWEST_DAYS:
            band.days.add(int(at // 86_400))

    def safe_range(self) -> _Band | None:
        below = [each for each in self.bands.values() if each.highest < self.lowest_objected]
        count, days = sum(x.count for x in below), {day for x in below for day in x.days}
        if count < FEWEST_CALLS or len(days) < FEWEST_DAYS:
            return None
        return _Band(min(x.lowest for x in below), max(x.highest for x in below), count)


class Evidence:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._calls = draft, Counter[str]()
        self._rules: dict[str, Rule] = {}
        self._numbers = defaultdict[str, dict[str, _Number]](dict)

    def add(self, case: Case) -> None:
        if not (name := case.action):
            return
        if not (rule := self._rules.get(name) or self._draft.rule(case)) or not rule.gates.gated:
            return
        self._rules[name], numbers = rule, self._numbers[name]
        self._calls[name] += 1
        objected, policy = case.objection, _mildest(rule)
        approved = [(each.verdict, each.policy) for each in case.cards] == [("approved", policy)]
        for key, value in case.arguments.items():
            if not is_number(value) or abs(value) >= 1e15:
                continue
            if key not in numbers and len(numbers) < _MOST_ARGUMENTS:
                numbers[key] = _Number()
            if number := numbers.get(key):
                number.seen += 1
                if objected:
                    number.lowest_objected = min(number.lowest_objected, value)
                elif approved:
                    number.approved(value, case.at)

    async def suggestions(self, history: History) -> list[Suggestion]:
        """Only those whose own back-test saves cards and misses nothing."""
        found = {name: each for name in sorted(self._rules) if (each := self._suggest(name))}
        if not found:
            return []
        gates = {name: Gate.model_validate(each.approval) for name, each in found.items()}
        draft = self._draft.with_gates(gates)
        async for cases in history.cases():
            for case in cases:
                if case.action in found and (judgement := await draft.judge(case)):
                    found[case.action].backtest.add(case, judgement)
        return [
            each
            for each in found.values()
            if each.backtest.saved >= FEWEST_CALLS
            and not (each.backtest.missed or each.backtest.doubtful)
        ]

    def _suggest(self, action: str) -> Suggestion | None:
        rule, numbers = self._rules[action], self._numbers[action]
        # A number that the gate already reads is known to measure the risk.
        names = [x for x in numbers if x in rule.reads] or [
            x for x in numbers if not _IDENTIFIER.search(x)
        ]
        ranges = [
            (name, band)
            for name in filter(_PLAIN_NAME.fullmatch, names)
            if numbers[name].seen == self._calls[action] and (band := numbers[name].safe_range())
        ]
        # Nothing tells which of several numbers measures the risk.
        if not ranges or not rule.written or (len(names) > 1 and not rule.reads & set(names)):
            return None
        name, band = min(ranges, key=lambda each: each[1].count)
        bounds = {"greaterOrEqual": band.lowest, "lessOrEqual": band.highest}
        when = {"and": [{operator: [f"@input.{name}", x]} for operator, x in bounds.items()]}
        tiers, policy = _tiers(rule.written.source["approval"]), _mildest(rule)
        place = max(index for index, tier in enumerate(tiers) if tier["policy"] == policy)
        tiers.insert(place, {"when": when, "policy": NO_POLICY})
        text = (
            f"All {band.count:,} calls of {action} that the policy {policy} decided, with {name} "
            f"from {as_text(band.lowest)} to {as_text(band.highest)}, were approved unchanged."
        )
        return Suggestion(action, text, tiers, Impact(action))


def _mildest(rule: Rule) -> str:
    """The last that asks. A new tier goes just before it, so that the stricter ones still win."""
    gate = rule.gates.pinned.approval
    assert gate
    return gate.policies[-1]


def _tiers(written: Json) -> list[JsonObject]:
    if isinstance(written, list):
        return list(written)
    return [{"policy": Gate.model_validate(written).policies[0]}]
