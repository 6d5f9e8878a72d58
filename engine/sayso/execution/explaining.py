"""One attempt at an agent's answer to a comment: a few turns, on a copy of its transcript."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from sayso.approvals.gates import Gates
from sayso.base.errors import ActionFailed, Invalid, SaysoError
from sayso.base.values import JsonObject, as_text, shorten
from sayso.kinds.agent.builtins import ASKED, COMPLETE
from sayso.kinds.model_calls import ProposedCall, read_calls, record_observation, record_turn
from sayso.kinds.transition import Transition
from sayso.records import history
from sayso.records.effects import CallAction, CallModel, Explain, Outcome
from sayso.records.questions import Question
from sayso.records.runs import Entry, Run
from sayso.records.transcript import Reply
from sayso.registry.catalogs import Catalogs, RunConfig
from sayso.store.store import Store


@dataclass(frozen=True)
class Explaining:
    store: Store
    catalogs: Catalogs
    run: Run
    request: Explain
    think: Callable[[CallModel, list[Entry]], Awaitable[Reply]]
    call: Callable[[str, CallAction], Awaitable[Outcome]]
    """Its first argument tells one call of this attempt from another."""

    async def answer(self) -> JsonObject:
        """The `text` of the answer, and the tools that were `used` for it."""
        config, used = await self._config(), dict[str, None]()
        entries = await self.store.journal(self.run.id, history.ENTRY_TYPES)
        entries += _still_waiting(entries)
        # What is recorded here is never committed.
        run = self.run.replace(journal_length=max(each.seq for each in entries) + 1)
        aside = Transition(run, 0, config.limits, config.pinned, lambda _: None)
        aside.record("prompt", {"role": "user", "text": self._prompt(await self._question())})
        for left in reversed(range(config.limits.comment_turns)):
            tools = list(filter(partial(_is_safe, config), self.request.tools)) if left else []
            asking = CallModel(model=self.request.model, tools=[*tools, COMPLETE])
            reply = await self.think(asking, [*entries, *aside.entries.values()])
            calls = read_calls(reply, left, aside)
            if text := _final(reply, calls):
                return {"text": shorten(text, config.limits.comment_chars), "used": list(used)}
            turn = record_turn(reply, calls, left, aside)
            for index, call in enumerate(calls):
                await self._question()
                outcome = await self._look_up(f"{turn}.{index}", call, tools)
                used |= {call.name: None} if outcome.status == "ok" else {}
                record_observation(turn, index, outcome, aside)
        turns = config.limits.comment_turns
        raise ActionFailed(f"It gave no answer in {turns} turns (limits.comment_turns).")

    async def _config(self) -> RunConfig:
        return await self.catalogs.for_run(self.run.org, self.run.version)

    async def _question(self) -> Question:
        """Raises once it has closed, so that nothing more is spent on it."""
        question = await self.store.question(self.request.question_id)
        if question is None or question.status != "open":
            raise ActionFailed("The question is no longer open.")
        return question

    def _prompt(self, question: Question) -> str:
        ask, (*earlier, latest) = question.shown, question.comments[: self.request.comment + 1]
        said = [{"by": "you" if x.by_model else x.by.name, "text": x.text} for x in earlier]
        parts = {
            "What they are deciding": ask.text,
            "Its arguments, with any edits": ask.fields,
            "Said about it so far": said,
            f"{latest.by.name} asks": latest.text,
        }
        return "\n".join([ASKED, *(f"{k}: {as_text(v)}" for k, v in parts.items() if v)])

    async def _look_up(self, key: str, call: ProposedCall, offered: list[str]) -> Outcome:
        config = await self._config()  # A gate is judged at the moment of the call.
        try:
            if call.fault or call.name not in offered or not _is_safe(config, call.name):
                raise Invalid(
                    call.fault or "Not run: while you answer, you may only look things up."
                )
            action = config.pinned.action(call.name)
            arguments = action.accept(call.arguments or {}, config.limits)
            outcome = await self.call(key, CallAction(action=call.name, arguments=arguments))
            if outcome.status != "ok":
                return outcome
            return outcome.replace(value=config.pinned.observation(call.name, outcome.value))
        except SaysoError as error:
            return Outcome(status="failed", error=str(error), attempted=False)


def _is_safe(config: RunConfig, name: str) -> bool:
    """It is not hidden, gated or counted, and it is safe to repeat."""
    try:
        gates = Gates.of(config, name)
    except SaysoError:
        return False
    barred = gates.withheld_by or gates.gated or gates.max_calls
    return gates.repeatable(approved=False) and not barred


def _final(reply: Reply, calls: list[ProposedCall]) -> str:
    if not calls:
        return reply.whole_text().strip()
    first = calls[0]
    finishes = len(calls) == 1 and first.name == COMPLETE and not first.fault
    return as_text((first.arguments or {}).get("answer") or "").strip() if finishes else ""


def _still_waiting(entries: list[Entry]) -> list[Entry]:
    """Servers refuse a transcript in which a call has no result."""
    seen = {(x.data["turn"], x.data["index"]) for x in entries if x.type == "observation"}
    waiting = {"status": "pending", "error": "No result yet. It is waiting for people."}
    return [
        turn.replace(type="observation", data={"turn": turn.seq, "index": index, **waiting})
        for turn in entries
        if turn.type == "turn"
        for index in range(len(turn.data["calls"]))
        if (turn.seq, index) not in seen
    ]
