"""Sums of model calls, and the words for them."""

from collections.abc import Iterable
from typing import Self

from sayso.base.records import Record

_SUMMED = ("calls", "input_tokens", "output_tokens", "seconds", "known_cost", "unpriced_calls")


class Spending(Record, kw_only=True):
    of: str | None = None
    """What its calls have in common, such as their model."""
    name: str | None = None
    """A requester's."""
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0
    known_cost: float = 0
    unpriced_calls: int = 0
    cost: float | None = None
    """In US dollars. None unless the cost of every call is known."""

    def __post_init__(self) -> None:
        self.known_cost = round(self.known_cost, 10)  # A sum of floats has stray digits.
        self.cost = None if self.unpriced_calls else self.known_cost

    @classmethod
    def total(cls, parts: Iterable["Spending"]) -> Self:
        parts = list(parts)
        return cls.from_json({name: sum(getattr(x, name) for x in parts) for name in _SUMMED})

    def cost_text(self) -> str:
        if not self.unpriced_calls:
            return dollars(self.known_cost)
        if self.unpriced_calls == self.calls:
            return "unknown"
        return f"{dollars(self.known_cost)} + unknown ({_calls(self.unpriced_calls)})"

    def text(self) -> str:
        tokens = self.input_tokens + self.output_tokens
        counted = f"{tokens:,} tokens ({self.input_tokens:,} in, {self.output_tokens:,} out)"
        return (
            f"{_calls(self.calls)}, {counted if tokens else 'tokens unknown'}, "
            f"{self.seconds:,.1f} s, cost {self.cost_text()}"
        )


class Budget(Record, kw_only=True):
    """What an agent may spend before it has to ask."""

    ceiling: float
    spent_before: Spending | None = None
    """By the runs that this one retries."""
    unpriced: bool = False
    """A person has let it go on although some of its cost is unknown."""

    def in_all(self, own: Iterable[Spending]) -> Spending:
        return Spending.total([*own, self.spent_before or Spending()])

    def is_reached_by(self, spent: Spending) -> bool:
        return spent.known_cost >= round(self.ceiling, 10)

    def allows(self, spent: Spending) -> bool:
        return not self.is_reached_by(spent) and (self.unpriced or not spent.unpriced_calls)


def dollars(amount: float) -> str:
    """A small cost must not read as none."""
    if 0 < amount < 0.0001:
        return "<$0.0001"
    return f"${amount:,.2f}" if amount >= 1 or amount == round(amount, 2) else f"${amount:.4f}"


def _calls(count: int) -> str:
    return f"{count:,} call{'' if count == 1 else 's'}"
