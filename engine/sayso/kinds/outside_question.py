"""A run that only asks one question, for an agent or a job that runs elsewhere."""

from typing import Literal

from sayso.base.values import JsonObject
from sayso.kinds.definition import Definition
from sayso.kinds.transition import Events, Transition
from sayso.policies.policy import Policy
from sayso.records.effects import Ask


class OutsideQuestion(Definition):
    """The question is the run's input. Its policy is the definition's, whatever the input says."""

    kind = "question"
    shows_input = True

    asks: Literal["input"]

    def advance(self, state: JsonObject | None, events: Events, now: Transition) -> JsonObject:
        if state is None:
            ask = Ask.from_json(now.input["ask"])
            state = {"effect": now.request(ask.replace(policy=None))}
        if events.cancelled_by:
            now.withdraw(state["effect"])
        if outcome := events.outcomes.get(state["effect"]):
            if outcome.status != "ok":
                now.end(outcome.status, error=outcome.error)
            else:
                decision = outcome.decisions[-1]
                now.end("denied" if decision.declined else "completed", decision.to_json())
        return state

    def home(self, policy: Policy, usual: str | None) -> str | None:
        """Where its card is, so that no other channel can read the question."""
        asked_for = None if policy.lets_channel_answer else self.channel
        return None if policy.direct else policy.channel or asked_for or usual

    def gist(self, input: JsonObject) -> str:
        return str(input["ask"]["text"])
