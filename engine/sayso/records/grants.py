"""A grant: people's say-so for further calls like the one that they approved."""

from sayso.base.records import Record
from sayso.records.questions import Question
from sayso.records.terms import Terms


class Grant(Record, kw_only=True):
    id: str
    org: str
    scope: str
    """A hash of all that a later call must share with the first, apart from its arguments."""
    fixed: str
    """A hash of the arguments that its terms do not free."""
    action: str
    action_version: str
    """A hash of what the configuration said of the action."""
    holder: str
    """Whose calls it covers, in words."""
    terms: Terms
    question: Question
    """As it was settled. A copy, since its run may be pruned first."""
    until: float
    revision: int = 0
    used: int = 0
    spent: dict[str, str] = {}
    """For each argument with a total, the sum so far, as a decimal."""
    latest_runs: list[str] = []
    ended: str | None = None
    """Why."""

    @property
    def givers(self) -> list[str]:
        decision = self.question.decision
        return [person.id for person in decision.by] if decision else []

    def is_live(self, now: float) -> bool:
        return self.ended is None and now < self.until
