"""What really came of a run. `completed` says only that it reached its end."""

from collections.abc import Callable, Collection
from typing import TypeVar

from sayso.approvals.lifecycle import failed_calls
from sayso.base.masking import for_display
from sayso.execution.failures import undone_scope
from sayso.kinds.transition import Undone
from sayso.queries.phases import Phase
from sayso.records.questions import Question
from sayso.records.runs import Run
from sayso.records.views import EditView
from sayso.store.store import Store

T = TypeVar("T")

_MOST_EDITED = 20


async def undone(store: Store, run: Run) -> Undone:
    """What a run and the runs under it went on without."""
    marks = (await store.marks(undone_scope(run))).values()
    found = await under(store, run, marks, lambda mark: mark["run_id"])
    parts = [Undone.from_json(mark["undone"]) for mark in found]
    return Undone(
        calls=[call for each in parts for call in each.calls],
        items=sum(each.items for each in parts),
        objective=any(each.objective for each in parts),
    )


async def failed_gated_calls(store: Store, run: Run) -> int:
    makers = (await store.marks(failed_calls(run.root_id))).values()
    return len(await under(store, run, makers, lambda run_id: run_id))


async def phase_with_result(store: Store, run: Run) -> Phase:
    asked = await under(store, run, await store.asked_under(run.root_id), asker)
    return Phase.with_result(
        run, asked, await failed_gated_calls(store, run), await undone(store, run)
    )


async def denials(store: Store, run: Run) -> list[str]:
    """The reasons that people gave, other than in private. A denied run has its own error."""
    if run.status != "completed":
        return []
    explained = [
        (each.run_id, f"Denied by {decision.by[0].name}: {for_display(decision.text)}")
        for each in reversed(await store.asked_under(run.root_id))
        if each.status == "settled"
        and (decision := each.decision)
        and decision.approved is False
        and decision.text
    ]
    tree = await store.listings.subtree(run) if explained else {}
    return [text for id, text in explained if id in tree and not tree[id].private]


async def edits(store: Store, run: Run) -> list[EditView]:
    """What approvers changed in calls that they then approved, other than in private."""
    edited = await store.listings.edited_questions(run.root_id, _MOST_EDITED)
    approved = [each for each in edited if each.decision and each.decision.approved]
    tree = await store.listings.subtree(run) if approved else {}
    found = []
    for question in approved:
        if question.run_id in tree and not tree[question.run_id].private:
            first = {k: v for edit in reversed(question.edits) for k, v in edit.before.items()}
            before, after = for_display(first), for_display(question.changes or {})
            found += [
                EditView(name=name, before=before.get(name), after=value)
                for name, value in after.items()
                if value != before.get(name)
            ]
    return found


async def under(store: Store, run: Run, items: Collection[T], owner: Callable[[T], str]) -> list[T]:
    """Of a whole tree's items, those of a run and the runs under it."""
    if run.id == run.root_id or not items:
        return list(items)
    tree = await store.listings.subtree(run)
    return [each for each in items if owner(each) in tree]


def asker(question: Question) -> str:
    return question.run_id
