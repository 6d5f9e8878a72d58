"""Opening and closing questions: what is written with each, whoever causes it."""

from sayso.base.ids import derived_id
from sayso.base.masking import for_display
from sayso.base.principals import REQUESTER, is_direct, is_key
from sayso.base.values import shorten
from sayso.delivery import notices
from sayso.policies import levels
from sayso.policies.deadlines import Deadlines
from sayso.policies.policy import DEFAULT_POLICY, Level
from sayso.records.effects import Ask
from sayso.records.events import QuestionAsked, QuestionExpired, QuestionSettled, QuestionWithdrawn
from sayso.records.questions import Question, Summons
from sayso.records.runs import Caller, Closed, Effect, Run
from sayso.registry.catalogs import RunConfig
from sayso.store.change import Change


def new_question(config: RunConfig, run: Run, effect: Effect, ask: Ask, now: float) -> Question:
    question = Question(
        id=derived_id("q", f"{effect.id}:{effect.asked}", beside=run.id),
        org=run.org,
        run_id=run.id,
        root_id=run.root_id,
        effect_id=effect.id,
        version=run.version,
        chain=run.chain,
        requesters=run.requesters,
        channel=None,
        run_channel=None,
        policy=ask.policy or config.pinned.definition(run.name).policy or DEFAULT_POLICY,
        ask=ask,
        chased_at=now,
        asked_at=now,
    )
    if run.origin.restored_at:
        question.doubt(run.origin.restored_at)
    return question


def open_question(
    change: Change, config: RunConfig, run: Run, effect: Effect, ask: Ask, now: float
) -> Question:
    question = new_question(config, run, effect, ask, now)
    policy = present(change, config, run, question, now)
    change.create_question(question)
    change.record(
        QuestionAsked(at=now, question=question, approvers=policy.approvers, kind=run.kind)
    )
    return question


def present(change: Change, config: RunConfig, run: Run, question: Question, now: float) -> Level:
    """Put a question before the people that its level names."""
    policy = levels.current(config.settings.policy(question.policy), question)
    question.level = policy.name
    channel = policy.channel or config.pinned.definition(run.name).channel or run.channel
    if policy.lets_channel_answer:
        channel = config.named_channel(policy, question.chain)
    elif channel is None or (is_direct(channel) and _is_for_others(policy)):
        channel = config.settings.channel
    question.channel = channel
    question.run_channel = None if run.channel == channel else run.channel
    if channel and not policy.direct:
        notices.show_card(change, question, channel, now, priority=notices.priority_of(run))
    summon_approvers(question, policy)
    schedule(question, policy, now)
    return policy


def _is_for_others(policy: Level) -> bool:
    """They could not see a card in the requester's direct messages."""
    named = (name != REQUESTER and not is_key(name) for name in policy.approvers)
    return bool(policy.lookups) or any(named)


def summon_approvers(question: Question, policy: Level) -> None:
    """Have them looked up, if they get cards of their own or may be too few."""
    question.summons = [each for each in question.summons if each.why != "asked"]
    enough = len(policy.named_outright.difference(question.requesters)) >= policy.quorum
    is_routed = question.level or question.level_round or policy.lookups
    if policy.direct or policy.exclude or question.unreachable or is_routed or not enough:
        asked = Summons(why="asked", names=policy.approvers, round=question.level_round)
        question.summons.append(asked)


def schedule(question: Question, policy: Level, now: float) -> None:
    question.due = now if question.summons else Deadlines(question, policy).due


def settle(change: Change, question: Question, by: Caller, now: float) -> None:
    change.record(QuestionSettled(at=now, question=question, by=by))
    _hand_back(change, question)


def expire(change: Change, question: Question, now: float) -> None:
    question.status, question.closed_at, question.due = "expired", now, None
    change.save_question(question, now)
    change.record(QuestionExpired(at=now, question=question))
    _hand_back(change, question)


def _hand_back(change: Change, question: Question) -> None:
    closed = Closed(
        effect_id=question.effect_id,
        question_id=question.id,
        purpose=question.ask.purpose,
        policy=question.policy,
        decision=question.decision,
        changes=question.changes,
    )
    change.send(question.run_id, question.id, closed)


def withdraw(change: Change, question: Question, why: str, now: float) -> None:
    question.status, question.closed_at, question.due = "cancelled", now, None
    question.note = why
    change.save_question(question, now)
    change.record(QuestionWithdrawn(at=now, question=question, why=why))


def report(change: Change, question: Question, ok: bool, text: str, now: float) -> None:
    """Put how the approved work ended onto the card."""
    question.note, question.work_failed = outcome_note(ok, text), not ok
    change.save_question(question, now)
    if ok:
        change.release(failed_calls(question.root_id), question.id)
    else:
        change.mark(failed_calls(question.root_id), question.id, question.root_id, question.run_id)


def failed_calls(root_id: str) -> str:
    """The scope of the marks that count a run's failed calls of gated actions."""
    return f"{root_id}:failed"


def outcome_note(ok: bool, text: str) -> str:
    words = for_display(shorten(text.strip(), 2_000))
    return ": ".join(filter(None, ["Done" if ok else "Failed", words]))
