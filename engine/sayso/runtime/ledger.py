"""A run's open effects during one transition, and the rows that change with them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from sayso.effects import Ask, CallAction, Listen, Outcome, OutcomeStatus, Wait
from sayso.errors import SaysoError, Unavailable
from sayso.kinds.transition import Events
from sayso.runs import Effect, Ended, Run, Usage
from sayso.runtime import asking, notices
from sayso.runtime.gates import call_mark
from sayso.runtime.services import Services
from sayso.store.change import Change
from sayso.values import Json, shorten


@dataclass
class Ledger:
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
    _let_down: list[tuple[Effect, str]] = field(default_factory=list)
    """Calls of gated actions that did not work, with their errors."""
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
        if effect.in_doubt and status != "ok" and isinstance(effect.request, CallAction):
            self._report_doubt(effect.id, effect.request)
            error = f"{error} It may have gone through all the same."
        if effect.gated and status in ("failed", "expired") and effect.attempt:
            self._let_down.append((effect, error or ""))
        attempted = effect.attempt > 0 or not isinstance(effect.request, CallAction)
        known = vars(effect.outcome) | {"attempted": attempted}
        outcome = Outcome(**known | {"status": status, "value": value, "error": error})
        if self.events is None:
            self.change.send(self.run.id, effect.id, Ended(effect_id=effect.id, outcome=outcome))
        else:
            self.events.outcomes[effect.id] = outcome

    def _report_doubt(self, effect_id: str, call: CallAction) -> None:
        root_id = self.run.root_id
        self.change.mark(root_id, call_mark("in doubt", call.action, call.arguments), root_id)
        text = f"{call.action} was given up, but may have gone through. Check it."
        notices.alert(self.change, self.concerned, effect_id, root_id, text, self.now)

    @property
    def concerned(self) -> list[str]:
        return [*self.run.requesters, *self.services.settings.operators]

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
        question = await asking.open_question(
            self.services, self.change, self.run, effect, ask, self.now
        )
        effect.status, effect.waits_on, effect.due = "awaiting", question.id, None
        effect.asked += 1
        self.used.open_questions += 1
        self.keep(effect)

    async def check_room(self, limit: str, figure: str, what: str, effect: Effect) -> None:
        """Refuse an effect once the run, with all its children, is at one of its limits."""
        if effect.cleanup or self.run.cleanup:
            return
        if self._tree is None:
            is_root = self.run.id == self.run.root_id
            self._tree = self.run if is_root else await self.services.store.run(self.run.root_id)
        total = getattr(self._tree, figure) + getattr(self.used, figure)
        self.services.limits.check(limit, total + 1, f"The run has too many {what}")

    async def report_failures(self) -> None:
        """An agent goes on after a failed call, and its run would read as if the work were done."""
        root_id, change = self.run.root_id, self.change
        for effect, error in self._let_down:
            change.mark(failed_calls(root_id), effect.id, root_id)
            for approval in [each for each in effect.outcome.decisions if each.approved][-1:]:
                if question := await self.services.store.question(approval.question_id):
                    asking.report(change, question, False, error, self.now)
            call = effect.request
            if isinstance(call, CallAction) and call.by_model and not effect.in_doubt:
                text = f"{call.action} failed, and the agent goes on: {shorten(error, 1_000)}"
                notices.alert(change, self.concerned, effect.id, root_id, text, self.now)

    def write(self) -> None:
        if _waits(self.effects) != self._waits:  # The run's status message tells of them.
            self.change.refresh(self.run.id, self.now)
        for effect_id in self._stored - self.effects.keys():
            self.change.drop_effect(effect_id)
        for effect_id in self._touched & self.effects.keys():
            self.change.save_effect(self.effects[effect_id])


def failed_calls(root_id: str) -> str:
    """The scope of the marks that count a run's failed calls of gated actions."""
    return f"{root_id}:failed"


def _waits(effects: dict[str, Effect]) -> set[str]:
    return {id for id, each in effects.items() if isinstance(each.request, Wait) or each.hold_up}
