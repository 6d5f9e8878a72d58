"""Brings a question to the level that it is due at, and looks up that level's people."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import TypeAlias, cast

from sayso.actions.base import Action
from sayso.approvals import lifecycle
from sayso.approvals.questions import Questions
from sayso.base.clock import Clock
from sayso.base.errors import ActionFailed, Invalid, NoSlack, SaysoError
from sayso.base.masking import for_display
from sayso.base.sizes import LIMITS
from sayso.base.values import Json, JsonObject, fingerprint, shorten, with_changes
from sayso.kinds.outside_question import OutsideQuestion
from sayso.kinds.transition import STARTED_SEQ
from sayso.language.templates import Scope
from sayso.policies import levels, voting
from sayso.policies.approvers import Approvers
from sayso.policies.policy import Level, Lookup
from sayso.records.effects import CallAction, Outcome
from sayso.records.events import SAYSO, ApproversLookedUp, LevelReached, VotesRecounted
from sayso.records.questions import OPERATORS, Passed, Question
from sayso.records.runs import DEFAULT_ORG, Effect, Returned, Run
from sayso.registry.catalogs import Catalogs
from sayso.store.change import Change
from sayso.store.store import Store

Attempt: TypeAlias = Callable[[Run, Effect, Action], Awaitable[Returned]]
Outcomes: TypeAlias = dict[str, Outcome]
"""Of the lookups made so far, so that a commit which is tried again does not repeat them."""

_MOST_AT_ONCE = 16


@dataclass(frozen=True)
class Routing:
    store: Store
    catalogs: Catalogs
    questions: Questions
    clock: Clock
    attempt: Attempt
    _turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_MOST_AT_ONCE))

    async def route(self, approvers: Approvers, change: Change) -> Approvers:
        """By the policy as it is now. If the question has to be saved, the result is a new one."""
        question = approvers.question
        if question.status != "open" or not (question.level or approvers.policy.name):
            return approvers
        run, scopes = await self._scopes(question)
        config = await self.catalogs.for_run(question.org, question.version)
        required = levels.required(config.settings.policy(question.policy), scopes, config.limits)
        passed = await self._still_passed(question, required)
        left = [each.name for each in required if all(each.name != x.level for x in passed)]
        ahead = list(filter(None, left[1:]))
        if (passed, [*left[:1], *ahead]) == (question.passed, [question.level, *question.ahead]):
            return approvers
        question.passed, question.ahead, now = passed, ahead, self.clock.now()
        if not left:  # The levels that it still waited for are no longer required.
            self._settle(question, required[-1], change, now)
        elif left[0] != question.level:
            question.enter(left[0], now)
            level = lifecycle.present(change, config, run, question, now)
            change.record(LevelReached(at=now, question=question, approvers=level.approvers))
            change.refresh(question.root_id, now)
        return await self.questions.approvers(question)

    async def still_stands(self, question: Question) -> bool:
        """Whether those who settled it could do so again, by the policy as it is now."""
        assert question.decision
        _, scopes = await self._scopes(question)
        policy = self.catalogs.settings.policy(question.policy)
        required = levels.required(policy, scopes, self.catalogs.limits)
        votes = [each for each in question.votes if each.by in question.decision.by]
        found = (question.looked_up, question.lookups_key)
        last = Passed(cast(str, question.level), votes, question.stage, *found)
        whole = question.replace(passed=[*question.passed, last])
        return len(await self._still_passed(whole, required)) == len(required)

    async def _scopes(self, question: Question) -> tuple[Run, list[Scope]]:
        """The first is the input as approvers have edited it."""
        LIMITS.set(self.catalogs.limits)
        run = await self.store.run(question.run_id)
        assert run
        inputs: list[JsonObject] = [question.ask.fields]
        if not (question.ask.action or run.kind == OutsideQuestion.kind):
            (started,) = await self.store.entries(run.id, [STARTED_SEQ])
            given = started.data["input"]
            # Later steps may use either, so an edit can add a level but not remove one.
            inputs = [with_changes(given, question.changes), given] if question.changes else [given]
        return run, [levels.scope(each, run.origin.requester) for each in inputs]

    async def _still_passed(self, question: Question, required: list[Level]) -> list[Passed]:
        """Like a vote, a level's approval lasts only as long as its givers' right."""
        kept: list[Passed] = []
        for level in required:
            for each in (x for x in question.passed if x.level == level.name):
                then = await self.questions.approvers(
                    question.replace(**each.as_dict(), passed=kept)
                )
                if len(votes := await then.valid_votes()) >= level.quorum:
                    kept.append(each.replace(votes=votes))
        return kept

    def _settle(self, question: Question, level: Level, change: Change, now: float) -> None:
        agreed, last = question.earlier_votes, question.passed.pop()
        question.level, question.votes, question.stage = last.level, last.votes, last.stage
        question.looked_up, question.lookups_key = last.looked_up, last.lookups_key
        change.record(VotesRecounted(at=now, question=question, quorum=level.quorum))
        voting.settle(question, agreed, voting.unchanged_data(question), now)
        lifecycle.settle(change, question, SAYSO, now)

    async def look_up(self, approvers: Approvers, change: Change, made: Outcomes) -> None:
        """Once for a level. Raises `Unavailable` while Slack cannot say who the people are."""
        question, level = approvers.question, approvers.policy
        if question.status != "open" or not approvers.looking_up:
            return
        run, (scope, *_) = await self._scopes(question)
        found, faults = [], []
        for lookup in level.lookups:
            try:
                result = await self._call(lookup, run, question, scope, made)
                found += (names := levels.people_in(result))
            except SaysoError as error:
                faults.append(f"The lookup {lookup.lookup} failed: {run.in_public(str(error))}")
                continue
            if fault := await _why_nobody(approvers, names):
                faults.append(f"The lookup {lookup.lookup} {fault}")
        question.looked_up = list(dict.fromkeys([*found, *[OPERATORS] * bool(faults)])) or None
        question.lookup_fault = for_display(shorten(" ".join(faults), 500)) or None
        question.lookups_key = level.lookups_key
        change.record(ApproversLookedUp(at=self.clock.now(), question=question, found=found))

    async def _call(
        self, lookup: Lookup, run: Run, question: Question, scope: Scope, made: Outcomes
    ) -> Json:
        """The action is the configuration's own, as the policy is, whichever org asks."""
        catalog, name = self.catalogs.files(DEFAULT_ORG), lookup.lookup
        if not catalog.is_action(name) or catalog.is_gated(name):
            raise Invalid("it is not an ungated action.")
        action = catalog.action(name)
        arguments = action.accept(lookup.arguments.render(scope), self.catalogs.limits)
        # It is the call's idempotency key too, and so the same after a crash.
        asked = fingerprint([name, arguments, question.edited_in, question.level_round])
        if (key := f"{question.id}:{asked[:16]}") not in made:
            call = CallAction(action=name, arguments=arguments)
            effect = Effect(id=key, run_id=run.id, request=call, attempt=1)
            async with self._turns:
                returned = await self.attempt(run.replace(org=DEFAULT_ORG), effect, action)
            made[key] = returned.outcome
        if made[key].status != "ok":
            raise ActionFailed(made[key].error or "")
        return made[key].value


async def _why_nobody(approvers: Approvers, names: list[str]) -> str | None:
    if not names:
        return "found nobody."
    level = approvers.policy
    tried = approvers.question.replace(looked_up=names, lookups_key=level.lookups_key)
    try:
        if await replace(approvers, question=tried).everyone(names, enough=1):
            return None
    except NoSlack as error:
        return f"failed: {error}"
    return f"found only {shorten(', '.join(names), 100)}, who may not answer this."
