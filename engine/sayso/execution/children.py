"""Child runs: starting one for its parent's effect, and handing back how it ended."""

from sayso.base.ids import derived_id
from sayso.execution.lifecycle import begin_run
from sayso.execution.open_effects import OpenEffects
from sayso.kinds.transition import Ending
from sayso.records.effects import Outcome, StartChild, Verdicts
from sayso.records.runs import Effect, Returned, Run
from sayso.store.change import Change


def admit(effects: OpenEffects, effect: Effect, request: StartChild) -> None:
    """A dialog's effect stays ready: an attempt at it finds its partner, and then it starts."""
    limits, definition = effects.config.limits, effects.config.pinned.definition(request.definition)
    limits.check("child_depth", len(effects.run.chain), "Child runs are nested too deeply")
    resumes = request.resumes
    request.input = resumes.input if resumes else definition.accept(request.input, limits)
    definition.rehearse(request.input, effects.config.pinned, limits)
    if not definition.converses:
        start(effects, effect, None)


def start(effects: OpenEffects, effect: Effect, partner: str | None) -> None:
    run, request = effects.run, effect.request
    assert isinstance(request, StartChild)
    definition = effects.config.pinned.definition(request.definition)
    child = Run(
        id=derived_id(definition.child_id_prefix, effect.id, beside=run.id),
        kind=definition.kind,
        name=request.definition,
        parent_id=run.id,
        parent_effect=effect.id if request.wait else None,
        chain=[*run.chain, definition.name],
        cleanup=effects.cleans_up(effect),
        partner=partner,
        created_at=effects.now,
        **{name: getattr(run, name) for name in Run.inherited},
    )
    begin_run(effects.change, child, request.input, request.resumes)
    effect.status, effect.waits_on = "delegated", child.id
    effect.request = request.replace(input={}, resumes=None)  # The child's journal has it.
    effects.keep(effect)
    if not request.wait:
        effects.end(effect, "ok", {"run_id": child.id, "status": "running"})


def hand_back(change: Change, child: Run, ending: Ending, verdicts: Verdicts) -> None:
    assert child.parent_id and child.parent_effect
    outcome = Outcome(
        status="ok",
        value=ending.result,
        error=child.in_public(ending.error),
        seconds=ending.seconds,
        fell_short=ending.undone is not None,
        **verdicts.as_dict(),
    )
    if ending.status != "completed" and ending.status != "condition_not_met":
        outcome.status = ending.status
    elif ending.result is None:
        outcome.value = {"status": ending.status}
    returned = Returned(effect_id=child.parent_effect, attempt=0, outcome=outcome)
    change.send(child.parent_id, child.parent_effect, returned)
