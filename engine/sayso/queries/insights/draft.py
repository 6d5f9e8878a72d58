"""What a draft configuration would have done with a recorded case."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, NamedTuple

from cachetools import LRUCache

from sayso.actions.base import Action, argument_name
from sayso.actions.gate import Gate
from sayso.actions.host import NO_FILE, HostSource
from sayso.actions.registry import BUILT_IN, parse_action
from sayso.actions.source import SEPARATOR, action_name
from sayso.approvals.gates import Gates
from sayso.base.errors import Invalid
from sayso.base.files import CONTENT
from sayso.base.limits import Limits
from sayso.base.masking import holds_mask
from sayso.base.values import Json, dumps, is_number
from sayso.config.catalog import Catalog, Written
from sayso.kinds import single_call
from sayso.kinds.agent.definition import Agent
from sayso.kinds.definition import Definition, policy_for
from sayso.kinds.workflow.definition import Workflow
from sayso.kinds.workflow.steps.approval import Approval
from sayso.queries.insights.cases import GRANT_USED, Case
from sayso.records.effects import CallAction
from sayso.records.events import LEFT_OUT

_MOST_REMEMBERED = 4_096
_EMBEDDED = "agent"
"""How a chain names the agent of a workflow's `loop` step."""


class Judgement(NamedTuple):
    what: Literal["judged", "removed", "unknown"]
    cards: int = 0
    why: str = ""


@dataclass(frozen=True)
class Rule:
    """An action as the draft has it."""

    written: Written[Action] | None
    gates: Gates
    reads: frozenset[str | None]
    """The arguments that its gate reads. None stands for all of them."""

    @classmethod
    def of(cls, action: Action, written: Written[Action] | None, limits: Limits) -> "Rule":
        conditions = [x.when for x in action.approval.root if x.when] if action.approval else []
        reads = (argument_name(each.path) for when in conditions for each in when.references)
        # The draft is both what is pinned and what is live, so its gate is judged only once.
        ungated = action.model_copy(update={"approval": None})
        return cls(written, Gates(action, ungated, limits, withheld_by=None), frozenset(reads))


class Draft:
    def __init__(
        self,
        catalog: Catalog,
        limits: Limits,
        pinned_by: Callable[[str], Awaitable[Catalog | None]],
    ) -> None:
        self._catalog, self._limits, self._pinned_by = catalog, limits, pinned_by
        self._rules = LRUCache[tuple[str, str], Rule | None](_MOST_REMEMBERED)
        self._demands = LRUCache[tuple[str, ...], set[str | None] | None](_MOST_REMEMBERED)
        self._gates: dict[str, Gate] = {}

    def with_gates(self, gates: dict[str, Gate]) -> "Draft":
        other = Draft(self._catalog, self._limits, self._pinned_by)
        other._gates = gates
        return other

    async def judge(self, case: Case) -> Judgement | None:
        """None for a question that no configuration decides on, such as an agent's own."""
        if case.route == GRANT_USED:  # It had no card to save, and may be granted again.
            return None
        if case.action:
            return await self._judge_call(case, case.action)
        return await self._judge_step(case) if case.data["purpose"] == "approval" else None

    async def _judge_call(self, case: Case, action: str) -> Judgement:
        if (rule := self.rule(case)) is None:
            return Judgement("removed", why="The draft has no such action.")
        if masked := _masked(case, rule):
            return Judgement("unknown", why=f"Its gate reads {masked}, which the audit hides.")
        arguments, demands = case.arguments, self._demanded(case.chain, action)
        try:
            # Checking costs more than judging, so it is left to the calls that it can change.
            if case.objection or not rule.reads <= arguments.keys() or _nests(case, rule):
                arguments = rule.gates.pinned.accept(arguments, self._limits)
        except Invalid as error:
            if not any(map(_is_masked, arguments.values())):
                return Judgement("removed", why=f"The draft refuses its arguments: {error}")
        try:
            calls = (
                CallAction(action=action, arguments=arguments, approval=each)
                for each in demands or [None]
            )
            counts = {len(rule.gates.required(call)) for call in calls}
        except Invalid as error:
            return Judgement("unknown", why=str(error))
        if demands is None and case.cards and not min(counts):
            return Judgement("unknown", why="Its definition is not in the draft.")
        if len(counts) == 1:
            return Judgement("judged", counts.pop())
        if await self._is_unchanged(case, action):
            return Judgement("judged", len(case.cards))
        return Judgement("unknown", why="Its workflow calls it both with and without `approval`.")

    async def _judge_step(self, case: Case) -> Judgement | None:
        if (written := self._catalog.definitions.get(case.chain[-1])) is None:
            return None  # It came from outside, or its definition can no longer be started.
        if isinstance(flow := written.parsed, Workflow) and not any(
            isinstance(step.properties, Approval) for step, _ in flow.definition.steps()
        ):
            return Judgement("judged", 0)
        if await self._is_unchanged(case, None):
            return Judgement("judged", 1)
        why = "Its definition has changed, or its run was pruned. Steps are not run again."
        return Judgement("unknown", why=why)

    async def _is_unchanged(self, case: Case, action: str | None) -> bool:
        """Whether the draft has what the run had, and so would do the same."""
        if (pinned := await self._pinned_by(case.run_id)) is None:
            return False
        draft = self._catalog
        pairs: list[tuple[Written[Json] | None, Written[Json] | None]] = [
            (pinned.definitions.get(name), draft.definitions.get(name)) for name in case.chain[-2:]
        ]
        if action in self._gates:
            return False
        if action:
            pairs.append((pinned.actions.get(action), draft.actions.get(action)))
        return all((was and was.source) == (now and now.source) for was, now in pairs)

    def rule(self, case: Case) -> Rule | None:
        name = case.action or ""
        # A host's rules may match a tool's own name, which only its card holds.
        source, _, tool = name.partition(SEPARATOR)
        if tool and case.cards:
            said = case.data.get("summary", "").partition(", proposed by ")[0]
            tool = said if action_name(source, said) == name else tool
        with suppress(KeyError):
            return self._rules[name, tool]
        written = self._catalog.actions.get(name) or self._host_tool(source, tool)
        action = BUILT_IN.get(name) or (written.parsed if written else None)
        if action and written and name in self._gates:
            action = action.model_copy(update={"approval": self._gates[name]})
        rule = self._rules[name, tool] = Rule.of(action, written, self._limits) if action else None
        return rule

    def _host_tool(self, source: str, tool: str) -> Written[Action] | None:
        if found := self._catalog.sources.get(source):
            rules, file = found.parsed, found.source
        elif source == NO_FILE["action_name"]:
            rules, file = HostSource.model_validate(NO_FILE), NO_FILE
        else:
            return None
        if not tool or not isinstance(rules, HostSource) or rules.hides(tool):
            return None
        written = rules.action(file, tool, {})
        return Written(written, parse_action(written))

    def _demanded(self, chain: list[str], action: str) -> set[str | None] | None:
        """The `approval` of each step or tool that may have made the call. None if unknown."""
        key = (action, *chain[-2:])
        with suppress(KeyError):
            return self._demands[key]
        callers, found = list(self._callers(chain)), None
        if callers or chain == [single_call.NAME]:
            found = {x for each in callers for x in self._demands_of(each, action)} or {None}
        self._demands[key] = found
        return found

    def _callers(self, chain: list[str]) -> Iterator[Definition]:
        written = self._catalog.definitions
        if chain[-1] in written:
            yield written[chain[-1]].parsed
        if chain[-1] == _EMBEDDED and len(chain) > 1 and chain[-2] in written:
            yield from written[chain[-2]].parsed.embedded().values()

    def _demands_of(self, caller: Definition, action: str) -> Iterator[str | None]:
        if isinstance(caller, Agent) and (tool := caller.declared(self._catalog).get(action)):
            yield policy_for(tool.approval, caller.policy)
        for step, _ in caller.definition.steps() if isinstance(caller, Workflow) else []:
            if step.type == action:
                yield policy_for(step.approval, step.policy or caller.policy)


def _masked(case: Case, rule: Rule) -> str | None:
    """An argument that the gate reads, and that is not on record as it was."""
    read = case.arguments if None in rule.reads else rule.reads
    return next((name for name in read if name and _is_masked(case.arguments.get(name))), None)


def _is_masked(value: Json) -> bool:
    if is_number(value):
        return False
    text = dumps(value)
    return value == LEFT_OUT or holds_mask(text) or f'"{CONTENT}"' in text


def _nests(case: Case, rule: Rule) -> bool:
    """Whether the gate reads a value that may have defaults of its own."""
    return any(name and isinstance(case.arguments[name], dict | list) for name in rule.reads)
