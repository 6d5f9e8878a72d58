"""Which webhook events follow from the engine's own. Each is a notice, so none is lost."""

from typing import Literal, TypeAlias

from sayso.base.clock import iso
from sayso.base.ids import derived_id
from sayso.base.values import JsonObject
from sayso.kinds.registry import BY_KIND
from sayso.records.events import (
    Event,
    QuestionAsked,
    QuestionEscalated,
    QuestionEvent,
    QuestionExpired,
    QuestionSettled,
    QuestionWithdrawn,
    RunEnded,
    RunStarted,
)
from sayso.records.notices import Notice
from sayso.records.questions import Question
from sayso.records.runs import Run
from sayso.records.views import QuestionView, RunView
from sayso.registry.resources import Resources
from sayso.store.change import Change

EventName: TypeAlias = Literal[
    "workflow_run_started",
    "workflow_run_completed",
    "workflow_run_failed",
    "approval_requested",
    "approval_decided",
    "pbot_approval_requested",
    "pbot_approval_decided",
    "external_form_created",
    "external_form_submitted",
    "loop.started",
    "agent.started",
    "agent.paused",
    "agent.completed",
    "agent.failed",
    "question.stale",
]
WEBHOOK, CALLBACK = "webhook:", "callback:"
# Each also has the name that Hyphen gives it.
_REQUESTED = ["approval_requested", "pbot_approval_requested"]
_DECIDED = ["approval_decided", "pbot_approval_decided"]
_CLOSINGS = (QuestionSettled, QuestionExpired, QuestionWithdrawn)


def add_webhook_notices(resources: Resources, change: Change) -> None:
    for event in change.events:
        if isinstance(event, _CLOSINGS) and event.question.ask.callback:
            _call_back(change, event)
        if isinstance(event, QuestionEvent):
            _announce(resources, change, event, event.question)
        elif isinstance(event, (RunStarted, RunEnded)):
            _announce(resources, change, event, event.run)


def _announce(resources: Resources, change: Change, event: Event, subject: Run | Question) -> None:
    for id, webhook in resources.of(subject.org, "webhook").items():
        if webhook.data and webhook.data["active"] and webhook.data["event"] in _names(event):
            name = webhook.data["event"]
            notice = Notice(
                key=derived_id("event", f"{subject.id}:{name}:{id}"),
                type="event",
                root_id=subject.root_id,
                address=WEBHOOK + id,
                data={"org": subject.org, "body": _body(name, event, subject)},
            )
            change.notify(notice, event.at)


def _call_back(change: Change, event: QuestionEvent) -> None:
    question = event.question
    callback = question.ask.callback
    assert callback
    notice = Notice(
        key=f"{question.id}:callback",
        type="event",
        root_id=question.root_id,
        address=CALLBACK + callback.key,
        data={"url": callback.url, "body": _body(f"question.{question.status}", event, question)},
    )
    change.notify(notice, event.at)


def _names(event: Event) -> list[str]:
    match event:
        case RunStarted(run=run):
            return BY_KIND[run.kind].event_names("started", embedded="#" in run.name)
        case RunEnded(run=run):  # A denial or a cancellation counts as failed.
            went_well = run.status in ("completed", "condition_not_met")
            return BY_KIND[run.kind].event_names("completed" if went_well else "failed")
        case QuestionAsked(question=question):
            form = question.ask.purpose == "form"
            own = ["external_form_created"] if form else _REQUESTED
            return [*own, *BY_KIND[event.kind].event_names("paused")]
        case QuestionSettled(question=question):
            return ["external_form_submitted"] if question.ask.purpose == "form" else _DECIDED
        case QuestionEscalated():  # Later stages give the same key, and so are dropped.
            return ["question.stale"]
    return []


def _body(name: str, event: Event, subject: Run | Question) -> JsonObject:
    if isinstance(subject, Run):
        ids = BY_KIND[subject.kind].event_ids(subject.id, subject.parent_id)
        payload = RunView.of(subject).model_dump() | ids
    else:
        asks = isinstance(event, QuestionAsked) and BY_KIND[event.kind]
        ids = asks.event_ids(subject.run_id, None) if asks else {}
        payload = QuestionView.of(subject).model_dump() | {"question_id": subject.id} | ids
    return {"event": name, "timestamp": iso(event.at), "payload": payload}
