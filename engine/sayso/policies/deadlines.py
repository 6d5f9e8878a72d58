"""When a question is due a reminder, an escalation or its expiry. Pure."""

from msgspec import Struct

from sayso.policies.policy import Level
from sayso.records.questions import Question


class Deadlines(Struct):
    question: Question
    policy: Level

    @property
    def expires_at(self) -> float | None:
        """Urgency and working hours never move it: an expiry is a promise about real time."""
        question = self.question
        spans = [
            (question.asked_at, question.ask.expire_after),
            (question.under_policy_since, self.policy.policy_expires_after),
            (question.at_level_since, self.policy.expire_after),
        ]
        return min((start + span for start, span in spans if span), default=None)

    @property
    def escalates_at(self) -> float | None:
        return next(iter(self._stages()[self.question.stage :]), None)

    @property
    def reminds_at(self) -> float | None:
        question, every = self.question, self.policy.remind_every
        moments = [question.asked_at + span for span in question.ask.remind_after]
        moments += [self._after(question.chased_at, every)] if every else []
        return min((moment for moment in moments if moment > question.chased_at), default=None)

    @property
    def due(self) -> float | None:
        return min(
            filter(None, [self.expires_at, self.escalates_at, self.reminds_at]), default=None
        )

    def expired(self, now: float) -> bool:
        return self.expires_at is not None and self.expires_at <= now

    def stage_at(self, now: float) -> int:
        """After downtime this can be several stages on, and they are all passed at once."""
        return max(self.question.stage, sum(moment <= now for moment in self._stages()))

    def _stages(self) -> list[float]:
        start = self.question.at_level_since
        return [self._after(start, each.after) for each in self.policy.escalate]

    def _after(self, moment: float, seconds: float) -> float:
        urgency, hours = self.question.ask.urgency, self.policy.working_hours
        seconds /= self.policy.urgency.get(urgency, 1) if urgency else 1
        return hours.after(moment, seconds) if hours else moment + seconds
