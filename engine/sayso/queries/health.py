"""What an operator's monitoring asks of the whole database."""

from dataclasses import dataclass

from sayso.store.listings import QuestionFilter
from sayso.store.store import Store


@dataclass(frozen=True)
class Health:
    open_questions: int
    stale_questions: int
    delivery_backlog: int
    parked_runs: int


async def health(store: Store, now: float) -> Health:
    return Health(
        await store.listings.count(QuestionFilter(None), None),
        await store.listings.count(QuestionFilter(None, stale=True), None),
        await store.outbox.backlog(now),
        len(await store.parked_runs()),
    )
