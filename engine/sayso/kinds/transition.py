"""One step of a run, as its kind sees it: what it may read, and what it leaves to be committed."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from msgspec import Struct

from sayso.base.errors import LimitPassed
from sayso.base.limits import Limits
from sayso.base.records import Record
from sayso.base.sharing import pause
from sayso.base.sizes import size_of
from sayso.base.values import Json, JsonObject
from sayso.records.effects import CallModel, Outcome, Request, Tool, Verdicts
from sayso.records.runs import Effect, EndStatus, Entry, Heard, Run

STARTED_SEQ = 0
"""Every journal opens with the entry that holds the run's input."""
PASSED = "passed"
"""The type of a journal entry that holds a `StepView`, of a kind whose checkpoint keeps none."""


class NotLoaded(BaseException):
    """Asks the engine to load journal entries and compute the transition again.

    It is no `Exception`, so that no handler for errors can swallow it.
    """

    def __init__(self, seqs: list[int]) -> None:
        self.seqs = seqs


class Undone(Record):
    """What a run that reached its end went on without."""

    calls: list[str] = []
    """For each tool that failed and never worked afterwards, its name and its error."""
    items: int = 0
    """Of a foreach, that failed."""
    objective: bool = False
    """An agent says that it did not reach it."""


class Ending(Record, omit_defaults=True):
    status: EndStatus
    result: Json = None
    error: str | None = None
    seconds: float = 0
    """Spent working, for the parent."""
    undone: Undone | None = None


class Toolbox(Protocol):
    """What a definition may refer to."""

    def tool(self, name: str) -> Tool: ...

    def expand(self, name: str) -> list[str]:
        """The actions that a source's name or a glob stands for. Any other name stays itself."""

    def is_action(self, name: str) -> bool: ...

    def sends_requests(self, name: str) -> bool: ...

    def is_gated(self, name: str) -> bool: ...

    def rehearse(self, name: str, arguments: JsonObject, limits: Limits) -> None:
        """Raise if a call with these arguments is sure to be refused."""

    def output_key(self, name: str) -> str: ...

    def observation(self, name: str, result: Json) -> Json: ...


class Events(Struct):
    """What has happened since the last transition."""

    outcomes: dict[str, Outcome] = {}
    messages: list[Heard] = []
    cancelled_by: str | None = None

    @property
    def cancellation(self) -> str:
        """The error of a run that ends for it."""
        return f"Cancelled by {self.cancelled_by}."


def request_size(request: Request) -> int:
    # A model's instructions and tools come from the definition, and are the same at each turn.
    return size_of(request.prompt if isinstance(request, CallModel) else request)


class Transition(Struct):
    run: Run
    now: float
    limits: Limits
    toolbox: Toolbox
    loaded: Callable[[int], JsonObject | None]

    decided: list[int] = []
    """The journal entries that hold people's decisions, if anyone will ask for those."""
    entries: dict[int, Entry] = {}
    requested: list[Effect] = []
    withdrawn: list[str] = []
    ending: Ending | None = None
    early_result: Json = None
    """Of a run that has done its job and stays open."""
    room: float = math.inf
    """What was left of `limits.run_bytes` when it began."""
    spent: int = 0
    """The size of what it has recorded and requested."""
    _requests: int = 0

    @property
    def input(self) -> JsonObject:
        given: JsonObject = self.read(STARTED_SEQ)["input"]
        return given

    def record(self, type: str, data: JsonObject) -> int:
        """Append to the journal. The number returned is all that a checkpoint needs to keep."""
        seq = self.run.journal_length + len(self.entries)
        self.entries[seq] = Entry(self.run.id, seq, self.now, type, data)
        self.spent += size_of(data)
        return seq

    def require_room(self) -> None:
        """Before work that may record something large and needs no effect, which would check."""
        if self.spent >= self.room:
            raise LimitPassed("The run has too many bytes", "run_bytes", self.limits.run_bytes)

    def read(self, seq: int) -> JsonObject:
        pause()
        if (data := self.entries[seq].data if seq in self.entries else self.loaded(seq)) is None:
            raise NotLoaded([seq])
        return data

    def read_many(self, seqs: Iterable[int]) -> list[JsonObject]:
        seqs = list(seqs)
        if absent := [x for x in seqs if x not in self.entries and self.loaded(x) is None]:
            raise NotLoaded(absent)
        return list(map(self.read, seqs))

    def keep_verdicts(self, events: Events) -> None:
        outcomes = events.outcomes.values()
        verdicts = Verdicts(
            decisions=[decision for each in outcomes for decision in each.decisions],
            withheld=any(
                each.withheld or each.status in ("expired", "denied", "cancelled")
                for each in outcomes
            ),
        )
        if verdicts != Verdicts():
            self.decided.append(self.record("decided", verdicts.to_json()))

    def verdicts(self) -> Verdicts:
        kept = list(map(Verdicts.from_json, self.read_many(self.decided)))
        decisions = [decision for each in kept for decision in each.decisions]
        # A model or a script words its own options, so any but an approval may be a refusal.
        own = [x.approved for x in decisions if (x.purpose, x.run_id) == ("pause", self.run.id)]
        withheld = own[-1:] == [None] or any(each.withheld for each in kept)
        return Verdicts(decisions=decisions, withheld=withheld)

    def request(self, request: Request, *, cleanup: bool = False) -> str:
        """Ask for an effect. Its outcome comes back under the id returned, exactly once."""
        pause()
        self._requests += 1
        self.spent += request_size(request)
        effect_id = f"{self.run.id}.{self.run.revision}.{self._requests}"
        self.requested.append(
            Effect(id=effect_id, run_id=self.run.id, request=request, cleanup=cleanup)
        )
        return effect_id

    def withdraw(self, effect_id: str) -> None:
        """Call an effect off. One that is under way still reports how it really ended."""
        self.withdrawn.append(effect_id)

    def say(
        self,
        text: str,
        *,
        channel: str | None = None,
        to_partner: bool = False,
        by_model: bool = False,
        options: Sequence[str] = (),
    ) -> int:
        """Tell people something, by default in the root run's thread."""
        how = {"channel": channel, "to_partner": to_partner, "by_model": by_model}
        return self.record("said", {"text": text, **how, "options": list(options)})

    def end(self, status: EndStatus, result: Json = None, error: str | None = None) -> None:
        self.ending = Ending(status=status, result=result, error=error)
