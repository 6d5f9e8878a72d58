"""What happens to a question on its way through levels."""

from sayso.base.values import JsonObject
from sayso.records.events import QuestionEvent


class LevelReached(QuestionEvent):
    name = "level"
    approvers: list[str]

    def details(self) -> JsonObject:
        passed = [each.level for each in self.question.passed]
        return {"level": self.question.level, "approvers": self.approvers, "passed": passed}


class ApproversLookedUp(QuestionEvent):
    name = "looked_up"
    found: list[str]

    def details(self) -> JsonObject:
        question = self.question
        return {"level": question.level, "found": self.found, "fault": question.lookup_fault}
