"""What is written when a run begins, whether a person or a parent starts it."""

from sayso.kinds.definition import Definition
from sayso.kinds.transition import STARTED_SEQ
from sayso.limits import Limits
from sayso.runs import Entry, Run, Started
from sayso.schemas import conform
from sayso.store.change import Change
from sayso.values import JsonObject


def begin_run(
    change: Change, run: Run, definition: Definition, input: JsonObject, limits: Limits
) -> None:
    input = conform(input, definition.inputs, limits) if definition.inputs else input
    run.journal_length = STARTED_SEQ + 1
    change.create_run(run)
    change.append(
        Entry(
            run_id=run.id, seq=STARTED_SEQ, at=run.created_at, type="started", data={"input": input}
        )
    )
    change.send(run.id, "started", Started())
