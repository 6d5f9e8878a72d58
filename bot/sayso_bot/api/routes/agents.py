"""Agent runs, standalone or embedded in a workflow."""

from typing import Any

from pydantic import Field, StrictBool

from sayso.base.specs import Name, Spec
from sayso.base.values import Json, JsonObject
from sayso.interface import Session
from sayso.records.runs import Run
from sayso.records.views import QuestionView, RunView, View
from sayso_bot.api.pages import Page
from sayso_bot.api.routes.answers import Answering, answer_in_run
from sayso_bot.api.routes.runs import Execute, RunQuery, cancel, page_of_runs
from sayso_bot.api.routing import LONGEST_WAIT, Routes

route = Routes("Agents")


class AgentConfig(Spec):
    model: str | None = None
    max_iterations: int | None = None
    timeout_ms: int | None = None
    max_cost: float | None = None
    on_stuck: JsonObject | None = None
    policy: Name | None = None


class ExecuteAgent(Execute):
    objective: str
    tools: list[Any] = []
    previous_run_id: str | None = None
    config: AgentConfig = Field(default_factory=AgentConfig)


class Waiting(Spec):
    at_once: bool = Field(False, alias="async")


class Detail(Spec):
    include_trace: bool = False


class Resume(Answering):
    human_input: str | None = None
    approved: StrictBool | None = None
    option: str | None = None
    question_id: str | None = None


class AgentView(RunView):
    agent_run_id: str
    objective: str
    iterations: int
    final_answer: str | None
    confidence: float | None
    triggered_runs: list[str]
    waiting_on: list[QuestionView]
    reasoning_trace: list[JsonObject] | None = Field(None, exclude_if=lambda trace: trace is None)


class Agents(Page):
    agents: list[AgentView]


class Trace(View):
    agent_run_id: str
    reasoning_trace: list[JsonObject]


async def _view(me: Session, run: Run, **more: Json) -> AgentView:
    result = run.result or {}
    return AgentView.of(
        run,
        agent_run_id=run.id,
        objective=await me.agents.objective(run),
        iterations=(run.checkpoint or {}).get("state", {}).get("iterations", 0),
        final_answer=result.get("answer"),
        confidence=result.get("confidence"),
        triggered_runs=await me.runs.child_ids(run),
        waiting_on=[await me.questions.view(each) for each in await me.runs.open_questions(run)],
        **more,
    )


@route("POST /agents/execute", "run")
async def execute_agent(
    me: Session, query: Waiting, body: ExecuteAgent, once: str | None
) -> AgentView:
    """Start an agent, and wait until it ends or needs a person, for five minutes at most."""

    async def at_rest(run: Run) -> object:
        return await me.runs.stopped(run) or await me.runs.open_questions(run)

    run = await me.agents.start(
        {"objective": body.objective, "tools": body.tools}
        | body.config.model_dump(exclude_none=True),
        body.input,
        previous_id=body.previous_run_id,
        requested_by=body.requested_by,
        key=once,
    )
    if not query.at_once:
        run = await me.runs.wait(run.id, at_rest, LONGEST_WAIT)
    return await _view(me, run)


@route("GET /agents", "run", "read", "answer")
async def list_agents(me: Session, query: RunQuery) -> Agents:
    """List agent runs."""
    found, cursor = await page_of_runs(me, query, "agent")
    return Agents(agents=[await _view(me, run) for run in found], next_cursor=cursor)


@route("GET /agents/{id}/status", "run", "read", "answer")
async def get_agent(me: Session, id: str, query: Detail) -> AgentView:
    """Read an agent run."""
    run = await me.agents.get(id)
    trace = await me.agents.reasoning(run) if query.include_trace else None
    return await _view(me, run, reasoning_trace=trace)


@route("GET /agents/{id}/trace", "run", "read", "answer")
async def get_trace(me: Session, id: str) -> Trace:
    """Read what an agent thought, called and was told."""
    trace = await me.agents.reasoning(await me.agents.get(id))
    return Trace(agent_run_id=id, reasoning_trace=trace)


@route("POST /agents/{id}/resume", "answer")
async def resume_agent(me: Session, id: str, body: Resume, once: str | None) -> AgentView:
    """Answer the question that an agent waits on."""
    await me.agents.get(id)
    given = body.model_dump(exclude={"human_input", "question_id"})
    await answer_in_run(
        me, id, lambda _: True, body.question_id, once, text=body.human_input, **given
    )
    view = await _view(me, await me.runs.get(id))
    # The answer is committed, but the run may not have taken it from its inbox yet.
    view.status = "running" if view.status == "paused" and not view.waiting_on else view.status
    return view


@route("DELETE /agents/{id}", "run")
async def cancel_agent(me: Session, id: str) -> AgentView:
    """Cancel an agent run."""
    return await _view(me, await cancel(me, await me.agents.get(id)))
