"""Starting, reading and cancelling runs."""

from sayso.base.specs import Name, Spec
from sayso.base.values import JsonObject
from sayso.records.runs import Run, RunStatus
from sayso.records.views import RunDetails, RunView
from sayso.store.listings import RunFilter
from sayso_bot.api.pages import Page, Paging
from sayso_bot.api.routing import Routes
from sayso_bot.api.visit import Visit

route = Routes("Runs")


class Execute(Spec):
    input: JsonObject = {}
    requested_by: str | None = None
    """A Slack id or an e-mail address. That person cannot answer the run's questions."""


class Say(Spec):
    text: str


class RunQuery(Paging):
    status: RunStatus | None = None
    workflow: Name | None = None


class Runs(Page):
    runs: list[RunView]


@route("POST /workflows/{id}/execute", "run")
async def execute_workflow(visit: Visit, id: str, body: Execute) -> RunView:
    """Start a run. The same `Idempotency-Key` gives the same run."""
    visit.require_covers(id)
    run = await visit.engine.start(
        id, body.input, visit.caller, requested_by=body.requested_by, key=visit.idempotency_key
    )
    return RunView.of(run)


@route("GET /runs", "run", "read", "answer")
async def list_runs(visit: Visit, query: RunQuery) -> Runs:
    """List the runs that have no parent."""
    found, cursor = await page_of_runs(visit, query)
    return Runs(runs=list(map(RunView.of, found)), next_cursor=cursor)


async def page_of_runs(
    visit: Visit, query: RunQuery, kind: str | None = None
) -> tuple[list[Run], str | None]:
    wanted = RunFilter(
        visit.org,
        started_by=visit.only_its_own,
        name=query.workflow,
        status=query.status,
        kind=kind,
    )
    found = await visit.engine.store.listings.runs(wanted, query.limit, query.cursor)
    covered = [run for run in found if visit.key.covers(run.chain[0])]
    return covered, query.next(found, lambda run: run.id)


@route("GET /runs/{id}/status", "run", "read", "answer")
async def get_run(visit: Visit, id: str) -> RunDetails:
    """Read a run: its steps, its context and what it is waiting on."""
    return await visit.engine.details(await visit.run(id))


@route("POST /runs/{id}/messages", "run")
async def send_message(visit: Visit, id: str, body: Say) -> RunDetails:
    """Take a turn in a dialog, and wait for its reply, for a minute at most."""
    engine, run = visit.engine, await visit.run(id)
    await engine.conversations.tell(run.id, visit.caller, body.text, visit.idempotency_key)

    async def replied(_: Run) -> bool:
        loaded = await engine.store.load(id)
        return bool(loaded and not loaded.inbox and loaded.run.status != "running")

    await engine.waiting.until(id, engine.status.run, replied, 60)
    return await engine.details(await visit.run(id))


@route("DELETE /runs/{id}", "run")
async def cancel_run(visit: Visit, id: str) -> RunView:
    """Cancel a run. Its `finally` steps still run."""
    return RunView.of(await cancel(visit, await visit.run(id)))


async def cancel(visit: Visit, run: Run) -> Run:
    await visit.engine.cancel(run.id, visit.caller)
    return await visit.engine.wait(run.id, timeout=2)
