"""A catalog: actions, definitions and policies that refer to one another by name.

A run pins the part of the catalog that it can reach. That part is a catalog too, and its version
is a hash of its content.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Generic, Literal, Self, TypeVar

from sayso.actions.base import Action
from sayso.actions.host import HostAction
from sayso.actions.registry import BUILT_IN, parse_action
from sayso.actions.source import SEPARATOR, Source, matching
from sayso.base.errors import NotFound
from sayso.base.limits import Limits
from sayso.base.specs import parse, unknown
from sayso.base.values import Json, JsonObject, fingerprint
from sayso.kinds.definition import Definition, Use
from sayso.kinds.outside_question import OutsideQuestion
from sayso.kinds.registry import parse_definition
from sayso.policies.policy import Policy
from sayso.records.effects import Tool

ParsedT = TypeVar("ParsedT")


@dataclass(frozen=True)
class Written(Generic[ParsedT]):
    """Something as it was written, and as it was understood."""

    source: JsonObject
    parsed: ParsedT


class Deferred(Written[Action]):
    """A source's tool. There may be thousands, so each is read when it is first needed."""

    def __init__(self, read: Callable[[], JsonObject]) -> None:
        self.read = read

    @cached_property
    def source(self) -> JsonObject:
        return self.read()

    @cached_property
    def parsed(self) -> Action:
        return parse_action(self.source)


@dataclass(frozen=True)
class Catalog:
    actions: Mapping[str, Written[Action]]
    definitions: Mapping[str, Written[Definition]]
    policies: Mapping[str, Written[Policy]]
    sources: Mapping[str, Written[Source]] = field(default_factory=dict)
    """Their tools are among the actions, and need nothing else. So no run pins a source."""
    _pinned: dict[str, "Catalog"] = field(default_factory=dict, init=False)

    @classmethod
    def from_source(cls, source: JsonObject) -> Self:
        read = partial(parse_definition, stored_beside={*source["actions"], *source["definitions"]})
        return cls(
            {name: Written(each, parse_action(each)) for name, each in source["actions"].items()},
            {name: Written(each, read(each)) for name, each in source["definitions"].items()},
            {name: Written(each, parse(Policy, each)) for name, each in source["policies"].items()},
        )

    @cached_property
    def source(self) -> JsonObject:
        parts: dict[str, Mapping[str, Written[Any]]] = {
            "actions": self.actions,
            "definitions": self.definitions,
            "policies": self.policies,
        }
        return {
            key: {name: each.source for name, each in part.items()} for key, part in parts.items()
        }

    @cached_property
    def version(self) -> str:
        return fingerprint(self.source, as_written=True)[:20]

    def plus(self, other: "Catalog") -> "Catalog":
        actions = {**self.actions, **other.actions}
        return Catalog(
            actions, {**self.definitions, **other.definitions}, self.policies, self.sources
        )

    def with_definition(self, source: JsonObject) -> "Catalog":
        written = Written(source, parse_definition(source))
        actions = {key: each for key, each in self.actions.items() if key != written.parsed.name}
        return Catalog(
            actions, {**self.definitions, written.parsed.name: written}, self.policies, self.sources
        )

    def has(self, name: str) -> bool:
        return name in self.actions or name in self.definitions

    def part(self, type: Literal["action", "definition"]) -> Mapping[str, Written[Any]]:
        return self.actions if type == "action" else self.definitions

    def expand(self, name: str) -> list[str]:
        if self.has(name) or name in BUILT_IN:
            return [name]
        return matching(name, self.actions) or [name]

    def named_by(self, use: Use) -> list[str]:
        """The actions and definitions that it refers to."""
        if use.what == "policy":
            return []
        return self.expand(use.name) if use.many else [use.name]

    def users(self, name: str) -> list[str]:
        """The other definitions that refer to this action or definition."""
        return [
            user
            for user, each in self.definitions.items()
            if user != name and any(name in self.named_by(use) for use in each.parsed.uses())
        ]

    def pin(self, name: str) -> "Catalog":
        """Everything that a run of this definition can reach."""
        if name not in self._pinned:
            reached = set(self._reach(name, set()))
            self._pinned[name] = Catalog(
                {key: each for key, each in self.actions.items() if key in reached},
                {key: each for key, each in self.definitions.items() if key in reached},
                self.policies,
            )
        return self._pinned[name]

    def _reach(self, name: str, seen: set[str]) -> Iterator[str]:
        seen.add(name)
        yield name
        if name in self.definitions:
            for use in self.definitions[name].parsed.uses():
                for used in self.named_by(use):
                    if used not in seen:
                        yield from self._reach(used, seen)

    def spelling(self, name: str) -> str:
        """A definition's name as the catalog has it, whatever the letter case."""
        alike = [each for each in self.definitions if each.casefold() == name.casefold()]
        if not alike:
            raise NotFound(unknown("definition", name, self.definitions))
        return name if name in alike else alike[0]

    def definition(self, name: str) -> Definition:
        return self._embedded[name] if "#" in name else self.definitions[name].parsed

    @cached_property
    def _embedded(self) -> dict[str, Definition]:
        inner = (each.parsed.embedded() for each in self.definitions.values())
        return {address: found for each in inner for address, found in each.items()}

    def channel_of(self, chain: list[str]) -> str | None:
        """The channel of the innermost of these definitions that names one."""
        written = (self.definitions[x].parsed for x in reversed(chain) if x in self.definitions)
        # An outside question is a definition that its caller wrote.
        return next(
            (x.channel for x in written if x.channel and not isinstance(x, OutsideQuestion)), None
        )

    def action(self, name: str) -> Action:
        return BUILT_IN.get(name) or self.actions[name].parsed

    def current(self, pinned: Action) -> Action:
        """What this catalog now says of an action that a run pinned, if it still has it."""
        if found := self.actions.get(pinned.action_name):
            return found.parsed
        if isinstance(pinned, HostAction) and (rules := self.sources.get(pinned.source)):
            return parse_action(rules.parsed.action(rules.source, pinned.tool, {}))
        return pinned

    def withholding(self, pinned: Action) -> str | None:
        """The source that has hidden or lost a tool since a run pinned it."""
        if isinstance(pinned, HostAction):
            rules = self.sources.get(pinned.source)
            return pinned.source if rules and rules.parsed.hides(pinned.tool) else None
        if (name := pinned.action_name) in self.actions:
            return None
        return next((each for each in self.sources if name.startswith(each + SEPARATOR)), None)

    def is_action(self, name: str) -> bool:
        return name in self.actions or name in BUILT_IN

    def tool(self, name: str) -> Tool:
        if not self.is_action(name):
            return self.definition(name).as_tool()
        action = self.action(name)
        return action.as_tool().replace(read_only=action.harmless(approved=False))

    def sends_requests(self, name: str) -> bool:
        return name in self.actions and self.action(name).takes_secrets

    def is_gated(self, name: str) -> bool:
        return name in self.actions and self.actions[name].parsed.gated

    def rehearse(self, name: str, arguments: JsonObject, limits: Limits) -> None:
        if not self.is_action(name):
            self.definition(name).accept(arguments, limits)
            return
        action = self.action(name)
        arguments = action.accept(arguments, limits)
        if action.approval:
            action.require_judgeable(arguments)
            action.approval.judge(action.scope(arguments), limits)

    def output_key(self, name: str) -> str:
        return (self.action(name).output_key if self.is_action(name) else None) or name

    def observation(self, name: str, result: Json) -> Json:
        return self.action(name).observation(result) if self.is_action(name) else result
