"""A workflow's checkpoint. Its size follows what is under way, never what has been done."""

from collections.abc import Iterator
from typing import Literal

from msgspec import field

from sayso.base.records import Record
from sayso.kinds.workflow.scope import Pointer
from sayso.records.effects import OutcomeStatus


class Stop(Record, omit_defaults=True):
    """Why a list of steps ends early."""

    status: OutcomeStatus
    error: str | None = None
    spares: Literal["none", "tests", "all"] = "none"
    """Which later steps still run. `tests` are those whose filter tests `@__approved`."""


class Loop(Record, omit_defaults=True):
    """A foreach under way."""

    items: Pointer
    total: int
    begun: int = 0
    active: dict[int, "Frame"] = {}
    counts: dict[str, int] = {}
    ended: list[int] = []
    """Journal entries of the items that ended lately."""
    pages: list[int] = []
    """Journal entries that each list earlier ones."""
    collected_bytes: int = 0
    stop: Stop | None = None


class Frame(Record, omit_defaults=True):
    """A position in one list of steps."""

    index: int = 0
    branch: int = 0
    """How many `onFalse` steps deep the step under way is."""
    effect: str | None = None
    loop: Loop | None = None
    values: dict[str, Pointer] = {}
    last: Pointer | None = None
    stop: Stop | None = None

    @property
    def busy(self) -> bool:
        return self.effect is not None or self.loop is not None


class State(Record, omit_defaults=True):
    main: Frame = field(default_factory=Frame)
    cleanup: Frame | None = None
    statuses: list[str] = []
    """How each top-level step ended."""
    failed_items: int = 0
    short_steps: list[int] = []
    """The top-level steps in which something was denied or failed, even if the run went on."""
    cleaned: list[int] = []
    """The journal entries of the `finally` steps that have run."""
    breather: str | None = None
    seconds: float = 0
    earlier: int | None = None
    """In a retry, the journal entry that tells what the failed run did."""

    def frames(self) -> Iterator[Frame]:
        pending = [self.main, *filter(None, [self.cleanup])]
        while pending:
            yield (frame := pending.pop())
            pending += frame.loop.active.values() if frame.loop else []
