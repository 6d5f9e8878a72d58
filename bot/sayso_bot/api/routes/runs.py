"""Starting, reading, cancelling and retrying runs."""

import asyncio

from sayso.base.specs import Spec
from sayso.base.values import JsonObject
from sayso.interface import RunFilter, Session
from sayso.interface.views import RunSearch
from sayso.records.runs import Run
from sayso.records.views import RunDetails, RunOutcome, RunView
from sayso_bot.api.pages import Page, Paging
from sayso_bot.api.routing import Routes

route = Routes("Runs")


class Execute(Spec):
    input: JsonObject = {}
    requested_by: str | None = None
    """A Slack id or an e-mail address. That person cannot answer the run's questions."""


class Say(Spec):
    text: str


class RunQuery(Paging, RunSearch):
    pass


class Runs(Page):
    runs: list[RunOutcome]


@route("POST /workflows/{id}/execute", "run")
async def execute_workflow(me: Session, id: str, body: Execute, once: str | None) -> RunView:
    """Start a run. The same `Idempotency-Key` gives the same run."""
    run = await me.runs.start(id, body.input, requested_by=body.requested_by, key=once)
    return RunView.of(run)


@route("GET /runs", "run", "read", "answer")
async def list_runs(me: Session, query: RunQuery) -> Runs:
    """List or search the runs that have no parent."""
    found, cursor = await page_of_runs(me, query)
    return Runs(runs=await asyncio.gather(*map(me.runs.view, found)), next_cursor=cursor)


async def page_of_runs(
    me: Session, query: RunQuery, kind: str | None = None
) -> tuple[list[Run], str | None]:
    found = await me.runs.search(query, RunFilter(kind=kind), query.limit, query.cursor)
    return found, query.next(found, lambda run: run.id)


@route("GET /runs/{id}/status", "run", "read", "answer")
async def get_run(me: Session, id: str) -> RunDetails:
    """Read a run: its steps, its context and what it is waiting on."""
    return await me.runs.details(await me.runs.get(id))


@route("POST /runs/{id}/messages", "run")
async def send_message(me: Session, id: str, body: Say, once: str | None) -> RunDetails:
    """Take a turn in a dialog, and wait for its reply, for a minute at most."""
    await me.dialogs.say(id, body.text, key=once)
    return await me.runs.details(await me.dialogs.wait_for_reply(id, 60))


@route("DELETE /runs/{id}", "run")
async def cancel_run(me: Session, id: str) -> RunView:
    """Cancel a run. Its `finally` steps still run."""
    return RunView.of(await cancel(me, await me.runs.get(id)))


@route("POST /runs/{id}/retry", "run")
async def retry_run(me: Session, id: str) -> RunView:
    """Start a run that does what a failed one left undone. Asking again gives the same run."""
    return RunView.of(await me.runs.retry(id))


async def cancel(me: Session, run: Run) -> Run:
    await me.runs.cancel(run.id)
    return await me.runs.wait(run.id, timeout=2)
