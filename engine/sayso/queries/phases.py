"""What people are told of where a run is. Its status alone would hide what matters most."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, Self, get_args

from sayso.kinds.transition import Undone
from sayso.records.questions import Question
from sayso.records.runs import EndStatus, Run, RunStatus

_COUNTED = {
    "approved": "approval",
    "denied": "denial",
    "expired": "expired question",
    "failed": "failed call",
    "items": "failed item",
}


@dataclass(frozen=True)
class Phase:
    name: RunStatus | Literal["parked", "stale", "waiting", "retrying", "talking", "done", "ended"]
    """A dialog is `done` once it has its result. A run has `ended` if it left something undone."""
    waiting: int = 0
    tally: str = ""
    """How its questions and calls went, if it has `ended`."""
    all_refused: bool = False

    def __str__(self) -> str:
        if self.name != "ended":
            return self.name
        return f"ended with {self.tally}" if self.tally else "ended without reaching its objective"

    @property
    def succeeded(self) -> bool | None:
        """None while it may still go either way."""
        if self.name in ("completed", "done", "condition_not_met"):
            return True
        return False if self.name in ("ended", *get_args(EndStatus)) else None

    @classmethod
    def short_of_result(cls, run: Run, waiting: list[Question], retrying: bool) -> Self:
        if run.finished:
            return cls(run.status)
        if waiting:
            return cls("stale" if any(each.stale for each in waiting) else "waiting", len(waiting))
        return cls("retrying" if retrying else "talking" if run.partner else "running")

    @classmethod
    def with_result(
        cls, run: Run, asked: list[Question], failed_gated: int, undone: Undone
    ) -> Self:
        """An agent goes on after a denial, and `completed` would read as if the work were done."""
        went = Counter(map(_how_it_went, asked))
        # One failure can be known as a gated call, as an agent's call and as an item.
        went["failed"] = max(failed_gated, len(undone.calls))
        went["items"] = undone.items if undone.items > went["failed"] else 0
        broke = went["failed"] or went["items"]
        if not (went["denied"] or went["expired"] or broke):
            return cls("ended" if undone.objective else "completed" if run.finished else "done")
        tally = ", ".join(
            f"{went[how]:,} {what}{'s' * (went[how] > 1)}"
            for how, what in _COUNTED.items()
            if went[how]
        )
        return cls("ended", tally=tally, all_refused=not (went["approved"] or broke))


def invites_retry(run: Run) -> bool:
    """It failed, or went on without items that did. Its journal may still rule a retry out."""
    state = (run.checkpoint or {}).get("state") or {}
    left_undone = run.status == "completed" and bool(state.get("failed_items"))
    return run.status == "failed" or left_undone


def _how_it_went(question: Question) -> str:
    if (decision := question.decision) is None:
        return question.status
    if question.work_failed:
        return ""  # It is counted among the failed calls.
    return "approved" if decision.approved else "denied" if decision.declined else ""
