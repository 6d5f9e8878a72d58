"""The audit."""

from contextlib import aclosing

from sayso.interface import AuditQuery, Session
from sayso.records.views import AuditView
from sayso_bot.api.pages import NumberedPaging, Page
from sayso_bot.api.routing import Routes

route = Routes("Audit")


class Query(AuditQuery, NumberedPaging):
    pass


class Audit(Page):
    entries: list[AuditView]


@route("GET /audit", "read")
async def read_audit(me: Session, query: Query) -> Audit:
    """List every question, vote, refusal, edit, escalation and expiry, oldest first."""
    page: list[AuditView] = []
    async with aclosing(me.audit(query, after=query.number, page=query.limit)) as reading:
        async for entry in reading:
            page.append(entry)
            if len(page) == query.limit:
                break
    return Audit(entries=page, next_cursor=query.next(page, lambda entry: entry.id))
