"""The dialog's state machine: do the jobs, let the model answer, listen, and again."""

from sayso.base.errors import Invalid, SaysoError
from sayso.base.specs import unknown
from sayso.base.values import JsonObject, plain
from sayso.kinds.dialog.hooks import Call
from sayso.kinds.dialog.state import Job
from sayso.kinds.dialog.task import GO_TO_STEP
from sayso.kinds.dialog.turn_prompt import OPENING, TurnPrompt
from sayso.kinds.model_calls import read_calls, record_observation, record_step, record_turn
from sayso.kinds.transition import Ending, Events
from sayso.records.effects import CallAction, Listen, Outcome
from sayso.records.runs import EndStatus
from sayso.records.transcript import Reply

_UNFINISHED = {
    "failed": "Something went wrong",
    "denied": "That was not approved",
    "expired": "No answer came in time",
}


class Machine:
    def __init__(self, turn_prompt: TurnPrompt, model: str | None, idle_timeout: float) -> None:
        self.turn_prompt, self.runner = turn_prompt, turn_prompt.runner
        self.state, self.now = turn_prompt.runner.state, turn_prompt.runner.now
        self.model, self.idle_timeout = model, idle_timeout
        self.offer: int | None = None

    def start(self) -> None:
        given = {key: value for key, value in self.now.input.items() if key != "person"}
        self.state.variables = plain(given, "The input", self.now.limits)
        self.prompt(OPENING)
        tasks = enumerate(self.runner.tasks)
        self.state.agenda = [Job(do="activate", task=n) for n, x in tasks if x.start == "auto"]

    def advance(self, events: Events) -> None:
        state = self.state
        state.unheard += [self.now.record("heard", each.as_dict()) for each in events.messages]
        if events.cancelled_by:
            self.stop("cancelled", events.cancellation)
        try:
            for effect_id, outcome in events.outcomes.items():
                self.take(effect_id, outcome)
            self.go_on()
        except SaysoError as error:
            self.stop("failed", str(error))
        self.now.early_result = state.collected if state.completed else None
        if state.ending and not state.calling:
            self.now.ending, state.ending = state.ending, None

    def take(self, effect_id: str, outcome: Outcome) -> None:
        state = self.state
        if effect_id == state.listening:
            state.listening = None
            if not state.unheard:
                self.fall_silent()
        elif effect_id == state.thinking:
            state.thinking = None
            if outcome.status != "ok":
                self.stop("failed", outcome.error)
            elif not state.ending:
                self.read(Reply.from_json(outcome.value))
        elif effect_id == state.calling:
            state.calling = None
            self.called(state.agenda.pop(0), outcome)

    def go_on(self) -> None:
        state = self.state
        while not (state.ending or state.calling or state.thinking):
            if state.agenda:
                following = self.do(state.agenda[0])
                if isinstance(following, CallAction):
                    state.calling = self.now.request(following)
                else:
                    state.agenda[:1] = following
            elif state.to_answer:
                self.think()
            elif state.unheard:
                self.hear(self.now.read(state.unheard.pop(0)))
            elif state.completed and self.now.run.parent_id:
                self.stop("completed", None)  # Its parent must not wait for the idle timeout.
            else:
                listen = Listen(until=self.now.now + self.idle_timeout, offer=self.offer)
                state.listening = state.listening or self.now.request(listen)
                return

    def do(self, job: Job) -> list[Job] | CallAction:
        match job.do:
            case "take_call":
                return self.take_call(job.index)
            case "reply":
                self.reply(job)
                return []
            case "act":
                return self.runner.act(job)
            case "enter":
                return self.runner.enter(job.task, job.step)
        following: list[Job] = getattr(self.runner, job.do)(job.task)
        return following

    def hear(self, message: JsonObject) -> None:
        state = self.state
        if state.listening:
            self.now.withdraw(state.listening)
        if message["clicked"]:  # A click leaves no message of the person's own in the thread.
            self.now.say(f"› {message['text']}", to_partner=True)
        self.prompt(message["text"])
        state.listening, state.to_answer, state.moves, self.offer = None, True, 0, None

    def think(self) -> None:
        self.runner.count_move()
        state, request = self.state, self.turn_prompt.request(self.model)
        tasks = self.runner.tasks
        steps = {tasks[n].tool_name: each.current_step_id for n, each in state.tasks.items()}
        names = (tool if isinstance(tool, str) else tool.name for tool in request.tools)
        state.offered = {name: steps.get(name, "") for name in names}
        state.thinking, state.to_answer = self.now.request(request), False

    def read(self, reply: Reply) -> None:
        state = self.state
        if reply.refusal:
            raise Invalid(reply.refusal)
        calls = read_calls(reply, state.turns, self.now)
        state.turn, state.turns = record_turn(reply, calls, state.turns, self.now), state.turns + 1
        state.to_answer = bool(calls) or self.turn_prompt.forced
        if self.turn_prompt.forced and not calls:
            return self.prompt("[The person was not shown that. Call a tool now.]")
        # Or the model may just ask again, and leave them guessing.
        if state.rejected and not calls:
            why = " ".join(state.rejected)
            self.runner.say("assistant", f"That answer could not be used. {why}")
            state.rejected = []
        options = [] if calls else self.turn_prompt.options()
        if text := reply.text.strip() or ("Choose one:" if options else ""):
            said = self.now.say(text, to_partner=True, by_model=True, options=options)
            self.offer = said if options else None
        for index, call in enumerate(calls):
            if call.fault:
                self.observe(index, Outcome(status="failed", error=call.fault))
            else:
                state.agenda.append(Job(do="take_call", index=index))
        return None

    def take_call(self, index: int) -> list[Job] | CallAction:
        state, turn = self.state, self.now.read(self.state.turn)
        name, given = turn["calls"][index]["name"], turn["calls"][index]["arguments"]
        tasks = [task.tool_name for task in self.runner.tasks]
        try:
            if name not in state.offered:
                raise Invalid(unknown("tool in this step", name, state.offered))
            if name in tasks:
                task = tasks.index(name)
                return [*self.submit(task, name, given), Job(do="reply", task=task, index=index)]
        except Invalid as error:
            self.observe(index, Outcome(status="failed", error=str(error)))
            return []
        if state.hint and state.hint.name == name:
            # What the definition fixed, the model cannot change; and it gets one call only.
            given = given | state.hint.arguments
            del state.offered[name]
            state.agenda[0].hinted = True
        return CallAction(action=name, arguments=given, thought=turn["text"], by_model=True)

    def submit(self, task: int, name: str, given: JsonObject) -> list[Job]:
        # Anything else in this turn was written before the model saw what this submit leads to.
        step, self.state.offered, self.state.fault = self.state.offered[name], {}, None
        self.state.rejected = []
        if not step:
            return [Job(do="activate", task=task)]
        given = {key: value for key, value in given.items() if value not in (None, "")}
        if GO_TO_STEP in given and self.runner.step(task).tools.may_jump:
            ids = [each.id for each in self.runner.tasks[task].steps]
            if given[GO_TO_STEP] not in ids:
                raise Invalid(unknown("step", str(given[GO_TO_STEP]), ids))
            return [Job(do="enter", task=task, step=given[GO_TO_STEP])]
        return self.runner.submit(task, plain(given, "The inputs", self.now.limits))

    def reply(self, job: Job) -> None:
        progress = self.state.tasks[job.task]
        value: JsonObject = {"completed": progress.workflow_completed}
        if not progress.workflow_completed:
            value["step"] = progress.current_step_id
            value["instructions"] = self.runner.instructions(job.task)
        if self.state.fault:
            return self.observe(job.index, Outcome(status="failed", error=self.state.fault))
        return self.observe(job.index, Outcome(status="ok", value=value))

    def called(self, job: Job, outcome: Outcome) -> None:
        if job.do == "take_call":
            self.observe(job.index, outcome)
            if not (job.hinted and (hint := self.state.hint)):
                return None
            job, self.state.hint = hint.origin, None
            self.state.agenda += hint.held
        act = self.runner.act_of(job)
        assert isinstance(act, Call)
        record_step(f"on.{job.hook}", act.name, outcome, self.now)
        if outcome.status == "ok":
            return self.runner.keep_result(job, outcome.value)
        # Or later steps would go on as if it had been done.
        return self.stop(
            outcome.status, f"on.{job.hook} of {self.runner.step(job.task).id}: {outcome.error}"
        )

    def fall_silent(self) -> None:
        if self.state.completed:
            return self.stop("completed", None)
        return self.stop("expired", "The person did not reply within the idle_timeout.")

    def stop(self, status: EndStatus, error: str | None) -> None:
        state = self.state
        # Nothing that ends the chat after the last step undoes the work.
        if state.completed and status in ("failed", "cancelled"):
            status, error = "completed", None
        if state.ending is None:
            result = state.collected if status == "completed" else None
            state.ending = Ending(status=status, result=result, error=error)
            if why := _UNFINISHED.get(status):
                self.now.say(f"{why}, so this conversation ends unfinished.", to_partner=True)
            if state.calling:
                self.now.withdraw(state.calling)

    def observe(self, index: int, outcome: Outcome) -> None:
        record_observation(self.state.turn, index, outcome, self.now)

    def prompt(self, text: str) -> None:
        self.now.record("prompt", {"role": "user", "text": text})
