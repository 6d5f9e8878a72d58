"""Starting a run from somebody's words, and carrying on in the thread where they stand."""

from dataclasses import dataclass
from functools import partial

from sayso.base.errors import TooLate
from sayso.base.masking import for_display
from sayso.base.values import Json, as_text, shorten
from sayso.commands.dialogs import messages_scope
from sayso.commands.start import Starter
from sayso.delivery.notices import thread_scope
from sayso.kinds.transition import STARTED_SEQ
from sayso.queries.access import Access
from sayso.queries.status import Status
from sayso.records.runs import RETRIED_AS, Caller, Exchange, Run
from sayso.store.change import Change
from sayso.store.store import Once, Store

_MOST_EXCHANGES, _LONGEST = 10, 2_000


@dataclass(frozen=True)
class Thread:
    runs: list[Run]
    """The latest that were started in it and that the caller may read, oldest first."""
    started: int
    """The number of the latest run that was started in it."""
    questions: list[str]
    """The ids of those whose cards are in it, or head it."""
    open_questions: list[str]
    has_fold: bool


@dataclass(frozen=True)
class Threads:
    store: Store
    access: Access
    status: Status
    starter: Starter

    async def of(self, caller: Caller) -> Thread:
        marks = await self.store.marks(thread_scope(caller.thread)) if caller.thread else {}
        kept = [each for each in marks.values() if isinstance(each, dict)]
        ids = dict(sorted((each["number"], each["run"]) for each in kept if "run" in each))
        found = [await self._as_retried(id) for id in list(ids.values())[-_MOST_EXCHANGES:]]
        runs = [run for run in found if run and await self.access.may_read(run, caller)]
        asked = sorted({each["question"] for each in kept if "question" in each})
        questions = [await self.store.question(id) for id in asked]
        still_open = [each.id for each in questions if each and each.status == "open"]
        return Thread(runs, max(ids, default=0), asked, still_open, any("fold" in x for x in kept))

    async def _as_retried(self, id: str) -> Run | None:
        """Or an agent would hear that something failed, which has since been done."""
        while retried := await self.store.mark((RETRIED_AS, id)):
            id = retried["value"]["run"]
        return await self.store.run(id)

    async def start(
        self, name: str, text: str, caller: Caller, key: str, author: str | None, carry_on: bool
    ) -> Run:
        async def recall(kept: Json) -> Run:
            if not (run := await self.store.run(str(kept))):
                raise TooLate("That message has been dealt with already.")
            return run

        # Whichever definition it is given to, one message starts one run.
        once = Once[Run](messages_scope(caller), key, lambda run: (run.id, run.id), recall)
        join = partial(self._join, caller, carry_on) if caller.thread else None
        return await self.starter.start(name, {"text": text}, caller, author, once, join=join)

    async def pass_over(self, caller: Caller, key: str, run: Run) -> None:
        (change := Change()).mark(messages_scope(caller), key, run.id)
        await self.store.commit(change)

    async def _join(
        self, caller: Caller, carry_on: bool, change: Change, run_id: str
    ) -> list[Exchange]:
        thread = await self.of(caller)
        earlier = thread.runs if carry_on else []
        if going := next((run for run in earlier if not run.finished), None):
            raise TooLate(
                f"{going.name} has not finished here, so this was not passed on. Write again "
                f"when it has, or stop it with /sayso cancel {going.id}"
            )
        # Two messages at once take the same number, and the second is decided again.
        number = thread.started + 1
        kept = {"number": number, "run": run_id}
        change.claim(thread_scope(caller.thread or ""), str(number), run_id, kept)
        return [await self._exchange(run) for run in earlier]

    async def _exchange(self, run: Run) -> Exchange:
        """Only what the thread shows, and nothing that the run has looked up on its way."""
        (started,) = await self.store.entries(run.id, [STARTED_SEQ])
        report, phase = await self.status.report(run), (await self.status.situation(run)).phase
        reply = for_display(run.error) or report.answer or report.result or ""
        return Exchange(
            by=run.origin.requester.name,
            text=shorten(for_display(started.data["input"]["text"]), _LONGEST),
            outcome=str(phase),
            reply=shorten(as_text(reply), _LONGEST),
        )
