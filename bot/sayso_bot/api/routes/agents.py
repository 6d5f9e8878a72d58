"""Agent runs, standalone or embedded in a workflow."""

from typing import Any

from pydantic import Field, StrictBool

from sayso.base.errors import NotFound
from sayso.base.specs import Name, Spec
from sayso.base.values import Json, JsonObject
from sayso.commands import agents
from sayso.records.runs import Run
from sayso.records.views import QuestionView, RunView, View
from sayso_bot.api.pages import Page
from sayso_bot.api.routes.answers import Answering, answer_in_run
from sayso_bot.api.routes.runs import Execute, RunQuery, cancel, page_of_runs
from sayso_bot.api.routing import Routes
from sayso_bot.api.visit import Visit

route = Routes("Agents")

_LONGEST_WAIT = 300


class AgentConfig(Spec):
    model: str | None = None
    max_iterations: int | None = None
    timeout_ms: int | None = None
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


async def _agent(visit: Visit, id: str) -> Run:
    if (run := await visit.run(id)).kind != "agent":
        raise NotFound(f"{id} is a {run.kind}, not an agent. GET /agents lists agents.")
    return run


async def _view(visit: Visit, run: Run, **more: Json) -> AgentView:
    engine, result = visit.engine, run.result or {}
    return AgentView.of(
        run,
        agent_run_id=run.id,
        objective=await engine.agents.objective(run),
        iterations=(run.checkpoint or {}).get("state", {}).get("iterations", 0),
        final_answer=result.get("answer"),
        confidence=result.get("confidence"),
        triggered_runs=await engine.store.listings.child_ids(run),
        waiting_on=list(map(QuestionView.of, await engine.open_questions(run))),
        **more,
    )


@route("POST /agents/execute", "run")
async def execute_agent(visit: Visit, query: Waiting, body: ExecuteAgent) -> AgentView:
    """Start an agent, and wait until it ends or needs a person, for five minutes at most."""
    visit.require_covers(agents.NAME)
    policy = visit.policy(body.config.policy)
    for tool in body.tools:
        if isinstance(tool, dict) and isinstance(tool.get("approval"), str):
            visit.policy(tool["approval"])
    settings = {"objective": body.objective, "tools": body.tools, "policy": policy}
    run = await visit.engine.agents.start(
        settings | body.config.model_dump(exclude_none=True),
        body.input,
        visit.key,
        previous=await _agent(visit, body.previous_run_id) if body.previous_run_id else None,
        requested_by=body.requested_by,
        key=visit.idempotency_key,
    )
    if not query.at_once:
        run = await visit.engine.wait(run.id, or_asks=True, timeout=_LONGEST_WAIT)
    return await _view(visit, run)


@route("GET /agents", "run", "read", "answer")
async def list_agents(visit: Visit, query: RunQuery) -> Agents:
    """List agent runs."""
    found, cursor = await page_of_runs(visit, query, "agent")
    return Agents(agents=[await _view(visit, run) for run in found], next_cursor=cursor)


@route("GET /agents/{id}/status", "run", "read", "answer")
async def get_agent(visit: Visit, id: str, query: Detail) -> AgentView:
    """Read an agent run."""
    run = await _agent(visit, id)
    trace = await visit.engine.agents.trace(run) if query.include_trace else None
    return await _view(visit, run, reasoning_trace=trace)


@route("GET /agents/{id}/trace", "run", "read", "answer")
async def get_trace(visit: Visit, id: str) -> Trace:
    """Read what an agent thought, called and was told."""
    trace = await visit.engine.agents.trace(await _agent(visit, id))
    return Trace(agent_run_id=id, reasoning_trace=trace)


@route("POST /agents/{id}/resume", "answer")
async def resume_agent(visit: Visit, id: str, body: Resume) -> AgentView:
    """Answer the question that an agent waits on."""
    await _agent(visit, id)
    given = body.model_dump(exclude={"human_input", "question_id"})
    await answer_in_run(visit, id, lambda _: True, body.question_id, text=body.human_input, **given)
    view = await _view(visit, await visit.run(id))
    # The answer is committed, but the run may not have taken it from its inbox yet.
    view.status = "running" if view.status == "paused" and not view.waiting_on else view.status
    return view


@route("DELETE /agents/{id}", "run")
async def cancel_agent(visit: Visit, id: str) -> AgentView:
    """Cancel an agent run."""
    return await _view(visit, await cancel(visit, await _agent(visit, id)))
