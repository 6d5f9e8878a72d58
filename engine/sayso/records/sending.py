"""What a sender can answer when it is given a notice."""

from dataclasses import dataclass
from typing import TypeAlias

from sayso.base.values import JsonObject


@dataclass(frozen=True)
class Sent:
    receipt: JsonObject | None
    """Where it is, for the next update. None if there was nothing to show."""
    again_in: float | None = None
    """Seconds until the sender wants the notice back, changed or not."""
    shown_by: str | None = None
    """The question whose card shows it, in place of a message of its own. That falls due."""
    thread: str | None = None
    """Of a card: the thread that it heads or is in, by which a reply there finds it."""


@dataclass(frozen=True)
class Later:
    """Not now. The notices behind it wait too, so that they stay in order."""

    seconds: float


@dataclass(frozen=True)
class Alert:
    """For the operators, once for each key."""

    key: str
    text: str
    to_requesters: bool = False


@dataclass(frozen=True)
class Refused:
    """The far end did not take it. The notices behind it go on."""

    why: str
    receipt: JsonObject | None = None
    again_in: float | None = None
    alert: Alert | None = None


@dataclass(frozen=True)
class Spread:
    """The address is a group's, and each of these gets a copy."""

    addresses: list[str]


SendResult: TypeAlias = Sent | Later | Refused | Spread
