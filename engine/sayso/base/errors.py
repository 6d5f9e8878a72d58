"""Every error that sayso raises on purpose. Messages name the cause and, where known, the fix."""

from collections.abc import Sequence
from dataclasses import dataclass

Place = tuple[str | int, ...]


class SaysoError(Exception):
    """The root of sayso's errors."""

    code = "error"


class NotFound(SaysoError):
    """No such run, question or definition, or none that the caller may see."""

    code = "not_found"


class Unauthorized(SaysoError):
    """Nobody knows who the caller is."""

    code = "unauthorized"


class Refused(SaysoError):
    """The caller may not do this."""

    code = "refused"


class TooLate(SaysoError):
    """The question or run has moved on since the caller saw it."""

    code = "conflict"


class Unavailable(SaysoError):
    """The database or the directory did not answer. It is worth trying again."""

    code = "unavailable"


class Unreachable(Unavailable):
    """The fault is the database's own. A write that it did not confirm may still be committed."""


class NoSlack(Unavailable):
    """Only Slack could tell, and this process has none. Trying again here will not help."""


class WrongSecretKey(Unavailable):
    """Secrets cannot be stored or read. Runs wait for the right key, and none fails for it."""


class AlreadyWorking(SaysoError):
    """Another process holds the database's lock, and performs its effects."""


class LimitPassed(SaysoError):
    """Something is larger than a setting under `limits` allows."""

    code = "limit_passed"

    def __init__(self, what: str, limit: str, allowed: float) -> None:
        super().__init__(f"{what}: the limit is {allowed:,} (limits.{limit} in sayso.yaml).")
        self.limit = limit


class ActionFailed(SaysoError):
    """The call failed, and trying again will not help."""


class NotDone(ActionFailed):
    """The call certainly had no effect, and may work later."""

    def __init__(
        self, message: str, retry_after: float | None = None, most_retries: int | None = None
    ) -> None:
        super().__init__(message)
        self.retry_after, self.most_retries = retry_after, most_retries


class ResultLost(ActionFailed):
    """The call went through, but its result cannot be kept."""


class BrokeOff(ActionFailed):
    """A function met an error that it did not plan for, perhaps after its work was done."""


class OutcomeUnknown(ActionFailed):
    """The call may or may not have taken effect."""


@dataclass(frozen=True)
class Problem:
    """One thing wrong with a document, and where."""

    message: str
    at: Place = ()
    source: str = ""

    def __str__(self) -> str:
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in self.at)
        return ": ".join(filter(None, [self.source, place.removeprefix("."), self.message]))


class Invalid(SaysoError):
    """A definition, a setting, an input or an answer is wrong."""

    code = "invalid"

    def __init__(self, problems: str | Sequence[Problem]) -> None:
        self.problems = [Problem(problems)] if isinstance(problems, str) else list(problems)
        super().__init__("\n".join(map(str, self.problems)))
