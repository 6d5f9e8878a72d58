"""Reading the audit."""

from collections.abc import AsyncGenerator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from pydantic import Field

from sayso.base.clock import parse_duration, parse_moment
from sayso.base.errors import Invalid
from sayso.base.specs import Spec
from sayso.records.notices import AuditEntry
from sayso.records.views import AuditView
from sayso.store import audit_pages
from sayso.store.listings import Listings
from sayso.store.store import Store


class Period(Spec):
    since: str | None = Field(None, description="A day (UTC), a time with a zone, or 7d ago as 7d.")
    until: str | None = Field(None, description="The same. A day counts whole.")

    def bounds(self, now: float) -> tuple[float | None, float | None]:
        return _moment(self.since, now, days=0), _moment(self.until, now, days=1)


class AuditQuery(Period):
    run: str | None = Field(None, description="A run's id. It may have been pruned.")


class AuditSearch(AuditQuery):
    type: str | None = Field(None, max_length=100)
    who: str | None = Field(None, max_length=200, description="A member id, or key:NAME.")
    policy: str | None = Field(None, max_length=200)


async def newest(
    store: Store, now: float, asked: AuditSearch, before: int | None, limit: int
) -> tuple[list[AuditEntry], int | None]:
    """With the `before` of the next page. One may be empty although more is to come."""
    equal = {"type": asked.type, "who": asked.who, "policy": asked.policy}
    if asked.run:
        run = await store.run(id := asked.run.lower())
        equal |= (
            {"root_id": run.root_id, "run_id": id} if run and run.parent_id else {"root_id": id}
        )
    given = {name: value for name, value in equal.items() if value}
    wanted = audit_pages.AuditFilter(given, *asked.bounds(now))
    return await audit_pages.newest(store.database, wanted, before, limit)


async def entries(
    listings: Listings,
    now: float,
    query: AuditQuery,
    org: str | None,
    after: int = 0,
    page: int = 1_000,
) -> AsyncGenerator[AuditView]:
    """Oldest first."""
    since, until = query.bounds(now)
    root_id = run_id = query.run and query.run.lower()
    # A root's entries include its children's.
    is_root = root_id and await listings.audit(root_id=root_id, limit=1)
    root_id, run_id = (root_id, None) if is_root else (None, run_id)
    while found := await listings.audit(
        org=org, root_id=root_id, run_id=run_id, since=since, until=until, after=after, limit=page
    ):
        for entry in map(AuditView.masked, found):
            after = entry.id
            yield entry


def _moment(text: str | None, now: float, days: int) -> float | None:
    if text is None:
        return None
    with suppress(ValueError):
        return now - parse_duration(text)
    with suppress(ValueError, OverflowError):
        return datetime.combine(date.fromisoformat(text) + timedelta(days), time(), UTC).timestamp()
    with suppress(ValueError):
        return parse_moment(text)
    raise Invalid(f"{text[:60]!r} is not a time. Write 2030-01-31, 2030-01-31T09:00Z or 7d.")
