"""Finding runs by their words, and by who, what and when."""

from dataclasses import dataclass, replace
from typing import Any

from pydantic import Field

from sayso.base.errors import Invalid
from sayso.base.principals import is_email, is_key, is_user
from sayso.base.specs import unknown
from sayso.queries.access import Rights
from sayso.queries.audit import Period
from sayso.records.runs import STATUSES, Run
from sayso.store.listings import RunFilter
from sayso.store.search import terms
from sayso.store.search.matching import Viewer, facts, matching, parked

_STATUSES: dict[str, dict[str, Any]] = {
    **{each: {"status": each} for each in STATUSES},
    "waiting": {"ended": False, "waiting": True},
    "stale": {"ended": False, "stale": True},
    "parked": {"parked": True},
    "retrying": {"finished": False, "waiting": False},
    "talking": {"finished": False, "waiting": False, "conversing": True},
    "done": {"finished": True, "ended": False, "waiting": False},
    "ended": {},
}
"""Every word for a run's state. `retrying` also takes a look at effects, and `ended` the index."""
SEARCHED_STATUSES = tuple(_STATUSES)
_PERSON = "A member id, an e-mail address or key:NAME."


class RunSearch(Period):
    """A run must meet all that is given. The period is that in which it started."""

    search: str | None = Field(
        None, max_length=500, description="Words of its input, its questions or its result."
    )
    workflow: str | None = Field(None, max_length=200, description="Its definition's name.")
    status: str | None = Field(None, description=f"One of: {', '.join(_STATUSES)}.")
    requester: str | None = Field(None, description=_PERSON)
    approver: str | None = Field(None, description=f"Who answered a question of it. {_PERSON}")

    @property
    def word(self) -> str:
        """Its `status`, in whatever case and spacing that was typed."""
        return "_".join((self.status or "").lower().split())

    @property
    def needs_index(self) -> bool:
        return bool(self.search or self.approver or self.word == "ended")


@dataclass(frozen=True)
class Finder:
    rights: Rights
    now: float

    async def runs(
        self, asked: RunSearch, among: RunFilter, limit: int, after: str | None
    ) -> list[Run]:
        store, sought = self.rights.access.store, await self._sought(asked)
        wanted, viewer = await self._narrowed(await self._filter(asked, among))
        if wanted.kind and (sought or viewer):
            raise Invalid("Only the list of all runs can be searched. Use GET /runs.")
        if wanted.parked and not sought:  # They are few, and the index has no term for them.
            return await parked(store.database, wanted, viewer, limit, after)
        # Only the index has the runs of all orgs in order.
        helps = not wanted.kind and (facts(wanted) or wanted.org is None)
        if sought or viewer:
            await store.indexer.catch_up()
        # A filter alone needs no index, so it does not wait for one that is far behind.
        elif not helps or not await store.indexer.step():
            return await store.listings.runs(wanted, limit, after)
        return await matching(store.database, sought, wanted, viewer, limit, after)

    async def _sought(self, asked: RunSearch) -> list[str]:
        sought = terms.sought(text := (asked.search or "").strip())
        if text and not sought:
            raise Invalid(f"{text[:60]!r} has no letter or digit to search for.")
        if asked.approver:
            sought.append(terms.fact("approver", await self._id(asked.approver)))
        return [*sought, terms.ENDED] if asked.word == "ended" else sought

    async def _filter(self, asked: RunSearch, among: RunFilter) -> RunFilter:
        if (status := asked.word) and status not in _STATUSES:
            raise Invalid(unknown("status", status, _STATUSES))
        if status == "retrying":
            listings = self.rights.access.store.listings
            among = replace(among, ids=await listings.retrying_ids(RunFilter(None)))
        since, until = asked.bounds(self.now)
        return replace(
            among,
            named=asked.workflow,
            requester=asked.requester and await self._id(asked.requester),
            since=since,
            until=until,
            **_STATUSES.get(status, {}),
        )

    async def _narrowed(self, wanted: RunFilter) -> tuple[RunFilter, Viewer | None]:
        access, caller = self.rights.access, self.rights.caller
        channels, wanted = wanted.channels or [], replace(wanted, channels=None)
        if self.rights.key or await access.is_operator(caller):
            return await self.rights.narrow(wanted), None
        return wanted, Viewer(caller.who, await access.joined(channels, caller))

    async def _id(self, who: str) -> str:
        """An id is taken as it is, since the person may have left."""
        if is_email(who):
            return (await self.rights.access.person(who)).id
        if is_key(who) or (is_user(who.upper()) and any(map(str.isdigit, who))) or is_user(who):
            return who if is_key(who) else who.upper()
        raise Invalid(f"{who[:60]!r} names nobody. Give {_PERSON[0].lower()}{_PERSON[1:]}")
