"""A script: a program that stops in the middle and asks."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

from pydantic import model_validator

from sayso.base.errors import LimitPassed
from sayso.base.specs import Mistake
from sayso.base.values import JsonObject
from sayso.kinds.definition import Definition, Use
from sayso.kinds.script.compiler import Program, compile_script
from sayso.kinds.script.driver import Driver, State, title
from sayso.kinds.script.errors import ScriptError
from sayso.kinds.script.machine import first_state
from sayso.kinds.trace_lines import Line, Told, note, step_line
from sayso.kinds.transition import Events, Transition
from sayso.records.runs import Entry
from sayso.records.views import StepView


class Script(Definition):
    """The place of a problem in it is `script[LINE]`."""

    kind = "script"

    script: str

    @cached_property
    def program(self) -> Program:
        return compile_script(self.script)

    @model_validator(mode="after")
    def _must_compile(self) -> Self:
        try:
            _ = self.program
        except ScriptError as fault:
            raise Mistake(fault.cause, "script", fault.line) from None
        return self

    def advance(self, state: JsonObject | None, events: Events, now: Transition) -> JsonObject:
        if state is None:
            try:
                machine = first_state(self.program, now.input, now.limits)
            except LimitPassed as passed:
                now.end("failed", error=f"{now.run.chain[-1]}, its input: {passed}")
                return {}
            state = {
                "machine": machine,
                "program": now.record("program", {"code": self.program.code}),
            }
        driver = Driver(State.from_json(state), now)
        driver.advance(events)
        return driver.state.to_json()

    @classmethod
    def trace_lines(cls, entries: Sequence[Entry], told: Told) -> Iterator[Line]:
        for entry in entries:
            if entry.type == "step":
                yield step_line(entry, told)
            elif entry.type == "printed":
                yield note(entry, "Printed", entry.data["text"])

    def outline(self, state: JsonObject, finished: bool) -> list[StepView]:
        """The calls and questions under way. Those still to come cannot be known."""
        if not state:
            return []
        saved = State.from_json(state)
        needs = saved.machine["needs"] if saved.machine else {}
        open_needs = (needs[number] for number in saved.effects.values() if number in needs)
        return [
            StepView(title=title(number, need), status="processing")
            for number, need in enumerate(open_needs, saved.passed + 1)
        ]

    def needs_model(self) -> bool:
        return self.program.needs_model

    def uses(self) -> Iterator[Use]:
        yield from super().uses()
        yield from (
            Use("action", name, ("script", line)) for name, line in self.program.actions.items()
        )
