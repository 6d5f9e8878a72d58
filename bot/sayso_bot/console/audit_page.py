"""The audit, for operators."""

import csv
import io

from aiohttp import web

from sayso.base.errors import Invalid, Refused
from sayso.base.principals import is_user
from sayso.base.values import dumps
from sayso.interface.views import AuditSearch
from sayso.records.notices import AuditEntry
from sayso.records.views import AuditView
from sayso_bot import audit_csv
from sayso_bot.console.background import BACKGROUND
from sayso_bot.console.visit import Visit, attachment

_PAGE, _EXPORTED_AT_ONCE = 50, 500


async def audit(visit: Visit) -> web.Response:
    _require_operator(visit)
    me, entries, older, fault = visit.me, list[AuditEntry](), None, None
    try:
        asked = visit.asked(AuditSearch)
        entries, older = await me.latest_audit(asked, visit.number("before"), _PAGE)
    except (Invalid, Refused) as error:
        fault = str(error)
    clock = visit.service.engine.clock
    return await visit.page(
        "audit.html",
        400 if fault else 200,
        fault=fault,
        entries=entries,
        older=older,
        filtered=visit.gives_any(AuditSearch),
        names=await visit.names(x.who for x in entries if x.who and is_user(x.who)),
        chain=await visit.request.app[BACKGROUND].latest("chain", me.audit_chain.verify, clock),
    )


async def export(visit: Visit) -> web.StreamResponse:
    """All that the filters match, newest first, and masked as on the page."""
    _require_operator(visit)
    asked, as_json = visit.asked(AuditSearch), visit.given.get("format") == "jsonl"
    entries, before = await visit.me.latest_audit(asked, None, _EXPORTED_AT_ONCE)
    response = web.StreamResponse(headers=attachment("audit.jsonl" if as_json else "audit.csv"))
    response.content_type = "application/x-ndjson" if as_json else "text/csv"
    response.charset = "utf-8"
    await response.prepare(visit.request)
    writer = csv.writer(text := io.StringIO())
    writer.writerows([] if as_json else [audit_csv.HEADINGS])
    while True:
        for entry in map(AuditView.masked, entries):
            if as_json:
                text.write(dumps(entry) + "\n")
            else:
                writer.writerow(audit_csv.row(entry))
        await response.write(text.getvalue().encode())
        if before is None:
            return response
        text.truncate(text.seek(0))
        entries, before = await visit.me.latest_audit(asked, before, _EXPORTED_AT_ONCE)


def _require_operator(visit: Visit) -> None:
    if not visit.me.caller.operator:
        raise Refused("Only operators can read the audit. A run's page has its own decisions.")
