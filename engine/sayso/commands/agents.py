"""Agents that are described in a request, and never registered."""

from dataclasses import dataclass

from sayso.base.errors import Invalid, LimitPassed, Problem, Refused
from sayso.base.sizes import LIMITS
from sayso.base.specs import parse
from sayso.base.values import JsonObject, as_text, shorten
from sayso.commands.start import Starter
from sayso.kinds.agent.definition import Agent
from sayso.kinds.agent.trace import reasoning_trace
from sayso.language import lookalikes
from sayso.language.templates import written_text
from sayso.queries.access import Access
from sayso.queries.status import Status
from sayso.records.runs import Run
from sayso.registry.catalogs import Catalogs
from sayso.registry.keys import Key

NAME = "ad-hoc-agent"

_RECALLED_CALLS = 20


@dataclass(frozen=True)
class Agents:
    catalogs: Catalogs
    access: Access
    status: Status
    starter: Starter

    async def start(
        self,
        settings: JsonObject,
        input: JsonObject,
        api_key: Key,
        *,
        previous: Run | None = None,
        requested_by: str | None = None,
        key: str | None = None,
    ) -> Run:
        """`settings` are those of an agent's file. It is told what a `previous` agent did."""
        agent, caller = parse(Agent, settings | {"name": NAME}), api_key.caller("http")
        catalog = self.catalogs.live(caller.org)
        for tool in agent.declared(catalog):
            if catalog.is_action(tool) and not api_key.may_use(tool):
                raise Refused(
                    f"This key may not use {tool} outside a definition. Run a definition that has "
                    f"it, or make a key with: sayso key create NAME --scope run --action {tool}"
                )
            if tool in catalog.definitions:
                if not api_key.covers(tool):
                    raise Refused(f"This key may run only: {', '.join(api_key.workflows)}.")
                await self.access.require_may_start(catalog.definition(tool), caller)
        # A request often quotes code, so only what names the input counts as a mistaken reference.
        if found := lookalikes.find_in_prose(written_text(agent.objective.source)):
            fix = 'Write it like {{input.name}}, or keep it as text inside {{"…"}}.'
            raise Invalid([Problem(f"{found} would be passed on as text. {fix}", ("objective",))])
        LIMITS.set(self.catalogs.limits)
        # The objective travels as input, so it is masked and pruned like any, and pins no version.
        input = agent.unnamed(input) | {
            "objective": agent.objective.text({**input, "input": input})
        }
        if previous:
            input["previous_run"] = await self._recalled(previous)
        source = settings | {"name": NAME, "objective": "{{input.objective}}"}
        return await self.starter.start(source, input, caller, requested_by, key)

    async def objective(self, run: Run) -> str:
        definition = await self.status.definition(run)
        given = (await self.status.context(run))["input"]
        assert isinstance(definition, Agent)
        LIMITS.set(self.catalogs.limits)
        try:
            return definition.objective.text({**given, "input": given})
        except (Invalid, LimitPassed):  # The run has failed for the same reason.
            return str(definition.objective.source)

    async def trace(self, run: Run) -> list[JsonObject]:
        return reasoning_trace(
            await self.status.excerpts().journal(
                run.id, ("turn", "observation", "whole_observation")
            )
        )

    async def _recalled(self, run: Run) -> JsonObject:
        calls = [
            {
                key: shorten(as_text(call.get(key)), 500)
                for key in ("action", "action_input", "observation")
            }
            for call in (await self.trace(run))[-_RECALLED_CALLS:]
        ]
        answer = (run.result or {}).get("answer")
        told = {"objective": await self.objective(run), "status": run.status, "answer": answer}
        return told | {"last_calls": calls}
