"""Opening and closing questions: what is written with each, whoever causes it."""

from sayso.base.ids import derived_id
from sayso.base.masking import for_display
from sayso.base.principals import REQUESTER, is_direct, is_key, is_user
from sayso.base.values import JsonObject, shorten
from sayso.delivery import notices
from sayso.delivery.events import announce_question
from sayso.interface.services import Services
from sayso.policies.deadlines import Deadlines
from sayso.policies.policy import DEFAULT_POLICY, Policy
from sayso.records.effects import Ask
from sayso.records.questions import Question, Summons
from sayso.records.runs import Caller, Closed, Effect, Run
from sayso.store.change import Change


async def open_question(
    services: Services, change: Change, run: Run, effect: Effect, ask: Ask, now: float
) -> Question:
    definition = (await services.library.pinned(run.version)).definition(run.name)
    name = ask.policy or definition.policy or DEFAULT_POLICY
    policy = await services.library.policy(name, run.version)
    masker = services.secrets.of(run.org).masker
    question = Question(
        id=derived_id("q", f"{effect.id}:{effect.asked}"),
        org=run.org,
        run_id=run.id,
        root_id=run.root_id,
        effect_id=effect.id,
        version=run.version,
        chain=run.chain,
        requesters=run.requesters,
        channel=None,
        run_channel=None,
        policy=name,
        ask=ask.masked(masker.mask),
        chased_at=now,
        asked_at=now,
    )
    await present(services, change, run, question, policy, now)
    change.create_question(question)
    change.audit(question.audit("asked", now, **shown(question), approvers=policy.approvers))
    announce_question(services, change, question, now, by_agent=run.kind == "agent")
    return question


async def present(
    services: Services, change: Change, run: Run, question: Question, policy: Policy, now: float
) -> None:
    """Put a question before the people that its policy names."""
    definition = (await services.library.pinned(run.version)).definition(run.name)
    channel = policy.channel or definition.channel or run.channel
    # Nobody else could see a card in the requester's direct messages.
    for_others = any(name != REQUESTER and not is_key(name) for name in policy.approvers)
    if policy.lets_channel_answer:
        channel = await services.library.named_channel(policy, question)
    elif channel is None or (is_direct(channel) and for_others):
        channel = services.settings.channel
    question.channel, question.run_channel = (
        channel,
        None if run.channel == channel else run.channel,
    )
    if channel and not policy.direct:
        notices.show_card(change, question, channel, now)
    summon_approvers(question, policy)
    schedule(question, policy, now)


def summon_approvers(question: Question, policy: Policy) -> None:
    """Have the chaser look them up, if they get cards of their own or may be too few."""
    question.summons = [each for each in question.summons if each.why != "asked"]
    if policy.direct or question.unreachable or not _plainly_answerable(question, policy):
        question.summons.append(Summons(why="asked", names=policy.approvers, round=0))


def schedule(question: Question, policy: Policy, now: float) -> None:
    question.due = now if question.summons else Deadlines(question, policy).due


def _plainly_answerable(question: Question, policy: Policy) -> bool:
    """Whether the policy names enough people outright, so that nobody need be looked up."""
    named = {name for name in policy.approvers if is_user(name) or is_key(name)}
    return not policy.exclude and len(named - set(question.requesters)) >= policy.quorum


def shown(question: Question) -> JsonObject:
    """Exactly what people see, for the audit."""
    keys = {"purpose", "text", "summary", "fields", "options", "action", "urgency"}
    seen = question.shown.model_dump(include=keys, exclude_defaults=True)
    return seen | {"chain": question.chain, "requesters": question.requesters}


def _close(services: Services, change: Change, question: Question, now: float) -> None:
    """Hand a question that was settled, or that expired, back to its run."""
    announce_question(services, change, question, now)
    closed = Closed(
        effect_id=question.effect_id,
        question_id=question.id,
        purpose=question.ask.purpose,
        policy=question.policy,
        decision=question.decision,
        changes=question.changes,
    )
    change.send(question.run_id, question.id, closed)


def settle(
    services: Services, change: Change, question: Question, by: Caller | None, now: float
) -> None:
    decision = question.decision
    assert decision
    told = decision.model_dump(include={"approved", "option", "text", "by"})
    told |= {"data": for_display(decision.data)} if decision.data else {}
    change.audit(question.audit("settled", now, by, **told))
    _close(services, change, question, now)


def expire(services: Services, change: Change, question: Question, now: float) -> None:
    question.status, question.closed_at, question.due = "expired", now, None
    change.save_question(question, now)
    change.audit(question.audit("expired", now))
    _close(services, change, question, now)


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


def withdraw(services: Services, change: Change, question: Question, why: str, now: float) -> None:
    question.status, question.closed_at, question.due = "cancelled", now, None
    question.note = why
    change.save_question(question, now)
    change.audit(question.audit("withdrawn", now, why=why))
    announce_question(services, change, question, now)
