"""Reads that people ask for: lists of runs, questions and audit entries."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from sayso.records.notices import AuditEntry
from sayso.records.questions import Question
from sayso.records.runs import DEFAULT_ORG, RETRIED_AS, Effect, Run
from sayso.store.database import Database, fetch
from sayso.store.prepared import Row
from sayso.store.rows import from_rows
from sayso.store.schema import audit, effects, marks, questions, runs

# Written out, because SQLite uses a partial index only for a literal that matches its own.
_OPEN = sa.text("questions.status = 'open'")

MOST_COUNTED = 1_000
"""Counts stop here, so that a listing costs the same however many runs there are."""

_MOST_EFFECTS = 200

_PARKED_ROOTS = sa.select(runs.c.root_id).where(runs.c.parked.is_not(None)).correlate(None)
_CONVERSING = (
    sa.select(runs.c.id)
    .where(runs.c.partner.is_not(None), runs.c.ended_at.is_(None))
    .correlate(None)
)
_RETRIED = sa.exists().where(marks.c.scope == RETRIED_AS, marks.c.key == runs.c.id)
_ROOT = runs.alias("root")


def _has_root(table: sa.Table, condition: Any) -> Any:
    return sa.exists().where(_ROOT.c.id == table.c.root_id, condition)


@dataclass(frozen=True)
class RunFilter:
    org: str | None = DEFAULT_ORG
    channels: Sequence[str] | None = None
    requester: str | None = None
    started_by: str | None = None
    partner: str | None = None
    name: str | None = None
    named: str | None = None
    """Its name as a person types it, in any case."""
    since: float | None = None
    until: float | None = None
    kind: str | None = None
    """Naming a kind brings in child runs too. Otherwise only roots are listed."""
    status: str | None = None
    finished: bool | None = None
    """It has ended, or is a dialog that has its result and only stays open for chat."""
    ended_since: float | None = None
    ended: bool | None = None
    waiting: bool | None = None
    stale: bool = False
    parked: bool | None = None
    """It, or a run under it."""
    root_names: Sequence[str] | None = None
    """What its root must be named, in lower case."""
    conversing: bool = False
    """It is a dialog that has not ended."""
    not_retried: bool = False
    ids: Collection[str] | None = None

    def clauses(self) -> list[Any]:
        wanted = {"org": self.org, "kind": self.kind, "name": self.name, "status": self.status}
        wanted |= {"requester": self.requester, "started_by": self.started_by}
        wanted |= {"partner": self.partner}
        found: list[Any] = [runs.c[name] == value for name, value in wanted.items() if value]
        if self.named:
            found.append(sa.func.lower(runs.c.name) == self.named.lower())
        found += [] if self.since is None else [runs.c.created_at >= self.since]
        found += [] if self.until is None else [runs.c.created_at < self.until]
        if self.kind is None:
            found.append(runs.c.parent_id.is_(None))
        if self.channels is not None:
            # Or SQLite would look for a few dialogs among all of a channel's paused runs.
            channel = runs.c.channel + "" if self.conversing else runs.c.channel
            found.append(channel.in_(self.channels))
        if self.root_names is not None:
            found.append(_has_root(runs, sa.func.lower(_ROOT.c.name).in_(self.root_names)))
        found += [runs.c.id.in_(_CONVERSING)] if self.conversing else []
        found += [~_RETRIED] if self.not_retried else []
        if self.ids is not None:  # Written out, since there may be more than a driver can bind.
            ids = sa.bindparam(None, list(self.ids), sa.Text, expanding=True, literal_execute=True)
            found.append(runs.c.id.in_(ids))
        ended, result = runs.c.ended_at, runs.c.result
        if self.ended is not None:
            found.append(ended.is_not(None) if self.ended else ended.is_(None))
        if self.ended_since is not None:
            found.append(ended >= self.ended_since)
        if self.finished is not None:
            done = ended.is_not(None) | result.is_not(None)
            found.append(done if self.finished else ended.is_(None) & result.is_(None))
        if self.waiting is not None:
            found.append(runs.c.open_questions > 0 if self.waiting else runs.c.open_questions == 0)
        if self.stale:
            found.append(
                runs.c.id.in_(sa.select(questions.c.root_id).where(_OPEN, questions.c.stage > 0))
            )
        if self.parked is not None:
            among = runs.c.id.in_(_PARKED_ROOTS)
            found.append(among if self.parked else ~among)
        return found


@dataclass(frozen=True)
class QuestionFilter:
    org: str | None = DEFAULT_ORG
    channels: Sequence[str] | None = None
    root_id: str | None = None
    status: str | None = "open"
    stale: bool | None = None
    forms: bool | None = None
    started_by: str | None = None
    requester: str | None = None
    root_names: Sequence[str] | None = None

    def clauses(self) -> list[Any]:
        wanted = {"org": self.org, "root_id": self.root_id}
        found: list[Any] = [questions.c[name] == value for name, value in wanted.items() if value]
        if self.forms is not None:
            found.append((questions.c.purpose == "form") == self.forms)
        if self.started_by:
            found.append(_has_root(questions, _ROOT.c.started_by == self.started_by))
        if self.requester:
            found.append(_has_root(questions, _ROOT.c.requester == self.requester))
        if self.root_names is not None:
            found.append(_has_root(questions, sa.func.lower(_ROOT.c.name).in_(self.root_names)))
        if self.status:
            found.append(_OPEN if self.status == "open" else questions.c.status == self.status)
        if self.channels is not None:
            places = (questions.c.channel, questions.c.run_channel)
            found.append(sa.or_(*(place.in_(self.channels) for place in places)))
        if self.stale is not None:
            found.append(questions.c.stage > 0 if self.stale else questions.c.stage == 0)
        return found


class Listings:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def runs(self, wanted: RunFilter, limit: int, after: str | None = None) -> list[Run]:
        """Newest first. `after` is the id of the last run of the page before."""
        query = _newest(runs, runs.c.created_at, after).where(*wanted.clauses())
        return from_rows(Run, await self._database.rows(query.limit(limit)))

    async def latest_ended(self, wanted: RunFilter, limit: int) -> list[Run]:
        query = runs.select().where(*wanted.clauses(), runs.c.ended_at.is_not(None))
        return from_rows(
            Run, await self._database.rows(query.order_by(runs.c.ended_at.desc()).limit(limit))
        )

    async def retrying(self, wanted: RunFilter) -> list[Run]:
        """Some of those that `retrying_ids` names, the oldest first."""
        roots = await self.retrying_ids(wanted, _MOST_EFFECTS)
        held_up = runs.select().where(runs.c.id.in_(roots)).order_by(runs.c.created_at)
        return from_rows(Run, await self._database.rows(held_up)) if roots else []

    async def retrying_ids(self, wanted: RunFilter, most_effects: int | None = None) -> set[str]:
        """Roots that are held up by a call that failed, of their own or of a child."""
        owner = runs.alias()
        query = (
            sa.select(effects, owner.c.root_id)
            .join(owner, owner.c.id == effects.c.run_id)
            .join(runs, runs.c.id == owner.c.root_id)
            .where(*replace(wanted, finished=False).clauses())
            .limit(most_effects)
        )
        # A retry is due within minutes, so it comes before nearly every wait.
        due = query.where(effects.c.due.is_not(None)).order_by(effects.c.due)
        started = query.where(sa.text("effects.status = 'started'"))
        rows = [*await self._database.rows(due), *await self._database.rows(started)]
        found = zip(rows, from_rows(Effect, rows), strict=True)
        return {row["root_id"] for row, effect in found if effect.hold_up}

    async def edited_questions(self, root_id: str, limit: int) -> list[Question]:
        """The latest, oldest first."""
        ids = sa.select(audit.c.question_id).where(
            audit.c.root_id == root_id, audit.c.type == "edited"
        )
        query = _newest(questions, questions.c.asked_at, None).where(questions.c.id.in_(ids))
        return from_rows(Question, await self._database.rows(query.limit(limit)))[::-1]

    async def subtree(self, run: Run) -> dict[str, Run]:
        """A run and all that are under it, each after its parent."""
        query = runs.select().where(runs.c.root_id == run.root_id, runs.c.parent_id.is_not(None))
        children = from_rows(Run, await self._database.rows(query.order_by(runs.c.created_at)))
        tree = {run.id: run}
        for child in sorted(children, key=lambda each: len(each.chain)):
            if child.parent_id in tree:
                tree[child.id] = child
        return tree

    async def child_ids(self, run: Run) -> list[str]:
        query = sa.select(runs.c.id).where(
            runs.c.root_id == run.root_id, runs.c.parent_id == run.id
        )
        return [row["id"] for row in await self._database.rows(query.order_by(runs.c.created_at))]

    async def timed_effects(self, run_id: str) -> list[Effect]:
        """Some waits and calls of a run and, if it is a root, of its children; the next first."""
        children = sa.select(runs.c.id).where(
            runs.c.root_id == run_id, runs.c.parent_id.is_not(None)
        )
        children = children.where(runs.c.partner.is_(None))  # A dialog's errors are private.
        owners = sa.union_all(children, sa.select(sa.literal(run_id)))
        query = effects.select().where(
            effects.c.run_id.in_(owners), effects.c.status.in_(["ready", "started"])
        )
        return from_rows(
            Effect, await self._database.rows(query.order_by(effects.c.due).limit(100))
        )

    async def run_ids_like(self, prefix: str) -> list[str]:
        query = sa.select(runs.c.id).where(runs.c.id >= prefix, runs.c.id < prefix + "zzzz")
        rows = await self._database.rows(query.limit(2))
        return [row["id"] for row in rows if row["id"].startswith(prefix)]

    async def questions(
        self, wanted: QuestionFilter, limit: int | None, after: str | None = None
    ) -> list[Question]:
        """Newest first."""
        query = _newest(questions, questions.c.asked_at, after).where(*wanted.clauses())
        return from_rows(Question, await self._database.rows(query.limit(limit)))

    async def most_urgent(
        self, wanted: QuestionFilter, limit: int, skip: int = 0
    ) -> list[Question]:
        """The stale ones first, and then the longest waiting."""
        # One query for each stretch of an index, since sorting all open questions would be slow.
        columns = (questions.c.channel, questions.c.run_channel)
        places: list[Any] = [column == each for each in wanted.channels or () for column in columns]
        queries = [
            sa.select(questions.c.id, questions.c.stage, questions.c.asked_at)
            .where(*replace(wanted, channels=None, stale=stale).clauses(), place)
            .order_by(*[questions.c.stage.desc()] * stale, questions.c.asked_at)
            .limit(skip + limit)
            for stale in ((True, False) if wanted.stale is None else (wanted.stale,))
            for place in places or [sa.true()]
        ]

        def read(connection: sa.Connection) -> list[Row]:
            found = {row.id: row for query in queries for row in connection.execute(query)}
            ids = sorted(found, key=lambda id: (-found[id].stage, found[id].asked_at))[skip:][
                :limit
            ]
            rows = fetch(connection, questions.select().where(questions.c.id.in_(ids)), None)
            return sorted(rows, key=lambda row: (-row["stage"], row["asked_at"]))

        return from_rows(Question, await self._database.read(read))

    async def count(
        self, wanted: RunFilter | QuestionFilter, most: int | None = MOST_COUNTED
    ) -> int:
        table = runs if isinstance(wanted, RunFilter) else questions
        rows = sa.select(sa.literal(1)).select_from(table).where(*wanted.clauses()).limit(most)
        query = sa.select(sa.func.count().label("count")).select_from(rows.subquery())
        return int((await self._database.rows(query))[0]["count"])

    async def audit(
        self,
        *,
        org: str | None = None,
        root_id: str | None = None,
        run_id: str | None = None,
        since: float | None = None,
        until: float | None = None,
        after: int = 0,
        limit: int = 1_000,
    ) -> list[AuditEntry]:
        """Oldest first. `after` is the id of the last entry of the page before."""
        wanted = {"org": org, "root_id": root_id, "run_id": run_id}
        clauses = [audit.c[name] == value for name, value in wanted.items() if value]
        clauses += [] if since is None else [audit.c.at >= since]
        clauses += [] if until is None else [audit.c.at < until]
        query = audit.select().where(audit.c.id > after, *clauses).order_by(audit.c.id)
        return from_rows(AuditEntry, await self._database.rows(query.limit(limit)))


def _newest(table: sa.Table, moment: sa.Column[float], after: str | None) -> sa.Select[Any]:
    query = table.select().order_by(moment.desc(), table.c.id.desc())
    if after is None:
        return query
    last = table.alias()
    then = sa.select(last.c[moment.name]).where(last.c.id == after).scalar_subquery()
    return query.where(moment <= then, (moment < then) | (table.c.id < after))
