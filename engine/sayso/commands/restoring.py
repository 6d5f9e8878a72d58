"""A backup does not know what happened after it, so all that it holds as unfinished is in doubt.

Such runs are marked, and from then on ask before they act (`execution/restoring.py`).
"""

from sayso.commands.schedules import SCHEDULES
from sayso.records.events import Restored
from sayso.records.grants import GrantEnded
from sayso.records.runs import Caller
from sayso.store import grants, restoring
from sayso.store.change import Change
from sayso.store.store import Store

_WHY = "sayso was restored from a backup, which cannot tell what was left of it."


async def doubt_unfinished_work(store: Store, by: Caller, now: float) -> Restored:
    async def decide(change: Change) -> Restored:
        runs = await restoring.mark_runs(store.database, change, now)
        questions = await restoring.open_questions(store.database)
        for question in questions:
            question.doubt(now)
            question.due = now  # So that it goes back to its first level.
            # Unguarded, since its revision has jumped, and no service is working.
            change.create_question(question)
        unended = await grants.unended(store.database)
        for grant in unended:
            grant.ended = _WHY
            change.save_grant(grant, now)
            change.record(GrantEnded(at=now, by=by, grant=grant, why=_WHY))
        # Like new schedules, they now wait for their next slots.
        for name in await store.marks(SCHEDULES):
            change.release(SCHEDULES, name)
        restored = Restored(at=now, by=by, runs=runs, questions=len(questions), grants=len(unended))
        change.record(restored)
        return restored

    return await store.transact(decide)
