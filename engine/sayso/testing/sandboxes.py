"""The real engine on a throwaway database, for plain tests that await nothing."""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from secrets import token_urlsafe
from tempfile import TemporaryDirectory
from typing import Any

from anyio.from_thread import BlockingPortal, start_blocking_portal

from sayso.actions.base import Action, Call
from sayso.actions.context import ActionContext
from sayso.actions.llm import LlmAction
from sayso.actions.matcher import MatcherAction
from sayso.actions.models.base import Model
from sayso.actions.table import TableAction
from sayso.actions.trial import TriedAction
from sayso.base.errors import ActionFailed, Invalid
from sayso.base.principals import is_key
from sayso.base.specs import unknown
from sayso.base.values import Json, JsonObject
from sayso.config.config import Config
from sayso.interface import SERVICE, Engine
from sayso.records.questions import Answer, Question
from sayso.records.runs import Caller, Run
from sayso.testing.stand_ins import MovableClock, People, ScriptedModel

REAL: Any = object()
"""As a stub, it lets the action itself run."""

_STAY_INSIDE = (LlmAction, MatcherAction, TableAction)


class _Stubs:
    def __init__(self, stubs: Mapping[str, Any]) -> None:
        self.stubs = stubs
        self.calls: list[tuple[str, JsonObject]] = []

    def stand_in(self, action: Action) -> Action:
        name, stubs, calls = action.action_name, self.stubs, self.calls
        if stubs.get(name, REAL if isinstance(action, _STAY_INSIDE) else None) is REAL:
            return action

        class Stub(TriedAction):
            async def trial(self, call: Call, context: ActionContext) -> None:
                """It finds no fault."""

            async def perform(self, call: Call, context: ActionContext) -> Json:
                if name not in stubs:
                    raise ActionFailed(f"{name} has no stub. Add it to `stubs`, or give it REAL.")
                calls.append((name, call.arguments))
                result = stubs[name](**call.arguments) if callable(stubs[name]) else stubs[name]
                return await result if inspect.isawaitable(result) else result

        return Stub.model_construct(action_name=name)


@dataclass(frozen=True)
class Sandbox:
    """Each method returns once every run is waiting or has ended."""

    calls: list[tuple[str, JsonObject]]
    """Each call of a stub, with its arguments."""
    _engine: Engine
    _portal: BlockingPortal
    _people: People
    _clock: MovableClock

    def start(self, name: str, input: JsonObject | None = None, *, by: str) -> Run:
        return self.run(self._portal.call(self._engine.start, name, input or {}, self._caller(by)))

    def run(self, run: Run) -> Run:
        """The run as it stands now."""
        self._portal.call(self._engine.settle)
        return self._portal.call(self._engine.run, run.id)

    def questions(self, run: Run) -> list[Question]:
        return self._portal.call(self._engine.open_questions, self.run(run))

    def answer(
        self,
        run: Run,
        option: str | None = None,
        *,
        by: str,
        text: str | None = None,
        data: JsonObject | None = None,
    ) -> Run:
        """Answer the run's first open question. Raises `SaysoError` if this person may not."""
        if not (questions := self.questions(run)):
            now = self.run(run)
            raise Invalid(f"The run asks nothing: it is {now.status}. {now.error or ''}".strip())
        answer = Answer(
            question_id=questions[0].id,
            revision=questions[0].revision,
            caller=self._caller(by),
            option=option,
            text=text,
            data=data,
            confirmed=True,
        )
        self._portal.call(self._engine.answer, answer)
        return self.run(run)

    def advance(self, by: str | float) -> None:
        """Let seconds pass, or a duration such as `25h`."""
        self._clock.advance(by)
        self._portal.call(self._engine.settle)

    def _caller(self, name: str) -> Caller:
        return Caller(who=name if is_key(name) else self._people.id_of(name), route="test")


@contextmanager
def sandbox(
    config: Config | Path | str,
    *,
    people: Mapping[str, Iterable[str]],
    stubs: Mapping[str, Any] | None = None,
    model: Model | None = None,
    secrets: Mapping[str, str] | None = None,
) -> Iterator[Sandbox]:
    """A stub is a result, or a function of the arguments. An action that has none fails."""
    config = config if isinstance(config, Config) else Config.load(config)
    for name in stubs or {}:
        if name not in config.catalog.actions:
            raise Invalid(unknown("action", name, config.catalog.actions))
    stubbed, members, clock = _Stubs(stubs or {}), People(people), MovableClock()
    with TemporaryDirectory() as folder, start_blocking_portal() as portal:
        opening = Engine.open(
            replace(config, stand_in=stubbed.stand_in),
            Path(folder, "sayso.db"),
            directory=members,
            model=model or ScriptedModel(),
            clock=clock,
            secret_key=token_urlsafe(32),
        )
        with portal.wrap_async_context_manager(opening) as engine:
            for key, value in (secrets or {}).items():
                portal.call(engine.session(SERVICE).secrets.set, key, value)
            yield Sandbox(stubbed.calls, engine, portal, members, clock)
