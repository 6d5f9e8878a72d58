"""Runs and questions as other systems read them: over HTTP, in webhooks and with `--json`."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field

from sayso.base.clock import iso
from sayso.base.masking import for_display
from sayso.base.values import Json, JsonObject
from sayso.records.notices import AuditEntry
from sayso.records.questions import Question
from sayso.records.runs import Run, RunStatus

_FOR_DIALOGS = Field(None, exclude_if=lambda value: value is None, description="Dialogs only.")


class View(BaseModel):
    model_config = ConfigDict(defer_build=True, from_attributes=True)


class PersonView(View):
    id: str
    name: str
    email: str | None = None


class RunView(View):
    id: str
    name: str
    kind: str
    status: RunStatus
    version: str
    parent_id: str | None
    requested_by: PersonView
    started_by: str = Field(description="The person, key or trigger that started it.")
    result: Json
    error: str | None
    parked: str | None
    input_tokens: int
    output_tokens: int
    created_at: str
    completed_at: str | None

    @classmethod
    def of(cls, run: Run, **more: Json) -> Self:
        own = {
            "name": run.chain[-1],
            "requested_by": run.origin.requester,
            "created_at": iso(run.created_at),
            "completed_at": iso(run.ended_at) if run.ended_at else None,
        }
        return cls.model_validate(run.as_dict() | own | more)


class CommentView(View):
    by: PersonView
    text: str
    by_model: bool = Field(description="These are a model's words.")
    used: list[str] = Field(description="The tools that an agent called in order to answer.")
    failed: bool = Field(description="sayso wrote it, to say why the agent gave no answer.")
    at: str


class LevelView(View):
    name: str
    approved_by: list[PersonView]
    """So far."""


class QuestionView(View):
    id: str
    run_id: str
    root_id: str
    step_index: int | None
    purpose: str
    status: str
    stale: bool
    unreachable: bool
    """Too few people may answer for it to be approved."""
    revision: int
    question: str
    summary: str
    action: str | None
    fields: JsonObject
    options: list[str]
    form: JsonObject | None
    policy: str
    approvers: list[str] | None = Field(
        None,
        exclude_if=lambda value: value is None,
        description="Whom its policy lists now, with those it was escalated to.",
    )
    level: str | None = None
    """The one that it is at, if its policy has levels."""
    levels: list[LevelView] = []
    """Those that it has passed, the one that it is at, and those that it still needs."""
    lookup_fault: str | None = None
    """Why the operators are asked in the place of people who were to be looked up."""
    approved: bool | None = None
    option: str | None = None
    text: str | None = None
    data: JsonObject | None = None
    changes: JsonObject | None
    """What approvers edited. Null stands for a field that they removed."""
    decided_by: list[PersonView] = []
    grant: str | None = Field(
        None,
        exclude_if=lambda value: value is None,
        description="The grant that was given with its approval, or that answered it.",
    )
    comments: list[CommentView]
    note: str | None
    asked_at: str
    closed_at: str | None

    @classmethod
    def of(cls, question: Question, **more: Json) -> Self:
        ask, decision = question.shown, question.decision
        asked = {
            key: value for key, value in ask.as_dict().items() if key not in ("text", "policy")
        }
        own = {
            "question": ask.text,
            "step_index": ask.step,
            "stale": question.stale,
            "levels": _levels(question) if question.level else [],
            "changes": question.changes,
            "comments": [each.as_dict() | {"at": iso(each.at)} for each in question.comments],
            "asked_at": iso(question.asked_at),
            "closed_at": iso(question.closed_at) if question.closed_at else None,
        }
        decided = decision.as_dict() | {"decided_by": decision.by} if decision else {}
        told = question.as_dict() | asked | decided | own | more
        # A call's arguments, which `fields` shows masked. An outside asker needs its own whole.
        if ask.action and ask.purpose != "approval":
            told |= {key: for_display(told.get(key)) for key in ("data", "changes")}
        return cls.model_validate(told)


def _levels(question: Question) -> list[JsonObject]:
    votes = {each.level: each.votes for each in question.passed}
    votes |= {str(question.level): question.votes} | {name: [] for name in question.ahead}
    return [
        {"name": name, "approved_by": [x.by for x in cast if x.option and x.approved is not False]}
        for name, cast in votes.items()
    ]


class StepView(View):
    """A step, in words for people."""

    title: str
    status: str
    text: str = ""
    """What it gave, or why it failed."""


class EditView(View):
    """An argument that an approver changed before approving the call."""

    name: str
    before: Json
    after: Json


class RunOutcome(RunView):
    """A run with what has really come of it, which its status alone would hide."""

    phase: str = Field(description="For people to read, such as `stale` or `ended with 1 denial`.")
    succeeded: bool | None = Field(
        None, description="It did all its work: nothing was denied or left failed. Null until then."
    )


class RunDetails(RunOutcome):
    answer: str | None = Field(None, description="If the result is an agent's.")
    failures: list[str] = Field([], description="Calls that an agent never got to work, and why.")
    edits: list[EditView] = []
    cleanup: list[StepView] = Field([], description="The `finally` steps that have run.")
    outline: list[StepView] = []
    steps: list[JsonObject] = []
    context: JsonObject
    state: JsonObject | None = _FOR_DIALOGS
    tasks: dict[str, JsonObject] | None = _FOR_DIALOGS
    collected: JsonObject | None = _FOR_DIALOGS
    messages: list[JsonObject] | None = _FOR_DIALOGS
    output: str | None = Field(None, exclude_if=lambda value: not value, description="A script's.")
    waiting_on: list[QuestionView]
    failed_calls: int = Field(0, description="Of gated actions. An agent goes on after one.")
    retry_of: str | None = Field(None, description="The failed run that this one retries.")
    retried_as: str | None = Field(None, description="The run that retries this one.")
    retrying: str | None = Field(None, exclude_if=lambda value: not value, description="And why.")
    waits_until: str | None = Field(
        None, exclude_if=lambda value: not value, description="In a `wait`."
    )


class AuditView(View):
    id: int
    at: str
    org: str
    type: str
    root_id: str | None
    run_id: str | None
    question_id: str | None
    who: str | None
    route: str | None
    policy: str | None
    data: JsonObject

    @classmethod
    def of(cls, entry: AuditEntry) -> Self:
        return cls.model_validate(entry.as_dict() | {"at": iso(entry.at)})

    @classmethod
    def masked(cls, entry: AuditEntry) -> Self:
        """An entry can never be changed, even if it was stored with something like a token."""
        return cls.of(entry.replace(data=for_display(entry.data)))
