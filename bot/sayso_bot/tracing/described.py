"""The span that an event ends, under OpenTelemetry's GenAI names.

Only names, ids and figures go in. Prompts, arguments, results, questions and errors' words do not.
"""

from dataclasses import dataclass

from sayso.records.events import (
    Event,
    QuestionExpired,
    QuestionSettled,
    QuestionWithdrawn,
    RunEnded,
)
from sayso.records.questions import Question
from sayso.records.runs import Run
from sayso.records.usage import ActionCalled, ModelCall, ModelCalled


@dataclass(frozen=True)
class Described:
    id: str
    """Of the run, call or question."""
    root_id: str
    parent_id: str | None
    name: str
    began: float
    attributes: dict[str, str | float | None]
    error: str | None = None
    """Its `error.type`."""
    remote: bool = False


def describe(event: Event) -> Described | None:
    match event:
        case RunEnded():
            return _run(event.run)
        case ModelCalled():
            return _model_call(event.run, event.call)
        case ActionCalled():
            return _action_call(event)
        case QuestionSettled() | QuestionExpired() | QuestionWithdrawn():
            return _wait(event.question)
    return None


def _run(run: Run) -> Described:
    what, name = "agent" if run.kind in ("agent", "dialog") else "workflow", run.chain[-1]
    return Described(
        run.id,
        run.root_id,
        run.parent_id,
        f"invoke_{what} {name}",
        run.created_at,
        {
            "gen_ai.operation.name": f"invoke_{what}",
            f"gen_ai.{what}.name": name,
            "sayso.run.id": run.id,
            "sayso.run.kind": run.kind,
            "sayso.run.status": run.status,
        },
        error="failed" if run.status == "failed" else None,
    )


def _model_call(run: Run, call: ModelCall) -> Described:
    return Described(
        call.id,
        run.root_id,
        run.id,
        f"chat {call.model or ''}".strip(),
        call.at,
        {
            "gen_ai.operation.name": "chat",
            # Where the provider is unknown, the conventions name the protocol's.
            "gen_ai.provider.name": call.provider or "openai",
            "gen_ai.conversation.id": run.id,
            "gen_ai.request.model": call.model,
            "gen_ai.response.model": call.answered_by,
            "gen_ai.usage.input_tokens": call.input_tokens or None,
            "gen_ai.usage.cache_read.input_tokens": call.cached_tokens or None,
            "gen_ai.usage.output_tokens": call.output_tokens or None,
            "sayso.cost.dollars": call.cost,
        },
        error=None if call.replied else "timeout",
        remote=True,
    )


def _action_call(call: ActionCalled) -> Described:
    return Described(
        f"{call.effect_id}:{call.attempt}",
        call.run.root_id,
        call.run.id,
        f"execute_tool {call.action}",
        call.at - call.seconds,
        {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": call.action,
            "gen_ai.tool.call.id": call.effect_id,
            "sayso.attempt": call.attempt,
        },
        error=None if call.result == "ok" else call.result,
    )


def _wait(question: Question) -> Described:
    return Described(
        question.id,
        question.root_id,
        question.run_id,
        f"wait_for_people {question.policy}",
        question.asked_at,
        {
            "gen_ai.tool.name": question.ask.action,
            "sayso.question.id": question.id,
            "sayso.question.purpose": question.ask.purpose,
            "sayso.question.policy": question.policy,
            "sayso.question.status": question.status,
            "sayso.question.approved": question.decision.approved if question.decision else None,
        },
    )
