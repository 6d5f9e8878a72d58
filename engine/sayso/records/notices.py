"""What the engine has to tell people, and what it writes down about them."""

from typing import Literal, TypeAlias

from sayso.base.records import Record
from sayso.base.values import JsonObject

NoticeType: TypeAlias = Literal[
    "card", "nudge", "status", "said", "result", "alert", "digest", "event", "grant", "comment"
]

BULK, AWAITED, URGENT = range(3)
"""Priorities. What is awaited comes of a command that a person typed."""


class Notice(Record, kw_only=True):
    """Something to show at an address and to keep current. The engine never knows how.

    A notice falls due when it is made, and again whenever its subject changes.
    """

    key: str
    """Unique: a second notice with the same key is dropped."""
    type: NoticeType
    root_id: str
    subject: str | None = None
    """The id of the question or run that it shows."""
    address: str
    data: JsonObject = {}
    receipt: JsonObject | None = None
    """Where the sender put it."""
    error: str | None = None
    revision: int = 0
    due: float | None = None
    priority: int = BULK

    @property
    def is_fold(self) -> bool:
        """A card that stands for many questions."""
        return self.type == "card" and "folds" in self.data

    @property
    def folded_into(self) -> str | None:
        """The fold that shows it, in place of a message of its own."""
        return self.receipt.get("fold") if self.receipt else None


class AuditEntry(Record):
    """One fact about who was asked or who decided. It outlives its run."""

    at: float
    org: str
    type: str
    root_id: str | None = None
    run_id: str | None = None
    question_id: str | None = None
    who: str | None = None
    route: str | None = None
    policy: str | None = None
    data: JsonObject = {}
    id: int | None = None
