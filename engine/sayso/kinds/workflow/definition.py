"""A workflow: steps, written as data."""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from sayso.base.errors import Problem, SaysoError
from sayso.base.limits import Limits
from sayso.base.masking import for_display
from sayso.base.values import JsonObject, as_text, shorten
from sayso.kinds.definition import Definition, Use, policy_for
from sayso.kinds.trace_lines import Line, Told, note, step_line
from sayso.kinds.transition import Events, NotLoaded, Toolbox, Transition
from sayso.kinds.workflow.body import Body
from sayso.kinds.workflow.checks import Checker
from sayso.kinds.workflow.declared import Declared
from sayso.kinds.workflow.machine import Machine
from sayso.kinds.workflow.rehearsal import Known, Rehearsal
from sayso.kinds.workflow.scope import BUILT_IN, follow
from sayso.kinds.workflow.state import State
from sayso.kinds.workflow.step import address, inside, walk
from sayso.kinds.workflow.steps.approval import Approval
from sayso.kinds.workflow.steps.react import React
from sayso.language.schedule import Timetable
from sayso.language.templates import Scope
from sayso.records.runs import Entry
from sayso.records.views import StepView

# How a step's journal entry names an approval. One that 0.1.0 stored has the type.
_APPROVAL = (Approval.title, "PbotApproval")


class Workflow(Definition):
    kind = "workflow"

    definition: Body

    @cached_property
    def declared(self) -> Declared:
        return Declared(self.inputs, self.definition)

    def advance(self, state: JsonObject | None, events: Events, now: Transition) -> JsonObject:
        saved = State.from_json(state or {})
        machine = Machine(self, self.definition, self.declared, saved, events, now)
        try:
            if "input" not in saved.main.values:
                machine.start()
            if now.ending is None:
                machine.advance()
        except NotLoaded as missed:
            # Or a step with many references would be computed again for each of them.
            raise NotLoaded([*missed.seqs, *self._entries_named(state or {})]) from None
        if now.ending:
            now.ending.seconds = machine.state.seconds
        return machine.state.to_json()

    def _entries_named(self, state: JsonObject) -> set[int]:
        """The journal entries that the steps still to run refer to."""
        saved, body = State.from_json(state), self.definition
        steps = [*body.actions[saved.main.index :], *body.cleanup]
        names = {each.path[0] for step, _ in walk(steps, ()) for each in step.references()}
        values = (each for frame in saved.frames() for each in frame.values.items())
        return {seq for name, (seq, _) in values if name in names}

    def rehearse(self, input: JsonObject, toolbox: Toolbox, limits: Limits) -> None:
        body, rehearsal = self.definition, Rehearsal(toolbox, limits)
        known = Known({"input": input}, self.declared, unknown=set(BUILT_IN))
        try:
            if not rehearsal.holds(body.condition, known):
                return
        except SaysoError:  # The run fails on it at once.
            return
        rehearsal.go_through(body.actions, known)
        rehearsal.go_through(body.cleanup, known, "finally ")

    def uses(self) -> Iterator[Use]:
        yield from super().uses()
        for step, at in self.definition.steps():
            yield from step.properties.uses(step.type, at)
            for key, policy in (
                ("policy", step.policy),
                ("approval", policy_for(step.approval, None)),
            ):
                if policy:
                    yield Use("policy", policy, (*at, key))

    def problems(self, toolbox: Toolbox, limits: Limits) -> Iterator[Problem]:
        yield from Checker(self.inputs, toolbox, limits).check(self.definition)
        if self.definition.schedule:
            yield from self.timetable_problems(limits, ("definition", "schedule"))

    def undoes_calls(self) -> bool:
        return any(step.properties.may_call for step, _ in walk(self.definition.cleanup, ()))

    def timetables(self) -> list[Timetable]:
        return [*filter(None, [self.definition.schedule]), *super().timetables()]

    def embedded(self) -> dict[str, Definition]:
        steps = list(self.definition.steps())
        agents: dict[str, Definition] = {}
        for step, at in steps:
            if isinstance(step.properties, React):
                loops = [x for x, place in steps if at[: len(inside(place))] == inside(place)]
                nearest_first = (each.policy for each in (step, *reversed(loops)))
                policy = next(filter(None, nearest_first), self.policy)
                agent = step.properties.as_agent("agent", policy, self.channel)
                agents[address(self.name, at)] = agent
        return agents

    @classmethod
    def trace_lines(cls, entries: Sequence[Entry], told: Told) -> Iterator[Line]:
        for entry in entries:
            data = entry.data
            if entry.type == "step":
                # The question's own lines tell how an approval went.
                line = step_line(entry, (lambda _: True) if data["type"] in _APPROVAL else told)
                yield replace(line, label=f"{line.label} (kept)") if data.get("kept") else line
            elif entry.type == "skipped":
                yield note(entry, f"{data['label']}: approval skipped", "Its filter was false.")
            elif entry.type == "said":
                yield note(entry, "Said", data["text"])

    def result_is_on_card(self, state: JsonObject, now: Transition) -> bool:
        last = State.from_json(state).main.last
        return last is not None and now.read(last[0])["type"] in _APPROVAL

    def context(self, state: JsonObject, now: Transition) -> Scope:
        saved = State.from_json(state)
        pointers = ChainMap(saved.cleanup.values if saved.cleanup else {}, saved.main.values)
        now.read_many({seq for seq, _ in pointers.values()})
        return {name: follow(pointer, now) for name, pointer in pointers.items()}

    def progress(self, state: JsonObject | None, finished: bool) -> JsonObject:
        statuses = list((state or {}).get("statuses", []))
        statuses += [] if finished else ["processing"]
        steps = [*self.definition.actions, *self.definition.cleanup]
        statuses += ["skipped" if finished else "pending"] * len(steps)
        numbered = enumerate(steps)
        return {"steps": [{"index": n, "type": x.type, "status": statuses[n]} for n, x in numbered]}

    def outline(self, state: JsonObject, finished: bool) -> list[StepView]:
        parts = {"": self.definition.actions, "Finally: ": self.definition.cleanup}
        titles = [
            lead + (x.properties.title or x.type) for lead, steps in parts.items() for x in steps
        ]
        statuses = [each["status"] for each in self.progress(state, finished)["steps"]]
        for index in state.get("short_steps", []):
            statuses[index] = "fell short" if statuses[index] == "completed" else statuses[index]
        return [
            StepView(title=f"{index + 1}. {title}", status=statuses[index])
            for index, title in enumerate(titles)
        ]

    def cleanup(self, state: JsonObject, now: Transition) -> list[StepView]:
        return [
            StepView(
                title=each["type"],
                status="completed" if each["status"] == "ok" else each["status"],
                text=shorten(as_text(for_display(each.get("error") or each["value"] or "")), 300),
            )
            for each in now.read_many(state.get("cleaned", []))
        ]
