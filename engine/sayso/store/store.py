"""The store: commits changes, and reads what the runtime needs in order to act."""

import itertools
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import sqlalchemy as sa

from sayso.base.ids import new_id
from sayso.base.values import Json, JsonObject
from sayso.records.questions import Question
from sayso.records.resources import Resource
from sayso.records.runs import Effect, Entry, InboxEvent, Run
from sayso.store import writer
from sayso.store.batcher import Batcher
from sayso.store.change import Change
from sayso.store.database import Database, Row
from sayso.store.listings import Listings
from sayso.store.outbox import Outbox
from sayso.store.rows import from_rows
from sayso.store.schema import effects, inbox, journal, marks, questions, resources, runs, versions
from sayso.store.tables import TableStore

log = logging.getLogger(__name__)

_SWEEP = 1_000
_IDS = sa.bindparam("ids", expanding=True, type_=sa.Text)
_RUNS = runs.select().where(runs.c.id.in_(_IDS))
_PARKED = runs.select().where(runs.c.parked.is_not(None))
_PARKED_UNDER = _PARKED.where(runs.c.root_id.in_(_IDS))
_LETTERS = inbox.select().where(inbox.c.run_id.in_(_IDS)).order_by(inbox.c.id)
_EFFECTS = effects.select().where(effects.c.run_id.in_(_IDS))
_QUESTIONS = questions.select().where(questions.c.id.in_(_IDS))

# Not `status = 'open'`, or SQLite would walk the index of all open questions.
_OPEN_QUESTIONS = (
    questions.select()
    .where(questions.c.root_id.in_(_IDS), questions.c.status.in_(["open"]))
    .order_by(questions.c.stage.desc(), questions.c.asked_at)
)


@dataclass
class Loaded:
    """All that one transition reads."""

    run: Run
    letters: list[InboxEvent]
    effects: list[Effect]


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.listings = Listings(database)
        self.outbox = Outbox(database)
        self.tables = TableStore(database)
        self.listeners: list[Callable[[Change], None]] = []
        """Told of each change that this process has committed."""
        self.commit = Batcher[Change, None](self._commit)
        self.load = Batcher[str, Loaded | None](self._load)
        self.run = Batcher[str, Run | None](self._runs)
        self.question = Batcher[str, Question | None](self._questions)
        self.open_questions = Batcher[str, list[Question]](self._open_questions)
        self.parked_under = Batcher[str, list[Run]](self._parked_under)
        self.resources_after = Batcher[int, list[Resource]](self._resources)

    async def close(self) -> None:
        for batcher in (each for each in vars(self).values() if isinstance(each, Batcher)):
            await batcher.finish()
        await self.database.close()

    async def probe(self) -> None:
        """Raises `Unavailable` unless a write works. A read would not notice a full disk."""
        change = Change()
        change.mark("probe", "probe", "", new_id("probe"))
        await self.commit(change)

    async def _commit(self, changes: list[Change]) -> list[Exception | None]:
        conflicts = await self.database.write(partial(writer.apply, self.database, changes))
        for change, conflict in zip(changes, conflicts, strict=True):
            for listener in () if conflict else self.listeners:
                try:
                    listener(change)
                except Exception:  # The change is committed, and must not be tried again.
                    log.exception("A listener failed")
        return list(conflicts)

    async def _load(self, ids: list[str]) -> list[Loaded | None]:
        # The run comes first: if the rest is newer, its revision is stale and cannot commit.
        run_rows, letter_rows, effect_rows = await self.database.by_key(
            [_RUNS, _LETTERS, _EFFECTS], ids
        )
        letters, open_effects = _grouped(letter_rows, "run_id"), _grouped(effect_rows, "run_id")
        found = {
            run.id: Loaded(
                run, from_rows(InboxEvent, letters[run.id]), from_rows(Effect, open_effects[run.id])
            )
            for run in from_rows(Run, run_rows)
        }
        return [found.get(id) for id in ids]

    async def _runs(self, ids: list[str]) -> list[Run | None]:
        rows = {row["id"]: row for row in (await self.database.by_key([_RUNS], ids))[0]}
        return [from_rows(Run, [rows[id]])[0] if id in rows else None for id in ids]

    async def _questions(self, ids: list[str]) -> list[Question | None]:
        # Each caller gets an object of its own, since each may go on to change it.
        rows = {row["id"]: row for row in (await self.database.by_key([_QUESTIONS], ids))[0]}
        return [from_rows(Question, [rows[id]])[0] if id in rows else None for id in ids]

    async def _open_questions(self, root_ids: list[str]) -> list[list[Question]]:
        found = _grouped((await self.database.by_key([_OPEN_QUESTIONS], root_ids))[0], "root_id")
        return [from_rows(Question, found[id]) for id in root_ids]

    async def catalog(self, version: str) -> JsonObject:
        (row,) = await self.database.rows(versions.select().where(versions.c.version == version))
        pinned: JsonObject = row["catalog"]
        return pinned

    async def entries(self, run_id: str, seqs: list[int]) -> list[Entry]:
        query = journal.select().where(journal.c.run_id == run_id)
        rows = []
        for start in range(0, len(seqs), _SWEEP):
            chunk = query.where(journal.c.seq.in_(seqs[start : start + _SWEEP]))
            rows += await self.database.rows(chunk)
        return from_rows(Entry, rows)

    async def journal(self, run_id: str, types: Iterable[str] = (), last: int = 0) -> list[Entry]:
        query = journal.select().where(journal.c.run_id == run_id).order_by(journal.c.seq.desc())
        query = query.where(journal.c.type.in_(types)) if types else query
        return from_rows(Entry, reversed(await self.database.rows(query.limit(last or None))))

    async def marks(self, scope: str, *keys: str) -> dict[str, Json]:
        query = marks.select().where(marks.c.scope == scope)
        rows = await self.database.rows(query.where(marks.c.key.in_(keys)) if keys else query)
        return {row["key"]: row["value"] for row in rows}

    async def numbered_marks(self, scope: str) -> tuple[int, Iterator[str]]:
        """How many marks a scope has whose keys are numbers, and the numbers that are free."""
        highest = sa.func.max(sa.cast(marks.c.key, sa.Integer)).label("highest")
        query = sa.select(sa.func.count().label("count"), highest).where(marks.c.scope == scope)
        (row,) = await self.database.rows(query)
        if row["count"] == 0 or row["count"] == row["highest"] + 1:
            return row["count"], map(str, itertools.count(row["count"]))
        taken = await self.marks(scope)
        return len(taken), (key for key in map(str, itertools.count()) if key not in taken)

    async def _resources(self, stamps: list[int]) -> list[list[Resource]]:
        query = resources.select().where(resources.c.stamp > min(stamps))
        found = from_rows(Resource, await self.database.rows(query.order_by(resources.c.stamp)))
        return [found] * len(stamps)

    async def started_effects(self) -> list[Effect]:
        query = effects.select().where(sa.text("status = 'started'"))
        return from_rows(Effect, await self.database.rows(query))

    async def parked_runs(self) -> list[Run]:
        return from_rows(Run, await self.database.rows(_PARKED))

    async def _parked_under(self, root_ids: list[str]) -> list[list[Run]]:
        found = _grouped((await self.database.by_key([_PARKED_UNDER], root_ids))[0], "root_id")
        return [from_rows(Run, found[id]) for id in root_ids]

    async def runnable(self, now: float) -> list[str]:
        """Runs with an event in their inbox or an effect that is due. Parked ones are left out."""
        parked = sa.select(runs.c.id).where(runs.c.parked.is_not(None))
        cancel = inbox.c.key == "cancel"
        waiting = sa.select(inbox.c.run_id).where(cancel | inbox.c.run_id.not_in(parked))
        due = sa.select(effects.c.run_id).where(
            effects.c.due <= now, effects.c.run_id.not_in(parked)
        )
        return [row["run_id"] for row in await self.database.rows(waiting.union(due).limit(_SWEEP))]

    async def due_questions(self, now: float) -> list[str]:
        query = sa.select(questions.c.id).where(questions.c.due <= now).order_by(questions.c.due)
        return [row["id"] for row in await self.database.rows(query.limit(_SWEEP))]


def _grouped(rows: list[Row], by: str) -> defaultdict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row[by]].append(row)
    return grouped
