"""Brings the index up to date, in batches, and never within a commit that someone waits for.

A run is behind while its `indexed` differs from its `revision`. So a crash or a rival can only
cause the work to be done again.
"""

import asyncio
from collections import defaultdict
from functools import cache, partial
from itertools import accumulate
from typing import Any

import sqlalchemy as sa

from sayso.base.masking import for_display
from sayso.base.offload import decode_column
from sayso.base.progress import Progress, unwatched
from sayso.base.sharing import sharing_plain
from sayso.base.values import Json
from sayso.store.database import Database
from sayso.store.prepared import Given, Row, Write
from sayso.store.schema import audit, journal, questions, runs, search
from sayso.store.search import terms
from sayso.store.trouble import left_undone

IDS_A_SECOND = 2**20
"""An entry's id begins with its run's start, so the index gives the newest first, unsorted."""

_AT_ONCE = 500
_MOST_READ = 4_000_000
"""Of one run with its children, and of a batch."""
_MOST_KEPT = 500_000
"""Bytes of one run's terms. A `tsvector` ends at a megabyte."""
_LOCK = 0x5A15F

_BEHIND = (
    sa.select(*runs.c["id", "root_id", "revision", "stored_bytes"])
    .where(sa.text("indexed <> revision"))
    .order_by(runs.c.created_at, runs.c.id)
    .limit(_AT_ONCE)
)
_ROOT_IDS: Any = sa.bindparam("roots", expanding=True)
_CHATS_ON = runs.c.ended_at.is_(None) & runs.c.result.is_not(None) & (runs.c.open_questions == 0)
_HAS_RESULT = (runs.c.status == "completed") | _CHATS_ON
_ROOTS = (
    sa.select(*runs.c["id", "name", "status", "requester", "channel", "partner"])
    .add_columns(*runs.c["created_at", "ended_at"], _HAS_RESULT.label("has_result"))
    .where(runs.c.id.in_(_ROOT_IDS))
    .order_by(runs.c.created_at, runs.c.id)
)
_VOTERS = (
    sa.select(audit.c.root_id, audit.c.who, runs.c.partner)
    .join(runs, runs.c.id == audit.c.run_id)
    .where(audit.c.root_id.in_(_ROOT_IDS), audit.c.type == "voted")
    .distinct()
)


@cache
def _texts() -> sa.Select[Any]:
    """The inputs, questions and results under some roots, the smallest first, while they fit."""

    def of(part: str, column: sa.Column[Any]) -> Any:
        text = sa.type_coerce(column, sa.Text).label("text")
        named = sa.literal_column(f"'{part}'", sa.Text).label("part")
        return sa.select(runs.c.root_id, runs.c.partner, named, text).where(column.is_not(None))

    started = (journal.c.run_id == runs.c.id) & (journal.c.seq == 0)
    # The input of a question from outside is that question, with its callback.
    inputs = of("input", journal.c.data).join_from(runs, journal, started)
    of_runs = [inputs.where(runs.c.kind != "question")]
    of_runs += [of("result", runs.c.result), of("result", runs.c.error)]
    children = runs.c.root_id.in_(_ROOT_IDS) & runs.c.parent_id.is_not(None)
    asked = of("question", questions.c.details).where(questions.c.root_id.in_(_ROOT_IDS))
    parts = sa.union_all(
        *(each.where(these) for each in of_runs for these in (runs.c.id.in_(_ROOT_IDS), children)),
        asked.join_from(questions, runs, runs.c.id == questions.c.run_id),
    ).subquery()
    size = sa.func.length(parts.c.text)
    so_far = sa.func.sum(size).over(partition_by=parts.c.root_id, order_by=size, rows=(None, 0))
    most = sa.bindparam("most", type_=sa.Integer)
    sized = sa.select(parts, so_far.label("so_far")).where(size <= most).subquery()
    return sa.select(sized).where(sized.c.so_far <= most)


class Indexer:
    def __init__(self, database: Database) -> None:
        self._database, self._turn = database, asyncio.Lock()
        revisions = {"id": runs.c.id.type, "revision": runs.c.revision.type}
        self._note = Write(_noting, revisions, ["id"])

    async def catch_up(self, progress: Progress = unwatched) -> None:
        while not await self.step(progress):
            pass

    async def step(self, progress: Progress = unwatched) -> bool:
        """Index one batch. Returns whether that was the last."""
        async with self._turn:
            if not (behind := await self._database.rows(_BEHIND)):
                return True
            sizes = accumulate(row["stored_bytes"] for row in behind)
            batch = behind[: max(1, sum(size <= _MOST_READ for size in sizes))]
            given = {"roots": list({row["root_id"] for row in batch}), "most": _MOST_READ}
            roots, voters, texts = [
                await self._database.rows(query, given) for query in (_ROOTS, _VOTERS, _texts())
            ]
            await decode_column(texts, "text")
            short = await left_undone(self._database, [row["id"] for row in roots])
            short |= {row["root_id"] for row in texts if _is_denial(row)}
            entries = await sharing_plain(_entries, roots, voters, texts, short)
            await self._database.write(partial(self._write, batch, entries))
            progress(len(batch))
            return len(batch) == len(behind) < _AT_ONCE

    def _write(self, batch: list[Row], entries: list[Row], connection: sa.Connection) -> None:
        if connection.dialect.name == "postgresql":  # Or two machines would pick the same ids.
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK)))
        roots = [each["root_id"] for each in entries]
        # In the writer's order. A run that was pruned meanwhile gets no entry.
        locking = sa.select(runs.c.id).where(runs.c.id.in_([*roots, *(x["id"] for x in batch)]))
        present = set(connection.scalars(locking.order_by(runs.c.id).with_for_update()))
        self._note(connection, batch)
        if entries := [each for each in entries if each["root_id"] in present]:
            _number(entries, connection)
            connection.execute(search.delete().where(search.c.root_id.in_(roots)))
            # One statement, since FTS5 writes a segment for each.
            connection.execute(search.insert().returning(search.c.id), entries)


def _noting(given: Given) -> Any:
    return runs.update().where(runs.c.id == given["id"]).values(indexed=given["revision"])


def _number(entries: list[Row], connection: sa.Connection) -> None:
    """An entry keeps its id. A new one takes the next of the second in which its run began."""
    known = sa.select(search.c.root_id, search.c.id)
    known = known.where(search.c.root_id.in_([each["root_id"] for each in entries]))
    ids = {row.root_id: row.id for row in connection.execute(known)}
    new = [each["id"] for each in entries if each["root_id"] not in ids]
    within = search.c.id.between(min(new, default=0), max(new, default=0) + IDS_A_SECOND - 1)
    highest = sa.select(sa.func.max(search.c.id)).where(within)
    taken = connection.scalars(highest.group_by(search.c.id - search.c.id % IDS_A_SECOND))
    last = {id - id % IDS_A_SECOND: id for id in taken}
    for each in entries:
        if each["root_id"] not in ids:
            second: int = each["id"]
            ids[each["root_id"]] = last[second] = last.get(second, second) + 1
        each["id"] = ids[each["root_id"]]


def _entries(roots: list[Row], voters: list[Row], texts: list[Row], short: set[str]) -> list[Row]:
    found: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for root in roots:
        facts = {name: root[name] for name in ("name", "status", "requester")}
        facts |= {"channel": None if root["partner"] else root["channel"]}
        facts |= {"ended": None if root["ended_at"] else "no"}
        own = [terms.fact(name, value) for name, value in facts.items() if value]
        own += [terms.ENDED] if root["has_result"] and root["id"] in short else []
        found[root["id"]] = dict.fromkeys([*own, *terms.held([root["name"], root["id"]])])
    for row in (*voters, *texts):
        each = [terms.fact("approver", row["who"])] if "who" in row else terms.held(_shown(row))
        found[row["root_id"]] |= dict.fromkeys(map(terms.private, each) if row["partner"] else each)
    return [
        {
            "id": int(root["created_at"]) * IDS_A_SECOND,
            "root_id": root["id"],
            "terms": _within_limit(terms.stored(found[root["id"]])),
        }
        for root in roots
    ]


def _is_denial(row: Row) -> bool:
    return row["part"] == "question" and bool((row["text"].get("decision") or {}).get("declined"))


def _shown(row: Row) -> Json:
    value = row["text"]
    if row["part"] == "question":
        ask, decision = value["ask"], value.get("decision") or {}
        value = [ask.get(name) for name in ("text", "summary", "fields")]
        value += [decision.get("text"), decision.get("data")]
    return for_display(value)


def _within_limit(text: str) -> str:
    data = text.encode()
    return text if len(data) <= _MOST_KEPT else data[:_MOST_KEPT].rpartition(b" ")[0].decode()
