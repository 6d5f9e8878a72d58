"""Agents that are described in a request, and never registered."""

from sayso.errors import Invalid
from sayso.kinds.agent.definition import Agent
from sayso.kinds.agent.trace import reasoning_trace
from sayso.runs import Caller, Run
from sayso.runtime.engine import Engine
from sayso.specs import parse
from sayso.values import JsonObject, as_text, shorten

NAME = "ad-hoc-agent"

_RECALLED_CALLS = 20


async def start_agent(
    engine: Engine,
    settings: JsonObject,
    input: JsonObject,
    caller: Caller,
    *,
    previous: Run | None = None,
    requested_by: str | None = None,
    key: str | None = None,
) -> Run:
    """`settings` are those of an agent's file. It is told what a `previous` agent did."""
    agent, catalog = (
        parse(Agent, settings | {"name": NAME}),
        engine.services.library.live(caller.org),
    )
    for tool in agent.declared.keys() & catalog.definitions.keys():
        await engine.access.require_may_start(catalog.definition(tool), caller)
    # The objective travels as input, so it is masked and pruned like any, and pins no version.
    input = agent.unnamed(input) | {"objective": agent.objective.text({**input, "input": input})}
    if previous:
        input["previous_run"] = await _recalled(engine, previous)
    source = settings | {"name": NAME, "objective": "{{input.objective}}"}
    return await engine.starter.start(source, input, caller, requested_by, key)


async def objective(engine: Engine, run: Run) -> str:
    definition = await engine.standing.definition(run)
    given = (await engine.context(run))["input"]
    assert isinstance(definition, Agent)
    try:
        return definition.objective.text({**given, "input": given})
    except Invalid:  # The run has failed for the same reason.
        return str(definition.objective.source)


async def trace(engine: Engine, run: Run) -> list[JsonObject]:
    return reasoning_trace(
        await engine.store.journal(run.id, ("turn", "observation", "whole_observation"))
    )


async def _recalled(engine: Engine, run: Run) -> JsonObject:
    calls = [
        {
            key: shorten(as_text(call.get(key)), 500)
            for key in ("action", "action_input", "observation")
        }
        for call in (await trace(engine, run))[-_RECALLED_CALLS:]
    ]
    answer = (run.result or {}).get("answer")
    told = {"objective": await objective(engine, run), "status": run.status, "answer": answer}
    return told | {"last_calls": calls}
