"""Retrying a failed run: one new run, which does only what the failed one left undone."""

from dataclasses import dataclass, field
from functools import partial

from sayso.approvals.renewal import Renewal, is_mended
from sayso.approvals.routing import Routing
from sayso.base.errors import Invalid, Refused, TooLate
from sayso.base.sizes import LIMITS
from sayso.base.values import JsonObject
from sayso.commands.start import Starter
from sayso.config.catalog import Catalog
from sayso.execution.lifecycle import begin_run
from sayso.execution.open_effects import slots_scope
from sayso.kinds.agent import state as agent
from sayso.kinds.agent.definition import MODEL_FAILED, Agent
from sayso.kinds.transition import STARTED_SEQ
from sayso.kinds.workflow import mending, state
from sayso.kinds.workflow.definition import Workflow
from sayso.kinds.workflow.retrying import EARLIER, History
from sayso.queries.phases import invites_retry
from sayso.records.effects import Outcome, Resumption, Verdicts
from sayso.records.events import RetryStarted, RunRetried
from sayso.records.runs import RETRIED_AS, RETRY_OF, Caller, Entry, Run
from sayso.records.spending import Spending
from sayso.store import spending
from sayso.store.change import Change
from sayso.store.store import Once


@dataclass(frozen=True)
class Retrying:
    starter: Starter
    routing: Routing

    async def retry(self, failed: Run, caller: Caller) -> Run:
        """A run has one retry, which whoever asks later is given too."""

        async def recall(kept: JsonObject) -> Run:
            if (run := await self.starter.store.run(kept["run"])) is None:
                raise TooLate(f"{failed.id} has been retried already, as {kept['run']}.")
            return run

        once = Once[Run](RETRIED_AS, failed.id, lambda run: (failed.id, {"run": run.id}), recall)
        return await self.starter.store.transact(partial(self._begin, failed, caller), once)

    async def _begin(self, failed: Run, caller: Caller, change: Change) -> Run:
        catalogs, now = self.starter.catalogs, self.starter.clock.now()
        LIMITS.set(catalogs.limits)
        _require_failed(failed)
        try:
            pinned = await self._todays(failed)
            plan = _Plan(Renewal(self.routing, pinned, now))
            resumes = await plan.resumption(failed)
        except Refused as why:
            raise Refused(f"{failed.id} cannot be retried: {why} Start a new run.") from None
        definition = pinned.definition(failed.name)
        if not await self.starter.access.is_operator(caller):
            await self.starter.access.require_may_start(definition, failed.origin.caller)
        if is_mended(await catalogs.pinned(failed.version), pinned):
            resumes.input = definition.accept(resumes.input, catalogs.limits)
        run = await self.starter.new_root(change, pinned, failed.name, resumes.input, failed.origin)
        begin_run(change, run, resumes.input, resumes)
        await plan.copy_marks(failed, run, change)
        change.record(RunRetried(at=now, run=failed, by=caller, retry=run.id))
        change.record(RetryStarted(at=now, run=run, by=caller, retry_of=failed.id))
        change.mark(RETRY_OF, run.id, run.id, {"run": failed.id})
        change.refresh(failed.id, now)
        # Or someone who reads only the card would do the work again by hand.
        for question in await self.starter.store.asked_under(failed.id):
            if question.work_failed:
                question.note = f"Retried as {run.id}. {question.note}"
                change.save_question(question, now)
        self.starter.count(caller)
        return run

    async def _todays(self, failed: Run) -> Catalog:
        catalogs = self.starter.catalogs
        live, then = catalogs.live(failed.org), await catalogs.pinned(failed.version)
        if failed.name in live.definitions:
            self.starter.check(pinned := live.pin(failed.name), live)
            return pinned
        if failed.kind == Workflow.kind:
            raise Refused(f"{failed.name} is no longer defined.")
        return then  # An agent may have been described in its request.


def _require_failed(run: Run) -> None:
    if run.parent_id:
        raise Invalid(f"{run.id} is part of {run.root_id}. Retry that, which takes this up too.")
    if not run.finished:
        raise TooLate(f"{run.id} has not ended, so there is nothing to retry yet.")
    if not invites_retry(run):
        how = run.status.replace("_", " ")
        raise TooLate(f"{run.id} ended as {how}, and only a run that failed can be retried.")


@dataclass(frozen=True)
class _Plan:
    """Reads a failed run, and the children that failed with it. Raises `Refused` with a reason."""

    renewal: Renewal
    freed: set[tuple[str, str]] = field(default_factory=set)
    """The actions and `max_calls` slots of the calls that are to be made again."""

    async def resumption(self, run: Run) -> Resumption:
        routing, who = self.renewal.routing, f"its child {run.id}" if run.parent_id else "it"
        old = (await routing.catalogs.pinned(run.version)).definition(run.name)
        if not isinstance(old, Workflow | Agent):
            raise Refused(f"{who} is a {run.kind}, and only workflows and agents can be.")
        try:
            new = self.renewal.pinned.definition(run.name)
        except KeyError:
            raise Refused(f"{run.chain[-1]} is no longer part of its definition.") from None
        saved, entries = run.checkpoint or {}, await routing.store.journal(run.id)
        if isinstance(old, Workflow) and isinstance(new, Workflow):
            return await self._of_workflow(run, saved, entries, old, new)
        if isinstance(old, Agent) and isinstance(new, Agent):
            if old.objective.source != new.objective.source:
                raise Refused(f"the objective of {run.chain[-1]} has changed.")
            return await self._of_agent(run, saved, entries, who)
        raise Refused(f"{run.chain[-1]} has become a {new.kind}.")

    async def _of_workflow(
        self, run: Run, saved: JsonObject, entries: list[Entry], old: Workflow, new: Workflow
    ) -> Resumption:
        if any(each.busy for each in state.State.from_json(saved.get("state", {})).frames()):
            raise Refused(f"{run.id} was given up in the middle of a step.")
        try:
            history = History(old.definition, entries)
            mending.require_fit(old.definition.actions, new.definition.actions, history.earlier)
        except Refused as why:
            raise Refused(f"in its child {run.id}, {why}" if run.parent_id else why) from None
        earlier = history.earlier
        for label, remains in earlier.left.items():
            if remains.child:
                if (child := await self.renewal.routing.store.run(remains.child)) is None:
                    raise Refused(f"its child {remains.child} has been pruned.")
                earlier.children[label] = await self.resumption(child)
            elif entry := history.failed_calls.get(label):
                self.freed.add((entry["type"], remains.slot or ""))
                decisions = Outcome.from_json(entry).decisions
                earlier.left[label] = await self.renewal.carry(remains, decisions)
            else:
                earlier.left[label] = await self.renewal.carry(remains, remains.approvals)
        verdicts = Verdicts(decisions=list(history.decisions()))
        return Resumption(
            input=entries[STARTED_SEQ].data["input"],
            state=state.State(earlier=STARTED_SEQ + 1).to_json(),
            entries=[(EARLIER, earlier.to_json()), ("decided", verdicts.to_json())],
            decided=[STARTED_SEQ + 2],
            asks=await self.renewal.asks(run, history.decisions(in_force=True)),
        )

    async def _of_agent(
        self, run: Run, saved: JsonObject, entries: list[Entry], who: str
    ) -> Resumption:
        """Its transcript is whole, so it goes on by asking the model again."""
        was = agent.State.from_json(saved.get("state", {}))
        # A foreach that stops at a failed item cancels the agents of the others.
        stopped = run.status == "cancelled" and saved and not (was.calls or was.thinking)
        if not (entries[-1].type == MODEL_FAILED or stopped):
            raise Refused(
                f"{who} is an agent, and its record does not show that a call to its model failed."
            )
        spent = await spending.of_run(self.renewal.routing.store.database, run)
        # Leave to spend more was given to the failed run, so this one asks for its own.
        again = was.replace(seconds=0, escalation=None, budget=None, wanted_budget=None)
        again.spent_before = Spending.total([*spent, was.spent_before or Spending()])
        decided = saved.get("decided", [])
        verdicts = (Verdicts.from_json(entries[seq].data) for seq in decided)
        return Resumption(
            input=entries[STARTED_SEQ].data["input"],
            state=again.to_json(),
            entries=[(each.type, each.data) for each in entries[STARTED_SEQ + 1 :]],
            decided=decided,
            asks=await self.renewal.asks(run, [x for each in verdicts for x in each.decisions]),
        )

    async def copy_marks(self, failed: Run, run: Run, change: Change) -> None:
        """What was denied or is in doubt stays so, and `max_calls` counts on."""
        store = self.renewal.routing.store
        for key, value in (await store.marks(failed.id)).items():
            change.mark(run.id, key, run.id, value)
        for action in self.renewal.pinned.actions:
            for slot in await store.marks(slots_scope(failed.id, action)):
                if (action, slot) not in self.freed:
                    change.mark(slots_scope(run.id, action), slot, run.id)
