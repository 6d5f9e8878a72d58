"""The list of runs, and one run."""

from contextlib import suppress

from aiohttp import web

from sayso.base.errors import Invalid, NotFound, Refused
from sayso.base.masking import for_display
from sayso.base.values import dumps
from sayso.interface import RunFilter
from sayso.interface.views import SEARCHED_STATUSES, RunSearch
from sayso.records.runs import Run
from sayso_bot.console.scale import Scale
from sayso_bot.console.visit import Visit, download

_PAGE, _MOST_URGENT = 25, 5


async def runs(visit: Visit) -> web.Response:
    me, given = visit.me, visit.given
    if given.get("search", "").lower().startswith(("run-", "agent-")):
        with suppress(NotFound):
            named = await me.runs.find(given["search"])
            raise web.HTTPSeeOther(f"{visit.root}/runs/{named.id}")
    directory, found, fault = visit.service.directory, [], None
    among = RunFilter(None, [] if me.caller.operator else await directory.shared(me.caller.who))
    try:
        found = await me.overviews.found(
            visit.asked(RunSearch), among, _PAGE + 1, given.get("after")
        )
    except (Invalid, Refused) as error:
        fault = str(error)
    filtered = visit.gives_any(RunSearch)
    pending, trouble = None, []
    if not (filtered or "after" in given):
        pending = await me.overviews.pending([], _MOST_URGENT)
        listed = {each.question.root_id for each in pending.first}
        trouble = await me.overviews.in_trouble(among, _MOST_URGENT + len(listed) + 1)
        trouble = [each for each in trouble if each.run.id not in listed]
    return await visit.page(
        "runs.html",
        400 if fault else 200,
        fault=fault,
        filtered=filtered,
        statuses=SEARCHED_STATUSES,
        found=found[:_PAGE],
        older=found[_PAGE - 1].run.id if len(found) > _PAGE else None,
        pending=pending,
        trouble=trouble,
        most_urgent=_MOST_URGENT,
    )


async def run(visit: Visit) -> web.Response:
    me, run = visit.me, await _run(visit)
    timeline = await me.runs.timeline(run, visit.number("page"))
    summary = await me.overviews.run_in_brief(run)
    return await visit.page(
        "run.html",
        run=run,
        summary=summary,
        timeline=timeline,
        scale=Scale(timeline),
        spent=await me.usage.of_run(run),
        in_slack=visit.service.presenter.link(summary.posted, me.caller.who),
    )


async def step(visit: Visit) -> web.Response:
    run = await _run(visit)
    span = await visit.me.runs.step(run, int(visit.request.match_info["seq"]))
    return await visit.page("step.html", run=run, span=span)


async def result(visit: Visit) -> web.Response:
    run = await _run(visit)
    text = dumps(for_display(run.result), indent=2)
    return download(f"{run.id}.json", text, "application/json")


async def _run(visit: Visit) -> Run:
    typed = visit.request.match_info["id"]
    try:
        return await visit.me.runs.find(typed)
    except NotFound:
        raise NotFound(f"There is no run {typed[:60]!r} that you may see.") from None
