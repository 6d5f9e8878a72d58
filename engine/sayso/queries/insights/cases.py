"""The audit as cases: each call or question, as it was first proposed, and what people said."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from sayso.base.progress import Progress
from sayso.base.sharing import pause
from sayso.base.values import JsonObject
from sayso.store.audit_scan import AuditScan

Verdict: TypeAlias = Literal["approved", "edited", "denied", "answered", "unanswered"]
GRANT_USED = "grant_used"
_TYPES = ("asked", "edited", "settled", "passed", GRANT_USED)


@dataclass(slots=True)
class Card:
    id: str
    policy: str
    asked_at: float
    fields: JsonObject
    """As the last edit left them."""
    verdict: Verdict = "unanswered"
    approved: bool = False
    """With or without an edit."""
    waited: float | None = None


@dataclass(slots=True)
class Case:
    at: float
    run_id: str
    route: str
    """The type of its first entry: `asked`, or how it went without a card."""
    data: JsonObject
    """That entry's data."""
    policy: str | None
    cards: list[Card] = field(default_factory=list)
    """One for each policy that was asked."""

    @property
    def action(self) -> str | None:
        """None unless it is a call at its gate."""
        return self.data.get("action") if self.data.get("purpose", "gate") == "gate" else None

    @property
    def arguments(self) -> JsonObject:
        arguments: JsonObject = self.data.get("fields", {})
        return arguments

    @property
    def chain(self) -> list[str]:
        chain: list[str] = self.data.get("chain", [""])  # A grant's use names none.
        return chain

    @property
    def objection(self) -> Card | None:
        return next((x for x in self.cards if x.verdict in ("denied", "edited")), None)

    def awaits(self, later: "Case", policy: str) -> bool:
        """Whether a later card is this same call, now before another policy."""
        last = self.cards[-1]
        same = last.approved and last.fields == later.arguments
        return same and all(each.policy != policy for each in self.cards)


@dataclass(frozen=True)
class History:
    scan: AuditScan
    org: str
    since: float | None
    until: float | None
    progress: Progress
    """Counts entries of the audit."""

    async def cases(self) -> AsyncIterator[list[Case]]:
        """Some at a time. An answer that came after `until` counts if its question came before."""
        root, current = _Root(), None
        async for page in self.scan.pages(self.org, _TYPES, self.since):
            done: list[Case] = []
            for root_id, _, at, type, run_id, question_id, policy, data in page:
                if root_id != current:
                    pause()
                    done += root.cases
                    root, current = _Root(), root_id
                if type in ("edited", "settled"):
                    root.answer(question_id, type, at, data)
                elif self.until is None or at < self.until:
                    root.begin(Case(at, run_id, type, data, policy), question_id, policy)
            yield done
            self.progress(len(page))
        yield root.cases


class _Root:
    """The cases of one root run."""

    def __init__(self) -> None:
        self.cases: list[Case] = []
        self._cards: dict[str, tuple[Case, Card]] = {}
        self._latest: dict[tuple[str, str | None], Case] = {}

    def begin(self, case: Case, question_id: str, policy: str) -> None:
        if case.route != "asked":
            self.cases.append(case)
            return
        card = Card(question_id, policy, case.at, case.arguments)
        earlier = self._latest.get((case.run_id, case.action))
        if case.action and earlier and earlier.awaits(case, policy):
            case = earlier
        else:
            self.cases.append(case)
        case.cards.append(card)
        self._cards[question_id], self._latest[case.run_id, case.action] = (case, card), case

    def answer(self, question_id: str, type: str, at: float, data: JsonObject) -> None:
        if question_id not in self._cards:  # It was asked outside the period.
            return
        case, card = self._cards[question_id]
        if type == "edited":
            card.verdict, card.fields = "edited", data["after"]
            return
        card.waited, card.approved = max(at - card.asked_at, 0), data["approved"] is True
        if card.approved:
            card.verdict = "edited" if card.verdict == "edited" else "approved"
        elif data["approved"] is False or case.data["purpose"] == "gate":
            card.verdict = "denied"
        elif case.data["purpose"] == "approval" and not data["option"]:
            card.verdict = "denied"  # A reply in words approves nothing.
        else:
            card.verdict = "answered"
