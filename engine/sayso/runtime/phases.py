"""What people are told of where a run is. Its status alone would hide what matters most."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, Self

from sayso.questions.question import Question
from sayso.runs import Run, RunStatus

_COUNTED = {
    "approved": "approval",
    "denied": "denial",
    "expired": "expired question",
    "failed": "failed call",
}


@dataclass(frozen=True)
class Phase:
    name: RunStatus | Literal["parked", "stale", "waiting", "retrying", "talking", "done", "ended"]
    """A dialog is `done` once it has its result. A run has `ended` if it left something undone."""
    waiting: int = 0
    tally: str = ""
    """How its questions and gated calls went, if it has `ended`."""
    all_refused: bool = False

    def __str__(self) -> str:
        return f"{self.name} with {self.tally}" if self.tally else self.name

    @classmethod
    def short_of_result(cls, run: Run, waiting: list[Question], retrying: bool) -> Self:
        if run.finished:
            return cls(run.status)
        if waiting:
            return cls("stale" if any(each.stale for each in waiting) else "waiting", len(waiting))
        return cls("retrying" if retrying else "talking" if run.partner else "running")

    @classmethod
    def with_result(cls, run: Run, asked: list[Question], failed_calls: int) -> Self:
        """An agent goes on after a denial, and `completed` would read as if the work were done."""
        went = Counter(map(_how_it_went, asked)) + Counter(failed=failed_calls)
        if not (went["denied"] or went["expired"] or went["failed"]):
            return cls("completed" if run.finished else "done")
        tally = ", ".join(
            f"{went[how]:,} {what}{'s' * (went[how] > 1)}"
            for how, what in _COUNTED.items()
            if went[how]
        )
        return cls("ended", tally=tally, all_refused=not (went["approved"] or went["failed"]))


def _how_it_went(question: Question) -> str:
    if (decision := question.decision) is None:
        return question.status
    if question.work_failed:
        return ""  # It is counted among the failed calls.
    return "approved" if decision.approved else "denied" if decision.declined else ""
