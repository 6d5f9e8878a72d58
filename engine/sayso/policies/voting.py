"""What one answer does to a question. Pure: the caller has already been allowed to answer."""

from sayso.base.errors import Invalid, Refused, TooLate
from sayso.base.limits import Limits
from sayso.base.masking import for_display
from sayso.base.specs import unknown
from sayso.base.values import JsonObject, shorten
from sayso.language.schemas import conform
from sayso.policies.policy import Policy
from sayso.records.effects import Decision, Person
from sayso.records.questions import RESTORED, Answer, Passed, Question, Vote, verdict


class NeedsInput(Invalid):
    """The person may answer, but the policy wants a reason or a confirmation as well."""


def require_open(question: Question, who: str, revision: int | None) -> None:
    """Without a `revision`, an answer is to the question as it was first asked."""
    if decision := question.decision:
        what = f"chose “{shorten(decision.option, 80)}”" if decision.option else "answered"
        if any(person.id == who for person in decision.by):
            raise TooLate(f"You already {what}, and that counted. There is nothing more to do.")
        raise TooLate(f"{decision.names} already {what}, so your answer changed nothing.")
    if question.status == "expired":
        raise TooLate("This question expired before your answer came, so nothing was decided.")
    if question.status == "cancelled":
        raise TooLate(f"This question was withdrawn, so nothing was decided. {question.note}")
    if (revision or 0) > question.revision:
        raise TooLate(f"This question has no revision {revision}. Send the one that you saw.")
    if (revision or 0) < question.edited_in:
        if question.restored_at and all(x.at <= question.restored_at for x in question.edits):
            fix = f"with `revision` {question.revision} (--revision)"
            raise TooLate(
                f"{RESTORED} Check, then answer {'again' if revision is not None else fix}."
            )
        editor = question.edits[-1].by
        subject = "You have" if editor.id == who else f"{editor.name} has"
        fix = "Look at the card again, then answer."
        if revision is None:
            fix = "Read the question again, and answer with its `revision` (--revision)."
        raise TooLate(f"{subject} changed the arguments. {fix}")


def read_vote(
    question: Question, answer: Answer, policy: Policy, voter: tuple[Person, str], at: float
) -> Vote:
    option, text = _option(question, answer), (answer.text or "").strip() or None
    approved = verdict(option) if option else answer.approved
    if answer.approved is not None and approved is not None and approved != answer.approved:
        raise Invalid(f"The option {option!r} contradicts `approved`. Send only one of them.")
    submits = question.ask.form is not None and not question.ask.options
    if option is None and approved is None and text is None and not submits:
        raise Invalid("The answer is empty. Choose an option, or reply in words.")
    if not question.ask.words and option is None:
        raise Invalid(f"Choose one of: {', '.join(question.ask.options)}.")
    if text is None and not submits and needs_reason(policy, approved):
        raise NeedsInput(f"The policy {question.policy} asks for a reason with this answer.")
    if (option or approved) and needs_confirming(policy, approved) and not answer.confirmed:
        raise NeedsInput(
            f"The policy {question.policy} asks you to confirm this answer. "
            "Send it again with `confirmed: true`, or with --confirm in a terminal."
        )
    return Vote(by=voter[0], seat=voter[1], option=option, approved=approved, text=text, at=at)


def needs_confirming(policy: Policy, approved: bool | None) -> bool:
    return policy.confirm and approved is not False


def needs_reason(policy: Policy, approved: bool | None) -> bool:
    return policy.reason == "always" or (policy.reason == "on_deny" and approved is False)


def _option(question: Question, answer: Answer) -> str | None:
    options = question.ask.options
    if answer.option is None:
        fitting = (each for each in options if verdict(each) is answer.approved)
        return None if answer.approved is None else next(fitting, None)
    by_fold = {each.casefold(): each for each in options}
    chosen = answer.option if answer.option in options else by_fold.get(answer.option.casefold())
    if chosen is None:
        raise Invalid(unknown("option", answer.option, options))
    return chosen


def read_data(question: Question, answer: Answer, limits: Limits) -> JsonObject | None:
    """The data that the decision will carry."""
    ask = question.ask
    if ask.form and not ask.editable:
        return conform(answer.data or {}, ask.form, limits)
    if answer.data and not (ask.editable or ask.free_data):
        raise Invalid("This question has no schema, so its fields cannot be changed.")
    return answer.data if ask.free_data else ask.fields or None


def unchanged_data(question: Question) -> JsonObject | None:
    """What a decision carries when no new answer brings it about."""
    return None if question.ask.free_data else question.ask.fields or None


def cast(question: Question, vote: Vote, data: JsonObject | None, policy: Policy) -> None:
    """Count a vote, and settle the question if it is enough. A person may change their mind."""
    for earlier in question.votes:
        same_choice = (earlier.option, earlier.approved) == (vote.option, vote.approved)
        if earlier.by.id == vote.by.id and same_choice and not _enough(question, vote, policy):
            raise Refused("Your answer is already counted. It needs someone else's as well.")
        if earlier.seat == vote.seat and earlier.by.id != vote.by.id and same_choice:
            raise Refused(f"{earlier.by.name} has already given this answer in the same seat.")
    others = [
        each for each in question.votes if vote.by.id != each.by.id and vote.seat != each.seat
    ]
    question.votes = [*others, vote]
    settle_if_enough(question, vote, data, policy, vote.at)


def settle_if_enough(
    question: Question, vote: Vote, data: JsonObject | None, policy: Policy, at: float
) -> None:
    """A level that is not the last is passed instead, and the caller brings on the next."""
    if not _enough(question, vote, policy):
        return
    agreed = _agreeing(question, vote)
    # A level that chose another option has not approved this one, and is asked again.
    alike = [each for each in question.passed if each.votes[0].option == vote.option]
    if _decides_alone(vote):
        settle(question, agreed, data, at)
    elif question.level and (question.ahead or alike != question.passed):
        found = (question.looked_up, question.lookups_key)
        question.passed = [*alike, Passed(question.level, agreed, question.stage, *found)]
        question.votes = []
    else:
        settle(question, [*question.earlier_votes, *agreed], data, at)


def settle(question: Question, agreed: list[Vote], data: JsonObject | None, at: float) -> None:
    question.status, question.closed_at, question.due = "settled", at, None
    vote, question.ahead = agreed[-1], []
    in_words = vote.option is None and not vote.approved
    question.decision = Decision(
        question_id=question.id,
        run_id=question.run_id,
        question=for_display(question.ask.text),
        approved=vote.approved,
        purpose=question.ask.purpose,
        declined=vote.approved is False or (in_words and question.ask.words_decline),
        option=vote.option,
        text="\n".join(each.text for each in agreed if each.text) or None,
        data=data,
        by=[each.by for each in agreed],
        at=at,
    )


def _agreeing(question: Question, vote: Vote) -> list[Vote]:
    choice = (vote.option, vote.approved)
    return [each for each in question.votes if (each.option, each.approved) == choice]


def _enough(question: Question, vote: Vote, policy: Policy) -> bool:
    return _decides_alone(vote) or len(_agreeing(question, vote)) >= policy.quorum


def _decides_alone(vote: Vote) -> bool:
    """A denial, a reply in words and a form approve nothing, so one person is enough for them."""
    return vote.approved is False or (vote.option is None and vote.approved is None)
