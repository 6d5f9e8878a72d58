"""The store: commits changes, and reads what the engine needs in order to act."""

import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import sqlalchemy as sa
from msgspec import Struct

from sayso.base.batcher import Batcher
from sayso.base.errors import TooLate, Unavailable, Unreachable
from sayso.base.ids import new_id
from sayso.base.offload import decode_column
from sayso.base.sharing import sharing_if_needed
from sayso.base.values import Json, JsonObject
from sayso.records.effects import Request
from sayso.records.questions import Question
from sayso.records.resources import Resource
from sayso.records.runs import Effect, Entry, InboxEvent, Run
from sayso.store import writer
from sayso.store.audit_chain import AuditChain
from sayso.store.audit_scan import AuditScan
from sayso.store.change import Change, Conflict
from sayso.store.database import Database, fetch
from sayso.store.listings import Listings
from sayso.store.outbox import Outbox
from sayso.store.prepared import ByKey, Row, with_text
from sayso.store.rows import RecordT, from_rows
from sayso.store.schema import effects, inbox, journal, marks, questions, resources, runs, versions
from sayso.store.search.indexing import Indexer
from sayso.store.tables import TableStore
from sayso.store.unfinished import Unfinished

log = logging.getLogger(__name__)
ResultT = TypeVar("ResultT")

_ENTRIES_AT_ONCE = 1_000
_ATTEMPTS = 200
"""Each conflict means that a rival has committed, so only a crowd this large can use them up."""
_RUNS = ByKey(runs.select(), runs.c.id)
_PARKED = runs.select().where(runs.c.parked.is_not(None))
_PARKED_UNDER = ByKey(_PARKED, runs.c.root_id)
# An entry may hold megabytes, which the event loop must not decode.
_JOURNAL = with_text(journal.c.data)
_INBOX = ByKey(inbox.select().order_by(inbox.c.id), inbox.c.run_id)
_EFFECTS = ByKey(effects.select(), effects.c.run_id)
_QUESTIONS = ByKey(questions.select(), questions.c.id)
# Not `status = 'open'`, or SQLite would walk the index of all open questions.
_OPEN_QUESTIONS = ByKey(
    questions.select()
    .where(sa.text("status || '' = 'open'"))
    .order_by(questions.c.stage.desc(), questions.c.asked_at),
    questions.c.root_id,
)
_ASKED_UNDER = ByKey(
    questions.select().order_by(questions.c.asked_at.desc(), questions.c.id.desc()),
    questions.c.root_id,
)
_SCOPES = ByKey(marks.select(), marks.c.scope)
_MARKS = marks.select().where(
    *(marks.c[x].in_(sa.bindparam(f"{x}s", expanding=True)) for x in ("scope", "key"))
)
_NEW_RESOURCES = (
    resources.select().where(resources.c.stamp > sa.bindparam("after")).order_by(resources.c.stamp)
)


class Loaded(Struct):
    """What every transition reads."""

    run: Run
    inbox: list[InboxEvent]
    effects: list[Effect]

    def request_behind(self, question_id: str) -> Request | None:
        """What the run wants, and is waiting on this question for."""
        return next((each.request for each in self.effects if each.waits_on == question_id), None)


@dataclass(frozen=True)
class Once(Generic[ResultT]):
    """An idempotency key. The same request again gives the first one's result."""

    scope: str
    key: str
    remember: Callable[[ResultT], tuple[str, Json] | None]
    """The root run that the key is pruned with, and what to store. None leaves the key unused."""
    recall: Callable[[Json], Awaitable[ResultT]]
    matches: Callable[[Json], bool] = lambda _: True
    """Whether what was stored is from this same request."""
    what: str = "request"


class Store:
    def __init__(self, database: Database, derive: Callable[[Change], None] | None = None) -> None:
        """`derive` adds to each change what follows from its events. It may be repeated."""
        self.database = database
        self.listings = Listings(database)
        self.audit_chain = AuditChain(database)
        self.audit_scan = AuditScan(database)
        self.indexer = Indexer(database)
        self.outbox = Outbox(database)
        self.unfinished = Unfinished(database)
        self.tables = TableStore(database, self.commit)
        self._derive = derive
        self.add_transition: Callable[[Change], Awaitable[bool]] | None = None
        """Set by the worker, which may add to a decision what that decision leads to."""
        self._listeners: list[Callable[[Change], None]] = []
        self._commit = Batcher[Change, None](self._write, in_halves=True, at_last=_at_last)
        self.load = Batcher[str, Loaded | None](self._load)
        self.run = Batcher[str, Run | None](partial(self._one_each, Run, _RUNS))
        self.question = Batcher[str, Question | None](partial(self._one_each, Question, _QUESTIONS))
        self.open_questions = Batcher[str, list[Question]](
            partial(self._of_roots, Question, _OPEN_QUESTIONS)
        )
        self.parked_under = Batcher[str, list[Run]](partial(self._of_roots, Run, _PARKED_UNDER))
        self.mark = Batcher[tuple[str, str], Row | None](self._marks)
        """A mark by its scope and key."""
        self.marks = Batcher[str, dict[str, Json]](self._scopes)
        """All the marks of a scope."""
        self.asked_under = Batcher[str, list[Question]](self._asked_under)
        """All the questions of a root run, newest first."""
        self.resources_after = Batcher[int, list[Resource]](self._resources)

    async def close(self) -> None:
        for batcher in (each for each in vars(self).values() if isinstance(each, Batcher)):
            await batcher.finish()
        await self.database.close()

    @contextmanager
    def listening(self, listener: Callable[[Change], None]) -> Iterator[None]:
        """Tell a listener of each change that this process commits."""
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    def commit(self, change: Change) -> Awaitable[None]:
        """For a change that rests on nothing which was read. Any other needs `transact`."""
        return self._commit(change)

    async def transact(
        self, decide: Callable[[Change], Awaitable[ResultT]], once: Once[ResultT] | None = None
    ) -> ResultT:
        """Have `decide` read and fill a change, and commit it. After a conflict, do both again.

        If `decide` raises, nothing is committed. One that runs long is stopped and begun again.
        """

        async def fill() -> tuple[Change, ResultT]:
            return (change := Change()), await decide(change)

        for attempt in range(_ATTEMPTS):
            if once and (used := await self.mark((once.scope, once.key))):
                # Or the approval of one request could be taken for that of another.
                if not once.matches(used["value"]):
                    raise TooLate(
                        f"That idempotency key was used for a different {once.what}. Use another."
                    )
                return await once.recall(used["value"])
            change, result = await sharing_if_needed(fill)
            kept = once and once.remember(result)
            add = self.add_transition if change.sent and attempt == 0 else None
            carries = add and await add(change)
            if once and kept:
                change.claim(once.scope, once.key, *kept)
            try:
                if change.rows or change.locked_work:
                    await self.commit(change)
            except Conflict:
                continue
            except Exception as error:
                if carries and not isinstance(error, Unreachable):
                    continue  # The fault may be the transition's.
                raise
            return result
        raise Unavailable("Too many others are changing the same thing. Please try again.")

    async def probe(self) -> None:
        """Raises `Unavailable` unless a write works. A read would not notice a full disk."""
        change = Change()
        change.mark("probe", "probe", "", new_id("probe"))
        await self.commit(change)

    async def _write(self, changes: list[Change]) -> list[Exception | None]:
        for change in changes:
            if self._derive and change.events:
                self._derive(change)
        conflicts = await writer.commit(self.database, changes)
        await self._commit.let_other_half_arrive(len(changes))
        for change, conflict in zip(changes, conflicts, strict=True):
            if not conflict:
                self._announce(change)
        return list(conflicts)

    def _announce(self, change: Change) -> None:
        for listener in (change.afterwards, *self._listeners):
            try:
                if listener:
                    listener(change)
            except Exception:  # The change is committed, and must not be tried again.
                log.exception("A listener failed")
        change.afterwards = None  # It refers back to the change, which only the collector frees.

    async def _load(self, ids: list[str]) -> list[Loaded | None]:
        # The run comes first: if the rest is newer, its revision is stale and cannot commit.
        run_rows, inbox_rows, effect_rows = await self.database.look_up(
            ids, _RUNS, _INBOX, _EFFECTS
        )
        found = {row["id"]: row for row in run_rows}
        inboxes, open_effects = _grouped(inbox_rows, "run_id"), _grouped(effect_rows, "run_id")
        return [
            Loaded(
                from_rows(Run, [found[id]])[0],
                from_rows(InboxEvent, inboxes[id]),
                from_rows(Effect, open_effects[id]),
            )
            if id in found
            else None
            for id in ids
        ]

    async def _one_each(
        self, type: type[RecordT], query: ByKey, ids: list[str]
    ) -> list[RecordT | None]:
        (found,) = await self.database.look_up(ids, query)
        rows = {row["id"]: row for row in found}
        # Each caller gets an object of its own, since each may go on to change it.
        return [from_rows(type, [rows[id]])[0] if id in rows else None for id in ids]

    async def _of_roots(
        self, type: type[RecordT], query: ByKey, ids: list[str]
    ) -> list[list[RecordT]]:
        (rows,) = await self.database.look_up(ids, query)
        found = _grouped(rows, "root_id")
        return [from_rows(type, found[id]) if id in found else [] for id in ids]

    async def _marks(self, wanted: list[tuple[str, str]]) -> list[Row | None]:
        given = {"scopes": list({x for x, _ in wanted}), "keys": list({x for _, x in wanted})}
        rows = await self.database.read_briefly(lambda it: fetch(it, _MARKS, given))
        found = {(row["scope"], row["key"]): row for row in rows}
        return [found.get(each) for each in wanted]

    async def _resources(self, stamps: list[int]) -> list[list[Resource]]:
        given = {"after": min(stamps)}
        rows = await self.database.read_briefly(lambda it: fetch(it, _NEW_RESOURCES, given))
        return [from_rows(Resource, rows)] * len(stamps)

    async def catalog(self, version: str) -> JsonObject:
        (row,) = await self.database.rows(versions.select().where(versions.c.version == version))
        pinned: JsonObject = row["catalog"]
        return pinned

    async def entries(self, run_id: str, seqs: list[int]) -> list[Entry]:
        query = _JOURNAL.where(journal.c.run_id == run_id)
        rows = []
        for start in range(0, len(seqs), _ENTRIES_AT_ONCE):
            chunk = query.where(journal.c.seq.in_(seqs[start : start + _ENTRIES_AT_ONCE]))
            rows += await self.database.rows(chunk)
        await decode_column(rows, "data")
        return from_rows(Entry, rows)

    async def journal(self, run_id: str, types: Iterable[str] = (), last: int = 0) -> list[Entry]:
        query = _JOURNAL.where(journal.c.run_id == run_id).order_by(journal.c.seq.desc())
        query = query.where(journal.c.type.in_(types)) if types else query
        await decode_column(rows := await self.database.rows(query.limit(last or None)), "data")
        return from_rows(Entry, reversed(rows))

    async def _scopes(self, scopes: list[str]) -> list[dict[str, Json]]:
        rows = await self.database.read(lambda it: _SCOPES(it, scopes))
        found = _grouped(await _SCOPES.decode(rows), "scope")
        return [{row["key"]: row["value"] for row in found[scope]} for scope in scopes]

    async def _asked_under(self, ids: list[str]) -> list[list[Question]]:
        rows = await self.database.read(lambda it: _ASKED_UNDER(it, ids))
        found = _grouped(await _ASKED_UNDER.decode(rows), "root_id")
        return [from_rows(Question, found[id]) for id in ids]

    async def numbered_marks(self, scope: str) -> range | set[int]:
        """The keys of a scope whose keys are numbers."""
        highest = sa.func.max(sa.cast(marks.c.key, sa.Integer)).label("highest")
        query = sa.select(sa.func.count().label("count"), highest).where(marks.c.scope == scope)
        (row,) = await self.database.rows(query)
        if row["count"] == 0 or row["count"] == row["highest"] + 1:
            return range(row["count"])
        return set(map(int, await self.marks(scope)))

    async def parked_runs(self) -> list[Run]:
        return from_rows(Run, await self.database.rows(_PARKED))


def _at_last(change: Change) -> None:
    if change.at_last:
        change.at_last()


def _grouped(rows: list[Row], by: str) -> defaultdict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row[by]].append(row)
    return grouped
