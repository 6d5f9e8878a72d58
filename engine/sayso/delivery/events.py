"""Which webhook events a run and its questions give rise to. Each is a notice, so none is lost."""

from collections.abc import Callable
from typing import Literal, TypeAlias

from sayso.base.clock import iso
from sayso.base.ids import derived_id
from sayso.base.values import JsonObject
from sayso.interface.services import Services
from sayso.records.notices import Notice
from sayso.records.questions import Question
from sayso.records.runs import Run
from sayso.records.views import QuestionView, RunView
from sayso.store.change import Change

EventName: TypeAlias = Literal[
    "workflow_run_started",
    "workflow_run_completed",
    "workflow_run_failed",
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


def announce_run(services: Services, change: Change, run: Run) -> None:
    """Call it when a run begins and when it ends. A denial or a cancellation counts as failed."""
    went_well = run.status in ("completed", "condition_not_met")
    moment = ("completed" if went_well else "failed") if run.finished else "started"
    names = [f"agent.{moment}" if run.kind == "agent" else f"workflow_run_{moment}"]
    names += ["loop.started"] if names == ["agent.started"] and "#" in run.name else []

    def payload() -> JsonObject:
        ids = {"run_id": run.id}
        if run.kind == "agent":
            ids = {"run_id": run.parent_id or run.id, "agent_run_id": run.id}
        return RunView.of(run).model_dump() | ids

    _announce(services, change, run, names, payload, run.ended_at or run.created_at)


def announce_question(
    services: Services, change: Change, question: Question, now: float, *, by_agent: bool = False
) -> None:
    """Call it when a question is asked, first goes stale, and when it closes."""
    form = question.ask.purpose == "form"
    if question.stale:
        names = ["question.stale"]
    elif question.status == "open":
        names = ["external_form_created" if form else "pbot_approval_requested"]
    elif question.decision:
        names = ["external_form_submitted" if form else "pbot_approval_decided"]
    else:
        names = []
    names += ["agent.paused"] if by_agent else []

    def payload() -> JsonObject:
        agent = {"agent_run_id": question.run_id} if by_agent else {}
        return QuestionView.of(question).model_dump() | {"question_id": question.id} | agent

    _announce(services, change, question, names, payload, now)
    if (callback := question.ask.callback) and question.status != "open":
        data = {"url": callback.url, "body": _body(f"question.{question.status}", payload(), now)}
        address, key = CALLBACK + callback.key, f"{question.id}:callback"
        change.notify(
            Notice(key=key, type="event", root_id=question.root_id, address=address, data=data), now
        )


def _body(event: str, payload: JsonObject, now: float) -> JsonObject:
    return {"event": event, "timestamp": iso(now), "payload": payload}


def _announce(
    services: Services,
    change: Change,
    subject: Run | Question,
    names: list[str],
    payload: Callable[[], JsonObject],
    now: float,
) -> None:
    for id, webhook in services.resources.of(subject.org, "webhook").items():
        if webhook.data and webhook.data["active"] and webhook.data["event"] in names:
            body = _body(webhook.data["event"], payload(), now)
            notice = Notice(
                key=derived_id("event", f"{subject.id}:{body['event']}:{id}"),
                type="event",
                root_id=subject.root_id,
                address=WEBHOOK + id,
                data={"org": subject.org, "body": body},
            )
            change.notify(notice, now)
