"""An agent's checkpoint."""

from msgspec import field

from sayso.base.records import Record
from sayso.kinds.agent.stuck import StuckDetector
from sayso.kinds.transition import Ending
from sayso.records.spending import Budget, Spending


class State(Record, omit_defaults=True):
    iterations: int = 0
    thinking: str | None = None
    """The model call under way."""
    turn: int = 0
    """The journal entry of the latest turn."""
    calls: dict[str, int] = {}
    """Which of that turn's calls each open effect serves."""
    escalation: str | None = None
    """The open question about being stuck, or about `max_cost`."""
    budget: Budget | None = None
    """What people have raised its budget to."""
    wanted_budget: Budget | None = None
    """What the open question would raise it to."""
    spent_before: Spending | None = None
    """By the runs that this one retries."""
    memory: dict[str, tuple[int, int]] = {}
    """The turn and call that stored each key."""
    failing: dict[str, tuple[int, str]] = {}
    """Each tool, or `TOOL CALL`, that has not worked since it failed, with that turn and error."""
    fell_short: bool = False
    """A call was denied or expired, or a child did not do all its work."""
    watch: StuckDetector = field(default_factory=StuckDetector)
    seconds: float = 0
    slowest_call: float = 0
    ending: Ending | None = None
