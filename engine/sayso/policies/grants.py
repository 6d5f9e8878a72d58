"""What a grant's terms allow, and how they read. Pure."""

from collections.abc import Iterator, Sequence
from decimal import MAX_PREC, Context, Decimal
from typing import Annotated

from pydantic import Field, StrictInt

from sayso.base.clock import format_duration
from sayso.base.errors import Invalid, Problem
from sayso.base.limits import Limits
from sayso.base.specs import Duration, Spec, unknown
from sayso.base.values import Json, JsonObject, fingerprint, is_number, to_decimal
from sayso.language.templates import Scope
from sayso.policies import levels
from sayso.policies.policy import Ceilings, Policy
from sayso.records.effects import Ask
from sayso.records.grants import Grant
from sayso.records.questions import Question, Vote
from sayso.records.terms import Terms

USUAL_SECONDS = 3_600
_EXACT = Context(prec=MAX_PREC)
_Count = Annotated[StrictInt, Field(gt=0)]
_Bound = Annotated[Decimal, Field(ge=0, max_digits=30)]


class Allow(Spec):
    """Further calls that need no approval. By default they have the same arguments."""

    seconds: Duration | None = Field(None, alias="for")
    """An hour, or the policy's ceiling if that is less."""
    uses: _Count | None = None
    """The policy's ceiling."""
    any: list[str] = []
    """Arguments that may have any value."""
    each: dict[str, _Bound] = {}
    """Arguments that may be any number from 0 to this."""
    total: dict[str, _Bound] = {}
    """Arguments that may be any numbers from 0 that add up to this."""

    def terms(self, ceilings: Ceilings, arguments: JsonObject) -> Terms:
        """Raises, rather than allow other than what was asked for."""
        terms = Terms(
            seconds=self.seconds or min(USUAL_SECONDS, ceilings.seconds),
            uses=self.uses or ceilings.uses,
            free=sorted({*self.any, *self.each, *self.total}),
            each={name: _digits(most) for name, most in self.each.items()},
            total={name: _digits(most) for name, most in self.total.items()},
        )
        if problems := [*past_ceilings(terms, ceilings), *self._misnamed(arguments)]:
            raise Invalid(problems)
        return terms

    def _misnamed(self, arguments: JsonObject) -> Iterator[Problem]:
        for key, names in (("any", self.any), ("each", self.each), ("total", self.total)):
            for name in names:
                if name not in arguments:
                    yield Problem(unknown("argument", name, arguments), (key,))
                elif key != "any" and amount(arguments[name]) is None:
                    why = "is not a number from 0 up in this call, so it cannot be bounded."
                    yield Problem(why, (key, name))


def names_its_action(ask: Ask) -> bool:
    """Only then is there such a thing as the same again."""
    return bool(ask.action) and ask.options == ["Approve", "Deny"]


def approvals(question: Question) -> list[Vote]:
    return [vote for vote in (*question.earlier_votes, *question.votes) if vote.approved]


def offer(question: Question) -> Terms | None:
    """What all who have approved so far would allow."""
    offers = [vote.allow for vote in approvals(question)]
    return narrowest(list(filter(None, offers))) if offers and all(offers) else None


def why_not_offered(question: Question, level: Policy) -> str | None:
    if not names_its_action(question.ask):
        return "This question names no action, so there is nothing to allow again."
    if not level.grants:
        return (
            f"The policy {question.policy} allows no grants. "
            "It needs `grants`, and approvers who are not looked up."
        )
    if approvals(question) and not offer(question):
        return "A grant needs every approver, and an earlier one approved this call alone."
    return None


def ceilings(question: Question, level: Policy) -> Ceilings:
    """Raises unless an approver may allow further calls."""
    if why := why_not_offered(question, level):
        raise Invalid(why)
    assert level.grants
    return level.grants


def still_enough(grant: Grant, policy: Policy) -> bool:
    """Whether the policy, as it is now, would let these votes give it."""
    given, every = levels.votes_by_level(grant.question), {x.name: x for x in policy.every_level}
    for name, votes in given.items():
        level = every.get(name)
        if not (level and level.grants) or any(past_ceilings(grant.terms, level.grants)):
            return False
        if sum(bool(vote.approved) for vote in votes) < level.quorum:
            return False
    return all(name in given for name, level in every.items() if level.when is None)


def reaches(grant: Grant, policy: Policy, scope: Scope, limits: Limits) -> bool:
    """Whether every level that a call needs has given it."""
    given = levels.votes_by_level(grant.question)
    return all(each.name in given for each in levels.required(policy, [scope], limits))


def past_ceilings(terms: Terms, ceilings: Ceilings) -> Iterator[Problem]:
    if terms.seconds > ceilings.seconds:
        most = format_duration(ceilings.seconds)
        yield Problem(f"The policy allows at most {most}.", ("for",))
    if terms.uses > ceilings.uses:
        yield Problem(f"The policy allows at most {ceilings.uses}.", ("uses",))


def narrowest(offers: Sequence[Terms]) -> Terms:
    """What every one of them allows."""

    def least(bounds: list[dict[str, str]]) -> dict[str, str]:
        names = sorted({name for each in bounds for name in each})
        return {name: min((x[name] for x in bounds if name in x), key=Decimal) for name in names}

    return Terms(
        seconds=min(x.seconds for x in offers),
        uses=min(x.uses for x in offers),
        free=[name for name in offers[0].free if all(name in x.free for x in offers)],
        each=least([x.each for x in offers]),
        total=least([x.total for x in offers]),
    )


def amount(value: Json) -> Decimal | None:
    """None for what no bound can hold: a negative number would win back some of a total."""
    number = to_decimal(value) if is_number(value) else None
    return number if number is not None and number.is_finite() and number >= 0 else None


def fixed_part(terms: Terms, arguments: JsonObject) -> str:
    kept = {name: value for name, value in arguments.items() if name not in terms.free}
    return fingerprint(kept, as_written=True)


def after_use(grant: Grant, arguments: JsonObject, now: float) -> Grant | None:
    """The grant with this call counted, or None if its terms do not cover the call."""
    terms, spent = grant.terms, {}
    if not grant.is_live(now) or fixed_part(terms, arguments) != grant.fixed:
        return None
    for name in terms.each | terms.total:
        if (number := amount(arguments.get(name))) is None:
            return None
        if name in terms.each and number > Decimal(terms.each[name]):
            return None
        if name in terms.total:
            whole = _EXACT.add(Decimal(grant.spent.get(name, 0)), number)
            if whole > Decimal(terms.total[name]):
                return None
            spent[name] = _digits(whole)
    used = grant.used + 1
    ended = "It is used up." if used >= terms.uses else None
    return grant.replace(used=used, spent=spent, ended=ended)


def sentence(terms: Terms, holder: str, action: str, arguments: JsonObject) -> str:
    times = "once more" if terms.uses == 1 else f"up to {terms.uses:,} more times"
    parts = [_clause(terms, x) for x in arguments if x in (*terms.free, *terms.each, *terms.total)]
    if not terms.free:
        parts.insert(0, "exactly these arguments")
    elif any(name not in terms.free for name in arguments):
        parts.append("all else the same")
    listed = ", ".join(parts[:-1]) + ", and " * (len(parts) > 1) + parts[-1]
    lasting = format_duration(terms.seconds)
    return f"For {lasting}, {holder} may run {action} {times} without asking, with {listed}."


def describe(grant: Grant) -> str:
    return sentence(grant.terms, grant.holder, grant.action, grant.question.shown.fields)


def usage(grant: Grant) -> str:
    totals = (f"{x} {grant.spent.get(x, 0)} of {most}" for x, most in grant.terms.total.items())
    return ", ".join([f"{grant.used:,} of {grant.terms.uses:,} used", *totals])


def _clause(terms: Terms, name: str) -> str:
    bounds = [
        f"{most[name]} {how}"
        for most, how in ((terms.each, "each time"), (terms.total, "in total"))
        if name in most
    ]
    return f"{name} up to {' and '.join(bounds)}" if bounds else f"any {name}"


def _digits(number: Decimal) -> str:
    return f"{number.normalize(_EXACT):f}"
