"""Which levels of a policy a question must pass, and which it is at. Pure."""

from collections.abc import Sequence

from sayso.base.errors import Invalid, SaysoError
from sayso.base.limits import Limits
from sayso.base.principals import is_email, is_group, is_user
from sayso.base.values import Json, JsonObject, dumps, shorten
from sayso.language.templates import Scope
from sayso.policies.policy import Level, Policy
from sayso.records.effects import Person
from sayso.records.questions import Question, Vote

SCOPE = ("input", "__requester")
"""What a `when` and a lookup's `with` can refer to."""

_MOST_FOUND = 100


def scope(input: JsonObject, requester: Person) -> Scope:
    return dict(zip(SCOPE, (input, requester.to_json()), strict=True))


def required(policy: Policy, scopes: Sequence[Scope], limits: Limits) -> list[Level]:
    """Those whose `when` holds in any of the scopes, or cannot be judged. Always the first."""
    return [each for each in policy.every_level if any(_holds(each, x, limits) for x in scopes)]


def _holds(level: Level, scope: Scope, limits: Limits) -> bool:
    try:
        return level.when is None or level.when.holds(scope, limits)
    except SaysoError:
        return True


def current(policy: Policy, question: Question) -> Level:
    """The first, if the policy no longer has the one that the question came to."""
    for level in policy.every_level:
        if level.name == question.level:
            return level
    return policy.every_level[0]


def asked_of(question: Question) -> tuple[object, ...]:
    """The same for questions that wait for the same people."""
    found = question.looked_up or ()
    return (question.policy, question.level, question.stage, *question.chain, *found)


def votes_by_level(question: Question) -> dict[str | None, list[Vote]]:
    """In order. Once a question is approved, these are the levels that it required."""
    earlier: dict[str | None, list[Vote]] = {each.level: each.votes for each in question.passed}
    return earlier | {question.level: question.votes}


def people_in(result: Json) -> list[str]:
    """Whom a lookup's result names. It cannot name a key, the channel or `requester`."""
    names = []
    for each in result if isinstance(result, list) else [result]:
        name = each.strip() if isinstance(each, str) else each
        if name is None or name == "":
            continue
        if not (isinstance(name, str) and (is_user(name) or is_email(name) or is_group(name))):
            given = shorten(dumps(each), 60)
            raise Invalid(f"it gave {given}, and not a member id, an e-mail address or a group.")
        names.append(name.lower() if "@" in name else name)
        if len(names) > _MOST_FOUND:
            raise Invalid(f"it gave more than {_MOST_FOUND} names. Give a group instead.")
    return names
