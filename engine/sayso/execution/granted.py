"""Uses grants up, in the very change that acts on them."""

from typing import NamedTuple

from sayso.approvals import lifecycle
from sayso.approvals.proposals import Proposal
from sayso.base.masking import for_display
from sayso.execution.open_effects import OpenEffects
from sayso.policies import grants, levels
from sayso.records.effects import Ask, CallAction
from sayso.records.events import QuestionSettled
from sayso.records.grants import Grant, GrantUsed
from sayso.records.runs import Effect

_RUNS_SHOWN = 5


class Use(NamedTuple):
    grant: Grant
    """As it will be once the use is counted."""
    proposal: Proposal


class Granted:
    def __init__(self, effects: OpenEffects) -> None:
        self._effects = effects
        self._counted: dict[str, Grant] = {}
        """As the earlier calls of this transition have left them."""

    def find(self, what: CallAction | Ask, policy: str) -> Use | None:
        """Nothing is counted yet, and nothing is read unless the policy allows grants."""
        effects = self._effects
        rules, limits = effects.config.settings.policy(policy), effects.config.limits
        if not rules.every_level[0].grants or effects.run.origin.restored_at:
            return None
        proposal = Proposal.of(effects.config, effects.run, what, policy)
        scope = levels.scope(proposal.arguments, effects.run.origin.requester)
        for stored in effects.reads.grants(proposal.scope):
            grant = self._counted.get(stored.id, stored)
            after = grants.after_use(grant, proposal.arguments, effects.now)
            if after and grants.reaches(grant, rules, scope, limits):
                return Use(after, proposal)
        return None

    def count(self, use: Use) -> None:
        effects, grant = self._effects, use.grant
        run, change, now = effects.run, effects.change, effects.now
        grant.latest_runs = [*dict.fromkeys([*grant.latest_runs, run.root_id])][-_RUNS_SHOWN:]
        change.save_grant(grant, now)
        self._counted[grant.id] = grant
        shown = for_display(self._effects.mask(use.proposal.arguments))
        change.record(GrantUsed(at=now, grant=grant, run=run, fields=shown))

    def answer(self, effect: Effect, ask: Ask) -> bool:
        """Settle an outside question that a grant covers, and show it to nobody."""
        if not grants.names_its_action(ask):
            return False
        effects, now = self._effects, self._effects.now
        ask = ask.masked(effects.mask)
        question = lifecycle.new_question(effects.config, effects.run, effect, ask, now)
        if not (use := self.find(ask, question.policy)):
            return False
        self.count(use)
        given = use.grant.question.decision
        assert given
        question.status, question.closed_at, question.grant = "settled", now, use.grant.id
        question.decision = given.replace(
            question_id=question.id,
            run_id=question.run_id,
            question=for_display(ask.text),
            text=None,
            data=ask.fields or None,
            at=now,
        )
        effects.change.create_question(question)
        effects.change.record(QuestionSettled(at=now, question=question))
        effect.outcome.decisions.append(question.decision)
        effects.end(effect, "ok")
        return True
