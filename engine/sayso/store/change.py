"""A change: rows to write together, and the revisions that must still hold when they are.

It is data, not statements, so that the writer can commit many changes in a few statements.
"""

from collections import defaultdict
from typing import Any

from sayso.base.values import Json, JsonObject
from sayso.records.notices import AuditEntry, Notice
from sayso.records.questions import Question
from sayso.records.resources import Resource
from sayso.records.runs import Effect, Entry, Event, InboxEvent, Run, Usage
from sayso.store import schema
from sayso.store.rows import to_row

_RUN_STATE = ("status", "checkpoint", "journal_length", "parked", "result", "error", "ended_at")


class Conflict(Exception):
    """Someone else got there first. Read again and decide again."""


class Change:
    def __init__(self) -> None:
        self.rows: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        self.expected: dict[tuple[str, str], int] = {}
        self.woken: set[str] = set()
        """Runs that have something new to act on."""
        self.moved: set[str] = set()
        """Runs and questions that someone may be watching."""
        self.questions: list[Question] = []
        self.first_entries: list[Entry] = []
        self.born: list[Run] = []
        self.ended: list[Run] = []

    @property
    def notifies(self) -> bool:
        return "notify" in self.rows or "refresh" in self.rows

    def pin(self, version: str, catalog: JsonObject) -> None:
        self.rows["pin"].append({"version": version, "catalog": catalog})

    def create_run(self, run: Run) -> None:
        self.rows["create_run"].append(to_row(run, schema.runs))
        self.born.append(run)

    def save_run(self, run: Run, used: Usage) -> None:
        """Commit a transition, provided that no other has been committed since `run` was read."""
        self.expected["runs", run.id] = run.revision
        more = {f"more_{name}": amount for name, amount in used}
        state = {name: getattr(run, name) for name in _RUN_STATE}
        self.rows["save_run"].append({"run": run.id, **state, **more})
        if run.root_id != run.id:
            self.rows["use"].append({"run": run.root_id, **more})
        if run.status != "running" or self.questions:
            self.moved |= {run.id, run.root_id}

    def interrupt_run(self, run_id: str) -> None:
        """Make a transition that is being computed start over, so that it sees this change."""
        self.rows["interrupt_run"].append({"run": run_id})

    def require_unchanged(self, run: Run) -> None:
        self.expected["runs", run.id] = run.revision

    def park_run(self, run: Run, reason: str | None) -> None:
        self.expected["runs", run.id] = run.revision
        self.rows["park_run"].append({"run": run.id, "parked": reason})
        self.moved |= {run.id, run.root_id}

    def append(self, entry: Entry) -> None:
        self.rows["append"].append(vars(entry))
        if entry.seq == 0:
            self.first_entries.append(entry)

    def save_effect(self, effect: Effect) -> None:
        self.rows["save_effect"].append(to_row(effect, schema.effects))

    def drop_effect(self, effect_id: str) -> None:
        self.rows["drop_effect"].append({"effect": effect_id})

    def send(self, run_id: str, key: str, event: Event) -> None:
        """Append to a run's inbox. Of two waiting events with one key, the first stands."""
        self.rows["send"].append({"run_id": run_id, "key": key, "event": event})
        self.woken.add(run_id)

    def consume(self, run_id: str, letter: InboxEvent) -> None:
        self.rows["consume"].append({"run": run_id, "letter": letter.key})

    def dispatch(self, effect: Effect) -> None:
        self.rows["dispatch"].append({"call": effect.attempt_key})

    def create_question(self, question: Question) -> None:
        self.rows["save_question"].append(
            to_row(question, schema.questions) | {"purpose": question.ask.purpose}
        )
        self.questions.append(question)

    def save_question(self, question: Question, now: float) -> None:
        """Save it, provided that it has not changed since it was read, and redraw its cards."""
        if all(each is not question for each in self.questions):
            self.expected["questions", question.id] = question.revision
        question.revision += 1
        self.create_question(question)
        self.refresh(question.id, now)
        self.moved.add(question.id)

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
            self.rows["release"].append({"s": scope, "k": key})

    def register(self, resource: Resource) -> None:
        """Replace or delete a resource, or be a `Conflict` if its stamp is taken."""
        self.rows["retire"].append({f"its_{name}": value for name, value in resource})
        self.rows["register"].append(vars(resource))

    def drop_table(self, table_id: int) -> None:
        for verb in ("drop_cells", "drop_rows"):
            self.rows[verb].append({"table": table_id})

    def audit(self, entry: AuditEntry) -> None:
        self.rows["audit"].append({name: value for name, value in entry if name != "id"})

    def notify(self, notice: Notice, now: float) -> None:
        self.rows["notify"].append(vars(notice) | {"due": now})

    def refresh(self, subject: str, now: float) -> None:
        self.rows["refresh"].append({"changed": subject, "due": now})

    def delivered(self, notice: Notice, again: float | None = None) -> None:
        self.rows["delivered"].append(
            {
                "notice": notice.key,
                "seen": notice.revision,
                "again": again,
                "receipt": notice.receipt,
                "error": notice.error,
            }
        )
