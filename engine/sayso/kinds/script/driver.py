"""Runs the machine inside a run: its needs become effects, and their outcomes meet them."""

from collections.abc import Iterator
from contextlib import contextmanager

from sayso.base.errors import SaysoError
from sayso.base.records import Record
from sayso.base.values import Json, JsonObject, loads, plain
from sayso.kinds.model_calls import record_step
from sayso.kinds.script.machine import Machine
from sayso.kinds.transition import PASSED, Ending, Events, Transition
from sayso.records.effects import Ask, CallAction, CallModel, Outcome, Request, Wait
from sayso.records.transcript import Reply

_MESSAGE, _MESSAGES = 2_500, 8
_TITLES = {"question": "Ask a person", "model": "Ask the model", "message": "Wait"}


class State(Record, omit_defaults=True):
    program: int
    """The journal entry that holds its instructions, so that a new compiler cannot shift it."""
    machine: Json
    effects: dict[str, str] = {}
    """The need that each open effect serves."""
    passed: int = 0
    """How many needs have ended."""
    breather: str | None = None
    ending: Ending | None = None


class Driver:
    def __init__(self, state: State, now: Transition) -> None:
        self.state, self.now = state, now
        self.machine = Machine(now.read(state.program)["code"], state.machine, now.limits)

    def advance(self, events: Events) -> None:
        state, machine = self.state, self.machine
        if events.cancelled_by:
            self.stop(Ending(status="cancelled", error=events.cancellation))
        for effect_id, outcome in events.outcomes.items():
            with self.failing():
                self.take(effect_id, outcome)
        if not state.ending:
            with self.failing():
                machine.run()
                if machine.ended:
                    result = plain(machine.result(), "The result", self.now.limits)
                    self.stop(Ending(status="completed", result=result))
        if state.ending or not machine.tasks.ready:
            self.print(machine.take_output())
        if not state.ending:
            self.request()
        elif not state.effects:
            self.now.ending, state.ending, state.machine = state.ending, None, None

    @contextmanager
    def failing(self) -> Iterator[None]:
        try:
            yield
        except SaysoError as error:
            self.stop(Ending(status="failed", error=f"{self.now.run.chain[-1]}, {error}"))

    def take(self, effect_id: str, outcome: Outcome) -> None:
        state = self.state
        state.breather = None if effect_id == state.breather else state.breather
        number = state.effects.pop(effect_id, "")
        if (need := self.machine.tasks.needs.get(number)) is None:
            return
        status = "completed" if outcome.status == "ok" else outcome.status
        if need["type"] == "question" and outcome.decisions and outcome.decisions[-1].declined:
            status = "denied"
        state.passed += 1
        self.now.record(PASSED, {"title": title(state.passed, need), "status": status})
        what = str(need.get("name", need["type"]))
        if need["type"] == "action":
            record_step(f"line {need['line']}", what, outcome, self.now)
        if outcome.status != "ok":
            # Nothing can catch it, so no line can go on as if a denied call had been made.
            place = f", line {need['line']}" if "line" in need else ""
            error = f"{self.now.run.chain[-1]}{place} ({what}): {outcome.error}"
            self.stop(Ending(status=outcome.status, error=error))
        elif not state.ending:
            self.machine.meet(number, _value(need, outcome))

    def request(self) -> None:
        state, machine = self.state, self.machine
        for effect_id, number in list(state.effects.items()):
            if number not in machine.tasks.needs:
                self.now.withdraw(effect_id)
                del state.effects[effect_id]
        served = set(state.effects.values())
        for number, need in machine.needs().items():
            if number not in served:
                state.effects[self.now.request(_request(need, self.now.now))] = number
        # Between slices, other runs and clicks have the processor.
        if machine.tasks.ready and not state.breather:
            state.breather = self.now.request(Wait(until=self.now.now))

    def stop(self, ending: Ending) -> None:
        if self.state.ending is None:
            self.state.ending = ending
            for effect_id in self.state.effects:
                self.now.withdraw(effect_id)

    def print(self, output: str) -> None:
        if not output:
            return
        output = output[: self.now.limits.script_bytes]
        self.now.record("printed", {"text": output})
        rest = output.strip("\n")
        for _ in range(_MESSAGES):
            cut = rest.rfind("\n", 1, _MESSAGE) if len(rest) > _MESSAGE else -1
            cut = _MESSAGE if cut < 0 else cut
            if rest[:cut].strip():
                self.now.say(rest[:cut])
            rest = rest[cut:].removeprefix("\n")
        if rest:
            self.now.say(f"[cut: {len(rest):,} more characters, which `sayso show` prints]")


def title(number: int, need: JsonObject) -> str:
    return f"{number}. {need['name'] if need['type'] == 'action' else _TITLES[need['type']]}"


def _request(need: JsonObject, now: float) -> Request:
    match need["type"]:
        case "action":
            return CallAction(action=need["name"], arguments=loads(need["arguments"]))
        case "model":
            return CallModel(tools=[], **need["request"])
        case "message":
            return Wait(until=now + need["seconds"], since=now)
    # A typed "yes" would read like the button, but need none of its quorum.
    return Ask(
        purpose="pause", text=need["text"], options=need["options"], words=not need["options"]
    )


def _value(need: JsonObject, outcome: Outcome) -> Json:
    if need["type"] == "question":
        decision = outcome.decisions[-1]
        return decision.option or decision.text or ("yes" if decision.approved else "no")
    return Reply.from_json(outcome.value).whole_text() if need["type"] == "model" else outcome.value
