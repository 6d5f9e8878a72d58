"""A run's open effects during one transition, and the rows that change with them."""

import math

from sayso.approvals import lifecycle
from sayso.base.errors import LimitPassed
from sayso.base.masking import Masker
from sayso.base.values import Json
from sayso.execution import retries
from sayso.execution.reads import Reads
from sayso.kinds.transition import Events
from sayso.records.effects import Ask, CallAction, Listen, Outcome, OutcomeStatus, Wait, Work
from sayso.records.questions import Question
from sayso.records.runs import Effect, Ended, Run, Usage
from sayso.registry.catalogs import RunConfig
from sayso.store.change import Change


def slots_scope(root_id: str, action: str) -> str:
    """Of the marks that count calls against `max_calls`."""
    return f"{root_id}:calls:{action}"


class OpenEffects:
    def __init__(
        self,
        run: Run,
        stored: list[Effect],
        root: Usage,
        config: RunConfig,
        masker: Masker,
        reads: Reads,
        change: Change,
        now: float,
    ) -> None:
        self.run, self.config, self.reads, self.change, self.now = run, config, reads, change, now
        self._root, self._masker = root, masker
        self.open = {effect.id: effect for effect in stored}
        self.used = Usage()
        self.events: Events | None = None
        """What the kind will be told, until it has had its turn."""
        self.claimed: list[Effect] = []
        """Calls to make once the change is committed."""
        self.released: list[tuple[str, str]] = []
        """Slots of `max_calls` that were taken by calls which never started."""
        self.failed: list[tuple[Effect, Outcome]] = []
        """Effects that were attempted, and ended badly."""
        self._stored, self._waits = set(self.open), self._shown_waits()
        self._touched: dict[str, None] = {}

    def keep(self, effect: Effect) -> None:
        self.open[effect.id] = effect
        self._touched[effect.id] = None

    def end(
        self, effect: Effect, status: OutcomeStatus, value: Json = None, error: str | None = None
    ) -> None:
        self.open.pop(effect.id, None)
        call = effect.request
        # In a retry, the attempt that people vouch for may be the earlier run's.
        attempted = effect.attempt > 0 or status == "ok" or not isinstance(call, CallAction)
        if effect.slot and not attempted:
            self.released.append((self.slots_scope(effect), effect.slot))
            self.change.release(*self.released[-1])
        if isinstance(effect.request, Listen) and effect.request.offer:
            self.change.refresh(f"{self.run.id}:{effect.request.offer}", self.now)
        if effect.in_doubt and status != "ok":
            error = f"{error} It may have gone through all the same."
        outcome = effect.outcome.replace(
            status=status, value=value, error=error, attempted=attempted, work=self._work(effect)
        )
        if status != "ok":
            outcome.remains = retries.remains_of(effect, error)
        if effect.attempt and status != "ok":
            self.failed.append((effect, outcome))
        if self.events is None:
            self.change.send(self.run.id, effect.id, Ended(effect_id=effect.id, outcome=outcome))
        else:
            self.events.outcomes[effect.id] = outcome

    def _work(self, effect: Effect) -> Work | None:
        request, outcome = effect.request, effect.outcome
        if isinstance(request, Wait) and request.since is not None:
            return Work(waited=self.now - request.since)
        if not isinstance(request, CallAction):
            return None
        # A model's arguments are in its turn.
        given = {} if request.by_model else self.mask(Work.brief(request.arguments))
        return Work(seconds=round(outcome.seconds, 4), arguments=given)

    def slots_scope(self, effect: Effect) -> str:
        return slots_scope(self.run.root_id, getattr(effect.request, "action", ""))

    def mask(self, value: Json) -> Json:
        return self._masker.mask(value) if self._masker else value

    def ask(self, effect: Effect, ask: Ask) -> None:
        self.check_room("run_open_questions", "open_questions", "open questions", effect)
        masked = ask.masked(self._masker.mask) if self._masker else ask
        question = lifecycle.open_question(
            self.change, self.config, self.run, effect, masked, self.now
        )
        effect.status, effect.waits_on, effect.due = "awaiting", question.id, None
        effect.asked += 1
        self.used.open_questions += 1
        self.keep(effect)

    def question(self, id: str) -> Question | None:
        """As this transition has left it so far."""
        changed = (each for each in self.change.questions if each.id == id)
        return next(changed, None) or self.reads.question(id)

    def cleans_up(self, effect: Effect) -> bool:
        return effect.cleanup or self.run.cleanup

    @property
    def bytes_left(self) -> float:
        used = self._root.stored_bytes + self.used.stored_bytes
        return math.inf if self.run.cleanup else self.config.limits.run_bytes - used

    def check_room(self, limit: str, figure: str, what: str, effect: Effect, more: int = 1) -> None:
        """Refuse an effect that would take the run, with all its children, past a limit."""
        allowed = getattr(self.config.limits, limit)
        full = getattr(self._root, figure) + getattr(self.used, figure) + more > allowed
        if full and not self.cleans_up(effect):
            raise LimitPassed(f"The run has too many {what}", limit, allowed)

    def write(self) -> None:
        if self._shown_waits() != self._waits:
            for subject in (self.run.id, self.run.root_id):
                self.change.refresh(subject, self.now)
        for effect_id in self._stored.difference(self.open):
            self.change.drop_effect(effect_id)
        for effect_id in self._touched:
            if effect := self.open.get(effect_id):
                self.change.save_effect(effect)

    def _shown_waits(self) -> set[str]:
        """Those that the run's status message tells of."""
        return {
            id
            for id, each in self.open.items()
            if isinstance(each.request, Wait) or (each.failures and each.hold_up)
        }
