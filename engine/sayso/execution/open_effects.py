"""A run's open effects during one transition, and the rows that change with them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from sayso.approvals import lifecycle
from sayso.base.errors import SaysoError, Unavailable
from sayso.base.values import Json
from sayso.interface.services import Services
from sayso.kinds.transition import Events
from sayso.records.effects import Ask, CallAction, Listen, Outcome, OutcomeStatus, Wait
from sayso.records.runs import Effect, Ended, Run, Usage
from sayso.store.change import Change


@dataclass
class OpenEffects:
    services: Services
    run: Run
    now: float
    effects: dict[str, Effect]
    change: Change = field(default_factory=Change)
    used: Usage = field(default_factory=Usage)
    events: Events | None = field(default_factory=Events)
    """What the kind will be told. None once it has had its turn."""
    claimed: list[Effect] = field(default_factory=list)
    """Calls to perform once the change is committed."""
    released: list[tuple[str, str]] = field(default_factory=list)
    """Slots of `max_calls` that were taken by calls which never started."""
    failed: list[tuple[Effect, Outcome]] = field(default_factory=list)
    """Effects that were attempted, and ended badly."""
    _touched: set[str] = field(default_factory=set)
    _tree: Usage | None = None

    def __post_init__(self) -> None:
        self._stored, self._waits = set(self.effects), _waits(self.effects)

    def keep(self, effect: Effect) -> None:
        self.effects[effect.id] = effect
        self._touched.add(effect.id)

    def end(
        self, effect: Effect, status: OutcomeStatus, value: Json = None, error: str | None = None
    ) -> None:
        self.effects.pop(effect.id, None)
        if effect.slot and not effect.attempt:
            self.released.append((self.slots_scope(effect), effect.slot))
            self.change.release(*self.released[-1])
        if isinstance(effect.request, Listen) and effect.request.offer:
            self.change.refresh(f"{self.run.id}:{effect.request.offer}", self.now)
        if effect.in_doubt and status != "ok":
            error = f"{error} It may have gone through all the same."
        attempted = effect.attempt > 0 or not isinstance(effect.request, CallAction)
        known = vars(effect.outcome) | {"attempted": attempted}
        outcome = Outcome(**known | {"status": status, "value": value, "error": error})
        if effect.attempt and status != "ok":
            self.failed.append((effect, outcome))
        if self.events is None:
            self.change.send(self.run.id, effect.id, Ended(effect_id=effect.id, outcome=outcome))
        else:
            self.events.outcomes[effect.id] = outcome

    @contextmanager
    def failing(self, effect: Effect) -> Iterator[None]:
        """Make an error the effect's outcome, unless it is the database that failed."""
        try:
            yield
        except Unavailable:
            raise
        except SaysoError as error:
            self.end(effect, "failed", error=str(error))

    def slots_scope(self, effect: Effect) -> str:
        return f"{self.run.root_id}:calls:{getattr(effect.request, 'action', '')}"

    async def ask(self, effect: Effect, ask: Ask) -> None:
        await self.check_room("run_open_questions", "open_questions", "open questions", effect)
        question = await lifecycle.open_question(
            self.services, self.change, self.run, effect, ask, self.now
        )
        effect.status, effect.waits_on, effect.due = "awaiting", question.id, None
        effect.asked += 1
        self.used.open_questions += 1
        self.keep(effect)

    def cleans_up(self, effect: Effect) -> bool:
        return effect.cleanup or self.run.cleanup

    async def check_room(self, limit: str, figure: str, what: str, effect: Effect) -> None:
        """Refuse an effect once the run, with all its children, is at one of its limits."""
        if self.cleans_up(effect):
            return
        if self._tree is None:
            is_root = self.run.id == self.run.root_id
            self._tree = self.run if is_root else await self.services.store.run(self.run.root_id)
        total = getattr(self._tree, figure) + getattr(self.used, figure)
        self.services.limits.check(limit, total + 1, f"The run has too many {what}")

    def write(self) -> None:
        if _waits(self.effects) != self._waits:  # The run's status message tells of them.
            for subject in {self.run.id, self.run.root_id}:
                self.change.refresh(subject, self.now)
        for effect_id in self._stored - self.effects.keys():
            self.change.drop_effect(effect_id)
        for effect_id in self._touched & self.effects.keys():
            self.change.save_effect(self.effects[effect_id])


def _waits(effects: dict[str, Effect]) -> set[str]:
    return {id for id, each in effects.items() if isinstance(each.request, Wait) or each.hold_up}
