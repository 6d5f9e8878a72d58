"""The audit."""

from contextlib import aclosing

from sayso.queries.audit import AuditQuery, entries
from sayso.records.views import AuditView
from sayso_bot.api.pages import NumberedPaging, Page
from sayso_bot.api.routing import Routes
from sayso_bot.api.visit import Visit

route = Routes("Audit")


class Query(AuditQuery, NumberedPaging):
    pass


class Audit(Page):
    entries: list[AuditView]


@route("GET /audit", "read")
async def read_audit(visit: Visit, query: Query) -> Audit:
    """List every question, vote, refusal, edit, escalation and expiry, oldest first."""
    visit.require_whole("The audit is")
    page: list[AuditView] = []
    reading = entries(
        visit.engine.store.listings,
        visit.engine.clock.now(),
        query,
        visit.org,
        query.number,
        query.limit,
    )
    async with aclosing(reading):
        async for entry in reading:
            page.append(entry)
            if len(page) == query.limit:
                break
    return Audit(entries=page, next_cursor=query.next(page, lambda entry: entry.id))
