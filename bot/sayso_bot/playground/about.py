"""What the host tells the page about itself."""

from dataclasses import dataclass, field
from typing import Protocol


class Clock(Protocol):
    """Time that a visitor can move forward."""

    def now(self) -> float: ...

    async def advance(self, seconds: float, /) -> None: ...


@dataclass(frozen=True)
class Tip:
    """Something to try. Pressing it switches to `user` and puts `command` in the composer."""

    title: str
    text: str
    command: str | None = None
    user: str | None = None
    answerer: str | None = None
    """Whom to switch to once the command has brought a card, unless that names only others."""
    opens_home: bool = False


@dataclass(frozen=True)
class Companion:
    """A page of the host's, which the top bar links to."""

    label: str
    path: str
    tell: str
    """Where to POST `?user=`, so that the page follows whom the visitor is playing."""


@dataclass(frozen=True)
class About:
    model: str = ""
    tips: list[Tip] = field(default_factory=list)
    clock: Clock | None = None
    samples: dict[str, dict[str, str]] = field(default_factory=dict)
    """Files that a file input offers: by the input's block id, the text under each file name."""
    companion: Companion | None = None
