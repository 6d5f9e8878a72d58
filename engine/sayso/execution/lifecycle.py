"""What is written when a run begins, whether a person or a parent starts it."""

from sayso.base.principals import is_user
from sayso.base.values import JsonObject
from sayso.delivery.events import announce_run
from sayso.interface.services import Services
from sayso.kinds.definition import Definition
from sayso.kinds.transition import STARTED_SEQ
from sayso.policies.directory import find_person
from sayso.records.runs import Entry, Run, Started
from sayso.store.change import Change


async def begin_run(
    services: Services, change: Change, run: Run, definition: Definition, input: JsonObject
) -> None:
    input = definition.accept(input, services.limits)
    if definition.converses:
        named = str(input.get("person") or run.requester)
        run.partner = (await find_person(services.directory, named)).id
        # What people say about themselves stays out of the channel that they typed the command in.
        if run.id == run.root_id:
            run.channel = next(filter(is_user, [run.requester, run.partner]), run.channel)
    run.journal_length = STARTED_SEQ + 1
    change.create_run(run)
    change.append(
        Entry(
            run_id=run.id, seq=STARTED_SEQ, at=run.created_at, type="started", data={"input": input}
        )
    )
    change.send(run.id, "started", Started())
    announce_run(services, change, run)
