"""What is written when a run begins, whether a person or a parent starts it."""

from sayso.kinds.definition import Definition
from sayso.kinds.transition import STARTED_SEQ
from sayso.runs import Entry, Run, Started
from sayso.runtime.events import announce_run
from sayso.runtime.services import Services
from sayso.schemas import conform
from sayso.store.change import Change
from sayso.values import JsonObject


def begin_run(
    services: Services, change: Change, run: Run, definition: Definition, input: JsonObject
) -> None:
    input = conform(input, definition.inputs, services.limits) if definition.inputs else input
    run.journal_length = STARTED_SEQ + 1
    change.create_run(run)
    change.append(
        Entry(
            run_id=run.id, seq=STARTED_SEQ, at=run.created_at, type="started", data={"input": input}
        )
    )
    change.send(run.id, "started", Started())
    announce_run(services, change, run)
