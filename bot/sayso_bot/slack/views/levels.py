"""Where a question stands among its policy's levels, in small print."""

from collections.abc import Iterator

from sayso.base.values import shorten
from sayso.records.questions import Question, Vote
from sayso_bot.slack.views import questions
from sayso_bot.slack.views.blocks import Block, context, escape


def steps(question: Question) -> Iterator[str]:
    """Who has approved, and who is next. A level that stands alone is not worth naming."""
    if not (question.level and (question.passed or question.ahead)):
        return
    yield from (f"✓ {escape(each.level)}: {_voters(each.votes)}" for each in question.passed)
    if question.status == "open":
        yield f"*Now: {escape(question.level)}*"
        yield from (f"then {escape(each)}" for each in question.ahead)
    elif question.decision and not question.decision.declined:
        agreed = [each for each in question.votes if each.by in question.decision.by]
        yield f"✓ {escape(question.level)}: {_voters(agreed)}"


def standing(question: Question) -> Iterator[Block]:
    if told := list(steps(question)):
        yield context(*told)
    if question.lookup_fault and question.status == "open":
        yield context("⚠️ *Sent to the operators*", words=shorten(question.lookup_fault, 300))


def _voters(votes: list[Vote]) -> str:
    named = ", ".join(questions.voter(each.by.id, each.seat) for each in votes[:5])
    return named + f" and {len(votes) - 5} more" * (len(votes) > 5)
