"""The agent's state machine: ask the model, run its calls, give it their results, and again."""

from sayso.base.errors import Invalid, SaysoError
from sayso.base.files import described
from sayso.base.specs import unknown
from sayso.base.values import JsonObject, as_text, fingerprint, shorten
from sayso.kinds.agent import budget, builtins
from sayso.kinds.agent.builtins import BUILT_INS, COMPLETE, PAUSE, RUN_WORKFLOW
from sayso.kinds.agent.settings import AgentSettings
from sayso.kinds.agent.state import State
from sayso.kinds.agent.stuck import StuckDetector
from sayso.kinds.definition import policy_for
from sayso.kinds.model_calls import ProposedCall, read_calls, record_observation, record_turn
from sayso.kinds.transition import Ending, Events, Transition, Undone
from sayso.language.optional import Arguments
from sayso.language.schemas import conform
from sayso.records.effects import (
    Ask,
    CallAction,
    CallModel,
    Outcome,
    Request,
    StartChild,
    Tool,
    Verdicts,
)
from sayso.records.runs import EndStatus
from sayso.records.spending import Budget, Spending
from sayso.records.transcript import Reply, tell

_STOP = "Stop"


class Machine:
    def __init__(self, agent: AgentSettings, policy: str | None, state: State, now: Transition):
        self.agent, self.policy, self.state, self.now = agent, policy, state, now
        self.tools = agent.declared(now.toolbox)

    def start(self, inputs: JsonObject | None) -> None:
        given = self.now.input
        try:
            objective = self.agent.objective.text(Arguments(given, inputs))
        except SaysoError as error:
            return self.stop("failed", f"The objective: {error}")
        rest = self.agent.unnamed(given)
        self.prompt(builtins.SYSTEM_PROMPT, role="system")
        if rest:
            objective += f"\n\nInput: {as_text(described(rest))}"
        if earlier := self.now.run.origin.earlier:
            objective += f"\n\n{builtins.EARLIER}\n{as_text([x.as_dict() for x in earlier])}"
        return self.prompt(objective)

    def advance(self, events: Events) -> None:
        if events.cancelled_by:
            self.stop("cancelled", events.cancellation)
        for effect_id, outcome in events.outcomes.items():
            self.take(effect_id, outcome)
        if not self.open_effects() and not self.state.ending:
            self.think()
        if not self.open_effects() and (ending := self.state.ending):
            self.state.ending = None
            ending.seconds = self.state.seconds
            self.now.ending = ending

    def take(self, effect_id: str, outcome: Outcome) -> None:
        state = self.state
        if effect_id == state.thinking:
            state.thinking = None
            state.seconds += outcome.seconds
            if outcome.status != "ok":
                self.stop("failed", outcome.error)
            elif not state.ending and "spending" in outcome.value:
                self.ask_to_spend(Spending.from_json(outcome.value["spending"]))
            elif not state.ending:
                self.act(Reply.from_json(outcome.value))
        elif effect_id == state.escalation:
            state.escalation = None
            self.heed(outcome)
        else:
            state.slowest_call = max(state.slowest_call, outcome.seconds)
            self.observe(state.calls.pop(effect_id), outcome)

    def think(self) -> None:
        state, agent = self.state, self.agent
        # The calls of one turn run side by side, so only the slowest counts.
        state.seconds, state.slowest_call = state.seconds + state.slowest_call, 0
        left = agent.timeout_ms / 1000 - state.seconds if agent.timeout_ms else None
        if left is not None and left <= 0:
            self.stop("failed", f"The agent worked past its timeout_ms of {agent.timeout_ms:,}.")
        elif state.iterations >= agent.max_iterations:
            turns = agent.max_iterations
            self.stop("failed", f"The agent did not finish in {turns} turns (max_iterations).")
        else:
            own = (name for name in BUILT_INS if name != RUN_WORKFLOW or self.workflows())
            tools: list[str | Tool] = [*self.tools, *own]
            state.thinking = self.now.request(
                CallModel(model=agent.model, tools=tools, seconds=left, budget=self.budget())
            )

    def budget(self) -> Budget | None:
        if self.state.budget or not (most := self.agent.max_cost):
            return self.state.budget
        return Budget(ceiling=most, spent_before=self.state.spent_before)

    def ask_to_spend(self, spent: Spending) -> None:
        held_to, most = self.budget(), self.agent.max_cost
        assert held_to and most
        ask, self.state.wanted_budget = budget.question(held_to, spent, most)
        self.state.escalation = self.now.request(ask)

    def act(self, reply: Reply) -> None:
        state = self.state
        calls = read_calls(reply, state.iterations, self.now)
        state.turn = record_turn(reply, calls, state.iterations, self.now)
        state.iterations += 1
        names = [call.name for call in calls]
        if reply.refusal:
            self.stop("failed", reply.refusal)
        proposed = [[call.name, call.arguments] for call in calls]
        stuck = state.watch.see_turn(proposed, reply.text, self.agent.on_stuck.iterations)
        held = f"Not run: you {stuck}." if stuck and names != [COMPLETE] else None
        for index, call in enumerate(calls):
            fault = "Not run." if state.ending else held or call.fault or _misplaced(names, index)
            try:
                if fault:
                    raise Invalid(fault)
                begun = self.begin(call, index, reply.text)
            except SaysoError as error:
                begun = Outcome(status="failed", error=str(error), attempted=False)
            if isinstance(begun, Outcome):
                self.record(index, begun)
            else:
                state.calls[self.now.request(begun)] = index
        if stuck and not state.ending:
            self.unstick(stuck)
        elif not calls:
            self.prompt(builtins.REMINDER)

    def begin(self, call: ProposedCall, index: int, thought: str) -> Request | Outcome:
        arguments = call.arguments or {}
        if call.name in BUILT_INS:
            # Models fill optional fields with null or "", which means nothing.
            given = {key: value for key, value in arguments.items() if value not in (None, "")}
            if call.name == COMPLETE and "answer" in given:
                given["answer"] = as_text(given["answer"])
            checked = conform(given, BUILT_INS[call.name].parameters, self.now.limits)
            return self.begin_built_in(call.name, checked, index)
        if call.name not in self.tools:
            raise Invalid(unknown("tool", call.name, [*self.tools, *BUILT_INS]))
        if not self.now.toolbox.is_action(call.name):
            return StartChild(definition=call.name, input=arguments)
        approval = policy_for(self.tools[call.name].approval, self.policy)
        return CallAction(
            action=call.name, arguments=arguments, approval=approval, thought=thought, by_model=True
        )

    def begin_built_in(self, name: str, given: JsonObject, index: int) -> Request | Outcome:
        value = None
        if name == PAUSE:
            return self.pause(given)
        if name == RUN_WORKFLOW:
            chosen = given.get("workflow_name") or given.get("workflow_id") or ""
            if chosen not in self.workflows():
                raise Invalid(unknown("workflow among your tools", chosen, self.workflows()))
            wait = given.get("wait", True)
            return StartChild(definition=chosen, input=given.get("input", {}), wait=wait)
        if name == COMPLETE:
            self.complete(given)
        elif name == builtins.LOG_PROGRESS:
            parts = filter(None, [given.get("milestone"), given.get("message")])
            self.now.say(": ".join(parts) or "Working.", by_model=True)
        elif name == builtins.STORE_MEMORY:
            self.state.memory[given["key"]] = (self.state.turn, index)
        elif stored := self.state.memory.get(given["key"]):
            value = {
                "value": self.now.read(stored[0])["calls"][stored[1]]["arguments"].get("value")
            }
        else:
            raise Invalid(unknown("stored key", given["key"], self.state.memory))
        return Outcome(status="ok", value=value or {"done": True})

    def pause(self, given: JsonObject) -> Ask:
        if self.state.iterations >= self.agent.max_iterations:
            raise Invalid("Not asked: no turn is left in which to use the answer.")
        options = [each.strip() for each in given.get("options", []) if each.strip()]
        return Ask(
            purpose="pause",
            text=given["question"],
            summary=given.get("context_summary", ""),
            by_model=True,
            options=list(dict.fromkeys(options)) or ["Approve", "Deny"],
            urgency=given.get("urgency"),
        )

    def complete(self, given: JsonObject) -> None:
        verdicts = self.now.verdicts()
        undone = Undone(
            calls=[f"{key.split()[0]}: {error}" for key, (_, error) in self.state.failing.items()],
            objective=not given.get("reached", True),
        )
        went_well = undone == Undone()
        fell_short = self.state.fell_short or _approved(verdicts) is False
        result = {
            "status": "completed",
            "answer": given["answer"],
            "reached": went_well and not fell_short,
            "confidence": given.get("confidence", 1),
            "summary": given.get("summary", ""),
            "iterations": self.state.iterations,
            # From people's answers alone: a model will write "approved" after a denial.
            "approved": _approved(verdicts),
            "decisions": [decision.to_json() for decision in verdicts.decisions],
        }
        self.state.ending = Ending(
            status="completed", result=result, undone=None if went_well else undone
        )

    def observe(self, index: int, outcome: Outcome) -> None:
        name = self.now.read(self.state.turn)["calls"][index]["name"]
        if name == PAUSE and outcome.status == "ok":
            outcome = outcome.replace(value=tell(outcome.decisions[-1]))
        elif name == PAUSE:
            self.stop("failed" if outcome.status == "failed" else "expired", outcome.error)
        elif outcome.status == "ok" and name in self.tools:
            shown = self.now.toolbox.observation(name, outcome.value)
            outcome = outcome.replace(value=shown)
        self.state.watch.see_result([outcome.value, outcome.error])
        self.record(index, outcome)

    def record(self, index: int, outcome: Outcome) -> None:
        record_observation(self.state.turn, index, outcome, self.now)
        call = self.now.read(self.state.turn)["calls"][index]
        name, given = call["name"], call["arguments"] or {}
        if name == RUN_WORKFLOW:
            name = as_text(given.get("workflow_name") or given.get("workflow_id"))
            given = given.get("input") or {}
        if name in self.tools:
            self.note_result(name, outcome.edited or given, outcome)

    def note_result(self, tool: str, arguments: JsonObject, outcome: Outcome) -> None:
        """A model will finish as if all were well, so sayso keeps its own account."""
        state, call = self.state, f"{tool} {fingerprint(arguments)[:16]}"
        if outcome.status == "failed":
            # Paying one order does not make up for another, as a better search does for a bad one.
            own = outcome.attempted and not self.now.toolbox.tool(tool).read_only
            state.failing[call if own else tool] = (state.turn, shorten(outcome.error or "", 300))
        elif outcome.status != "ok" or outcome.fell_short:
            state.fell_short = True
        else:
            for key in state.failing.keys() & {tool, call}:
                # A call beside the failed one was no second try at it.
                if state.failing[key][0] != state.turn:
                    del state.failing[key]

    def unstick(self, how: str) -> None:
        on_stuck, self.state.watch = self.agent.on_stuck, StuckDetector()
        self.now.record("stuck", {"how": how, "action": on_stuck.action})
        if on_stuck.action == "fail" or self.state.iterations >= self.agent.max_iterations:
            self.stop("failed", f"The agent is stuck: it {how}.")
        elif on_stuck.action == "retry_with_hint":
            self.prompt(on_stuck.hint)
        else:
            ask = Ask(
                purpose="pause",
                text="The agent is stuck. What should it do?",
                summary=f"It {how}. Reply to give it advice.",
                options=["Try again", _STOP],
            )
            self.state.escalation = self.now.request(ask)

    def heed(self, outcome: Outcome) -> None:
        if outcome.status != "ok":
            return self.stop("failed" if outcome.status == "failed" else "expired", outcome.error)
        decision = outcome.decisions[-1]
        if wanted := self.state.wanted_budget:
            if decision.option != budget.GO_ON:
                return self.stop("denied", f"{decision.by[0].name} stopped it at its max_cost.")
            self.state.budget, self.state.wanted_budget = wanted, None
            return None
        if decision.option == _STOP or decision.approved is False:
            return self.stop("denied", f"{decision.by[0].name} stopped the stuck agent.")
        advice = decision.text or self.agent.on_stuck.hint
        return self.prompt(f"You were stuck, so a person was asked. They say: {advice}")

    def stop(self, status: EndStatus, error: str | None) -> None:
        if self.state.ending is None:
            self.state.ending = Ending(status=status, error=error)
            for effect_id in self.open_effects():
                self.now.withdraw(effect_id)

    def prompt(self, text: str, role: str = "user") -> None:
        self.now.record("prompt", {"role": role, "text": text})

    def open_effects(self) -> list[str]:
        return [*filter(None, [self.state.thinking, self.state.escalation]), *self.state.calls]

    def workflows(self) -> list[str]:
        return [name for name in self.tools if not self.now.toolbox.is_action(name)]


def _approved(verdicts: Verdicts) -> bool | None:
    """One approval does not stand in for another that was asked for and not given."""
    if any(each.declined for each in verdicts.decisions):
        return False
    approved = any(each.approved for each in verdicts.decisions)
    return True if approved and not verdicts.withheld else None


def _misplaced(names: list[str], index: int) -> str | None:
    """Neither the end nor a later call may get ahead of an answer or a result."""
    if PAUSE in names[:index]:
        return "Not run: it came after a question. Call it again once you have the answer."
    if names[index] == COMPLETE and len(names) > 1:
        return f"Refused: call {COMPLETE} alone, after you have seen the other results."
    return None
