"""A change: rows to write together, and what must still hold when they are.

It is data, not statements, so that the writer can commit many changes in a few statements.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
import sqlalchemy as sa
from msgspec import Struct, field

from sayso.base.values import Json, JsonObject, encode
from sayso.records.events import Event
from sayso.records.grants import Grant
from sayso.records.notices import Notice
from sayso.records.questions import Question
from sayso.records.resources import Resource
from sayso.records.runs import Effect, Entry, InboxBody, InboxEvent, Run, Usage
from sayso.records.usage import ModelCall, ModelCalled
from sayso.store import schema
from sayso.store.rows import to_row

_USAGE = Usage.__struct_fields__


class Conflict(Exception):
    """Someone else got there first. Read again and decide again."""


class Change(Struct, eq=False):
    rows: defaultdict[str, list[dict[str, Any]]] = field(default_factory=partial(defaultdict, list))
    """For each of the store's statements. Nothing outside the store reads them."""
    expected: dict[tuple[str, str], int | None] = {}
    """The revision that each row must have. None asks only that a run has not ended."""
    locked_work: list[Callable[[sa.Connection], "Change"]] = []
    """For what can be decided only under a lock. Each gives further rows to write."""
    afterwards: Callable[["Change"], None] | None = None
    """Called once it is committed, even if nobody waits for that any more."""
    at_last: Callable[[], None] | None = None
    """Called after that, or once its commit has failed."""
    events: list[Event] = []
    sent: list[tuple[str, InboxEvent]] = []
    """To which run's inbox, and what."""
    revised: list[str] = []
    """Runs whose rows it changes, other than by their own transition."""
    moved: dict[str, Run | Question | None] = {}
    """What someone may be waiting for, as it will be stored. None if that is not known."""
    questions: list[Question] = []
    born: list[tuple[Run, Entry]] = []
    notices: list[Notice] = []
    redrawn: list[str] = []
    """The subjects whose notices fall due again."""

    def clear(self) -> None:
        for name, empty in msgspec.structs.asdict(Change()).items():
            setattr(self, name, empty)

    def include(self, transition: "Change") -> None:
        """Take in the transition that acts on the one event which this change sends."""
        del self.rows["send"]
        self.sent = transition.sent
        if self.born:  # The run is written once, as the transition leaves it.
            (created,), (saved,) = self.rows["create_run"], transition.rows.pop("save_run")
            created |= saved | {name: created[name] + saved[name] for name in _USAGE}
            del transition.expected["runs", saved["id"]]
        for verb, rows in transition.rows.items():
            self.rows[verb] += rows
        self.expected |= transition.expected
        self.moved |= transition.moved
        self.locked_work += transition.locked_work
        self.events += transition.events
        self.revised += transition.revised
        self.questions += transition.questions
        self.born += transition.born
        self.notices += transition.notices
        self.redrawn += transition.redrawn

    @property
    def sets_marks(self) -> bool:
        return "mark" in self.rows or "claim" in self.rows

    def record(self, event: Event) -> None:
        self.events.append(event)
        if entry := event.audit():
            self.rows["audit"].append(entry.as_dict())

    def pin(self, version: str, catalog: JsonObject) -> None:
        self.rows["pin"].append({"version": version, "catalog": catalog})

    def create_run(self, run: Run, first: Entry) -> None:
        self.rows["create_run"].append(run.as_dict())
        self.append(first)
        self.born.append((run, first))

    def save_run(self, run: Run, used: Usage) -> int:
        """Commit a transition, provided that no other has been committed since `run` was read.

        `run` becomes what will be stored. Returns the size of its checkpoint.
        """
        checkpoint, read_at = encode(run.checkpoint), run.revision
        run.revision += 1
        run.add(used)
        row = run.as_dict()
        row["checkpoint"] = msgspec.Raw(checkpoint) if run.checkpoint else None
        self.expected["runs", run.id] = read_at
        # Added to the stored figures, which its children add to as well.
        row |= used.as_dict()
        self.rows["save_run"].append(row)
        if run.root_id != run.id:
            self.rows["use"].append(row | {"id": run.root_id})
            self.revised.append(run.root_id)
        if run.status != "running" or self.questions:
            self.moved[run.root_id] = None
            self.moved[run.id] = run
        return len(checkpoint)

    def interrupt_run(self, run_id: str) -> None:
        """Make a transition that is being computed start over, so that it sees this change."""
        self.rows["interrupt_run"].append({"id": run_id})
        self.revised.append(run_id)

    def require_unchanged(self, run: Run) -> None:
        self.expected["runs", run.id] = run.revision

    def require_unfinished(self, run: Run) -> None:
        self.expected["runs", run.id] = None

    def park_run(self, run: Run, reason: str | None) -> None:
        self.require_unchanged(run)
        self.rows["park_run"].append({"id": run.id, "parked": reason})
        self.revised.append(run.id)
        self.moved |= {run.id: None, run.root_id: None}

    def append(self, entry: Entry) -> int:
        """Returns its size."""
        row = entry.as_dict()
        row["data"] = data = msgspec.Raw(encode(entry.data))
        self.rows["append"].append(row)
        return len(data)

    def save_effect(self, effect: Effect) -> None:
        self.rows["save_effect"].append(to_row(effect, schema.effects))

    def drop_effect(self, effect_id: str) -> None:
        self.rows["drop_effect"].append({"id": effect_id})

    def send(self, run_id: str, key: str, body: InboxBody) -> None:
        """Append to a run's inbox. Of two waiting events with one key, the first stands."""
        self.rows["send"].append({"run_id": run_id, "key": key, "event": body})
        self.sent.append((run_id, InboxEvent(key, body)))

    def consume(self, run_id: str, key: str) -> None:
        self.rows["consume"].append({"run_id": run_id, "key": key})

    def create_question(self, question: Question) -> None:
        row = to_row(question, schema.questions)
        row["purpose"] = question.ask.purpose
        self.rows["save_question"].append(row)
        self.questions.append(question)

    def save_question(self, question: Question, now: float, *, redraw: bool = True) -> None:
        """Save it, provided that it has not changed since it was read, and redraw its cards."""
        if all(each is not question for each in self.questions):
            self.expected["questions", question.id] = question.revision
        question.revision += 1
        self.create_question(question)
        if redraw:
            self.refresh(question.id, now)
        self.moved[question.id] = question

    def create_grant(self, grant: Grant) -> None:
        self.rows["save_grant"].append(to_row(grant, schema.grants))

    def save_grant(self, grant: Grant, now: float) -> None:
        """Save it, provided that nobody else has used or ended it since it was read."""
        self.expected.setdefault(("grants", grant.id), grant.revision)
        grant.revision += 1
        self.create_grant(grant)
        self.refresh(grant.id, now)

    def count_call(self, run: Run, call: ModelCall) -> None:
        owner = {
            "org": run.org,
            "root_id": run.root_id,
            "run_id": run.id,
            "workflow": run.chain[0],
            "requester": run.requester,
            "requester_name": run.origin.requester.name,
        }
        self.rows["count_call"].append(call.as_dict() | owner)
        self.record(ModelCalled(at=call.at + call.seconds, run=run, call=call))

    def make_questions_due(self, now: float) -> None:
        self.rows["make_questions_due"].append({"due": now})

    def claim(self, scope: str, key: str, root_id: str, value: Json = None) -> None:
        """Set a mark, or make the whole change a `Conflict` if it is set already."""
        self.rows["claim"].append({"scope": scope, "key": key, "root_id": root_id, "value": value})

    def mark(self, scope: str, key: str, root_id: str, value: Json = None) -> None:
        self.rows["mark"].append({"scope": scope, "key": key, "root_id": root_id, "value": value})

    def release(self, scope: str, key: str) -> None:
        claims = self.rows.get("claim", [])
        if own := [row for row in claims if (row["scope"], row["key"]) == (scope, key)]:
            # Releases are written before claims, so one made by this very change is taken back.
            claims.remove(own[0])
        else:
            self.rows["release"].append({"scope": scope, "key": key})

    def register(self, resource: Resource) -> None:
        """Replace or delete a resource, or be a `Conflict` if its stamp is taken."""
        row = resource.as_dict()
        self.rows["retire"].append(row | {"data": None})
        self.rows["register"].append(row)

    def drop_table(self, table_id: int) -> None:
        for verb in ("drop_cells", "drop_rows"):
            self.rows[verb].append({"table_id": table_id})

    def notify(self, notice: Notice, now: float) -> None:
        row = notice.as_dict()
        row["due"] = now
        self.rows["notify"].append(row)
        self.notices.append(notice)

    def refresh(self, subject: str, now: float) -> None:
        if subject not in self.redrawn[-1:]:
            self.rows["refresh"].append({"subject": subject, "due": now})
            self.redrawn.append(subject)

    def delivered(self, notice: Notice, again: float | None = None) -> None:
        row = notice.as_dict() | {"due": again}
        self.rows["delivered"].append(row)
        self.rows["due_again"].append(row)
