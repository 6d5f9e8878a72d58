"""Starting, finding, following, cancelling and retrying runs."""

from collections.abc import Awaitable, Callable

from sayso.base.errors import NotFound, Refused
from sayso.base.values import JsonObject
from sayso.commands.retry import Retrying
from sayso.interface.parts import Area
from sayso.queries.finding import Finder, RunSearch
from sayso.queries.status import Situation
from sayso.queries.timeline import Span, Timeline, Timelines
from sayso.queries.trace import Line, trace
from sayso.records.questions import Question
from sayso.records.runs import Run
from sayso.records.views import RunDetails, RunOutcome, StepView
from sayso.store.listings import MOST_COUNTED, RunFilter


class Runs(Area):
    async def start(
        self,
        name: str,
        input: JsonObject,
        *,
        requested_by: str | None = None,
        key: str | None = None,
    ) -> Run:
        """With the same `key`, the same caller gets the same run again."""
        self._rights.require("run")
        self._rights.require_covers(name)
        return await self._parts.starter.start(name, input, self._caller, requested_by, key)

    async def cancel(self, id: str) -> list[str]:
        """Returns the actions whose calls are under way, which cannot be called back."""
        await self._rights.require_may_cancel(run := await self.get(id))
        return await self._parts.cancelling.cancel(id, self._rights.acting_in(run.org))

    async def retry(self, id: str) -> Run:
        """One new run, which does only what this one left undone. Asking again gives the same."""
        self._rights.require("run")
        run, parts = await self.get(id), self._parts
        if not await parts.access.may_cancel(run, self._caller):
            raise Refused("Only its requester or an operator may retry a run.")
        retrying = Retrying(parts.starter, parts.routing)
        return await retrying.retry(run, self._rights.acting_in(run.org))

    async def get(self, id: str) -> Run:
        return await self._rights.readable(await self._parts.status.run(id))

    async def find(self, typed: str) -> Run:
        """By its id as a person types it: in any case, or only its beginning."""
        whole = typed.lower() if "-" in typed else f"run-{typed.lower()}"
        found = await self._parts.store.listings.run_ids_like(whole) if len(whole) >= 8 else []
        run = await self._parts.store.run(found[0] if len(found) == 1 else typed.lower())
        if run is None or not await self._rights.may_read(run):
            raise NotFound(f"There is no run {typed[:100]!r}.")
        return run

    async def newest(self, wanted: RunFilter, limit: int, after: str | None = None) -> list[Run]:
        """`after` is the id of the last run of the page before."""
        wanted = await self._rights.narrow(wanted)
        return await self._parts.store.listings.runs(wanted, limit, after)

    async def search(
        self, asked: RunSearch, among: RunFilter, limit: int, after: str | None = None
    ) -> list[Run]:
        """Newest first. Whoever is no operator finds their own runs, and `among.channels`'."""
        return await Finder(self._rights, self._parts.clock.now()).runs(asked, among, limit, after)

    async def count(self, wanted: RunFilter, most: int | None = MOST_COUNTED) -> int:
        return await self._parts.store.listings.count(await self._rights.narrow(wanted), most)

    async def wait(
        self,
        id: str,
        until: Callable[[Run], Awaitable[object]] | None = None,
        timeout: float | None = None,
    ) -> Run:
        """By default, until it has ended or is parked. After `timeout`, it comes as it stands."""
        await self.get(id)
        parts = self._parts
        return await parts.waiting.until(id, parts.status.run, until or self.stopped, timeout)

    async def stopped(self, run: Run) -> bool:
        """It has ended, or it or a run under it is parked."""
        run = await self._rights.readable(run)
        return run.finished or bool(run.parked or await self._parts.status.parked(run))

    async def open_questions(self, run: Run) -> list[Question]:
        """What it and the runs under it are waiting on, the most urgent first."""
        return await self._parts.status.open_questions(await self._rights.readable(run))

    async def view(self, run: Run) -> RunOutcome:
        phase = (await self.situation(run)).phase
        return RunOutcome.of(run, phase=str(phase), succeeded=phase.succeeded)

    async def details(self, run: Run) -> RunDetails:
        return await self._parts.status.details(await self._rights.readable(run))

    async def situation(self, run: Run) -> Situation:
        return await self._parts.status.situation(await self._rights.readable(run))

    async def outline(self, run: Run) -> list[StepView]:
        return await self._parts.status.outline(await self._rights.readable(run))

    async def gist(self, run: Run) -> str:
        return await self._parts.status.gist(await self._rights.readable(run))

    async def trace(self, run: Run) -> list[Line]:
        excerpts = self._parts.status.excerpts()
        return await trace(self._parts.store, excerpts, await self._rights.readable(run))

    async def timeline(self, run: Run, page: int | None = None) -> Timeline:
        timelines = Timelines(self._parts.store, self._parts.clock.now())
        return await timelines.page(await self._rights.readable(run), page)

    async def step(self, run: Run, seq: int) -> Span:
        """One row of its timeline, with its values whole."""
        parts = self._parts
        timelines = Timelines(parts.store, parts.clock.now())
        return await timelines.step(await self._rights.readable(run), seq, parts.status.excerpts())

    async def child_ids(self, run: Run) -> list[str]:
        return await self._parts.store.listings.child_ids(await self._rights.readable(run))
