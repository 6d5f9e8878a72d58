"""What becomes of a call after an attempt at it. Pure."""

from typing import TypeAlias

from msgspec import Struct

from sayso.base.clock import backoff
from sayso.records.effects import OutcomeStatus
from sayso.records.runs import Effect, Returned

_LONGEST_PAUSE = 300


class Rules(Struct):
    """What is known of a call, before any attempt."""

    retries: int
    harmless: bool = True
    """It changes nothing, so nobody needs to know whether it went through."""
    repeatable: bool = True
    """Making it twice does what making it once does."""
    must_work: bool = False
    """It is worth repeating even after an error that is otherwise final."""


class Retry(Struct):
    pause: float


class AskPeople(Struct):
    """It may have gone through, and only a person can find out."""


class End(Struct):
    status: OutcomeStatus


Fate: TypeAlias = Retry | AskPeople | End


def after_attempt(effect: Effect, returned: Returned, rules: Rules) -> tuple[Fate, Effect]:
    """The call's fate, and its effect with what this attempt has taught."""
    status = returned.outcome.status
    if returned.went_through:
        return End(status), effect.replace(went_through=not rules.harmless, in_doubt=False)
    if returned.broke_off and not rules.harmless:
        effect = effect.replace(broke_off=True)
    if returned.trouble is None and (status == "ok" or not rules.must_work):
        return End(status), effect
    sent = returned.trouble in ("unknown", "interrupted") and not returned.unsent
    most = returned.most_retries
    effect = effect.replace(
        # A crash is no fault of the call's, so it uses up none of its retries.
        failures=effect.failures + (returned.trouble != "interrupted"),
        odd_failures=effect.odd_failures + (most is not None),
        in_doubt=effect.in_doubt or (sent and not rules.harmless),
    )
    if effect.withdrawn:
        return End("cancelled"), effect
    used_up = effect.failures > rules.retries or (most is not None and effect.odd_failures > most)
    if not used_up and (rules.repeatable or not sent):
        pause = backoff(effect.failures, _LONGEST_PAUSE)
        return Retry(max(pause, returned.retry_after or 0)), effect
    return AskPeople() if effect.in_doubt else End("failed"), effect
