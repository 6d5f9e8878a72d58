"""A back-test: the cards that a draft saves and adds, and what it would no longer catch."""

from sayso.base.clock import iso
from sayso.base.records import Record
from sayso.base.values import JsonObject
from sayso.queries.insights.cases import Case, History
from sayso.queries.insights.draft import Draft, Judgement

MOST_NAMED = 10_000
"""Beyond this, findings are only counted."""


class Finding(Record):
    """A call or an approval step that people denied or edited."""

    name: str
    verdict: str
    at: str
    run_id: str
    question_id: str
    text: str
    arguments: JsonObject
    """As they were first proposed."""
    why: str


class Impact(Record):
    """What a draft changes for one action, or for the approval steps of one definition."""

    name: str
    calls: int = 0
    cards: int = 0
    saved: int = 0
    added: int = 0
    missed: int = 0
    """People denied or edited these, and they would now pass unasked."""
    unknown: int = 0
    doubtful: int = 0
    """Those of the unknown that people denied or edited."""
    removed: int = 0
    """They could no longer be made."""
    why: str = ""
    """The reason for one of the unknown or the removed."""

    def add(self, case: Case, judgement: Judgement) -> bool:
        """Returns whether it may let pass what people objected to."""
        had, objected = len(case.cards), case.objection is not None
        self.calls += 1
        self.cards += had
        self.why = self.why or judgement.why
        if judgement.what == "removed":
            self.removed += 1
            return False
        if judgement.what == "unknown":
            self.unknown += 1
            self.doubtful += objected
            return objected
        self.saved += max(had - judgement.cards, 0)
        self.added += max(judgement.cards - had, 0)
        missed = objected and not judgement.cards
        self.missed += missed
        return missed


class Backtest(Record):
    safe: bool
    """Nothing that people denied or edited would pass unasked, or could not be judged."""
    missed: list[Finding]
    doubtful: list[Finding]
    total: Impact
    effects: list[Impact]


async def backtest(history: History, draft: Draft) -> Backtest:
    effects: dict[str, Impact] = {}
    total = Impact("total")
    found: dict[str, list[Finding]] = {"judged": [], "unknown": []}
    async for cases in history.cases():
        for case in cases:
            if (judgement := await draft.judge(case)) is None:
                continue
            name = case.action or f"{case.chain[-1]} (approval step)"
            if name not in effects:
                effects[name] = Impact(name)
            effects[name].add(case, judgement)
            if total.add(case, judgement) and len(found[judgement.what]) < MOST_NAMED:
                found[judgement.what].append(_finding(name, case, judgement))
    missed, doubtful = (sorted(each, key=lambda x: x.at) for each in found.values())
    by_name = [effects[name] for name in sorted(effects)]
    return Backtest(not (missed or doubtful), missed, doubtful, total.replace(why=""), by_name)


def _finding(name: str, case: Case, judgement: Judgement) -> Finding:
    card = case.objection
    assert card
    said = (case.data["text"], case.arguments, judgement.why)
    return Finding(name, card.verdict, iso(case.at), case.run_id, card.id, *said)
