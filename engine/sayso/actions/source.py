"""What every source of tools has in common. A source is one file that brings many actions."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import ClassVar, Literal

from pydantic import AliasChoices, Field, NonNegativeInt

from sayso.actions.base import ActionSettings
from sayso.actions.gate import NO_POLICY, Gate
from sayso.actions.network import Network
from sayso.base.errors import Problem
from sayso.base.limits import Limits
from sayso.base.specs import Duration, Name, Spec
from sayso.base.values import JsonObject, fingerprint
from sayso.language.templates import Template
from sayso.policies.policy import DEFAULT_POLICY

SEPARATOR = "__"
_LONGEST_NAME = 64
_LONGEST_SOURCE_NAME = 32


class ToolRule(ActionSettings):
    """Settings for the tools that one name or glob matches."""

    inherits = True

    hidden: bool = False


@dataclass(frozen=True)
class SyncContext:
    """What a source is lent to find out what it offers."""

    limits: Limits
    network: Network
    secrets: Mapping[str, str]
    folder: Path
    """Where the source's file is."""


class Source(Spec):
    """An offer is what is kept of one tool: its `description`, its `parameters`, whether it is
    `read_only`, and whatever else its kind needs in order to call it."""

    synced: ClassVar[bool] = True
    """Whether it has a server, whose offers `sayso tools sync` writes down."""

    action_name: Name = Field(validation_alias=AliasChoices("action_name", "name"))
    description: str = ""
    reads: Literal["gated", "free"] = "gated"
    approval: Gate | None = None
    timeout: Duration | None = None
    retries: NonNegativeInt = Field(2, le=100)
    tools: dict[str, ToolRule] = {}

    async def offers(self, context: SyncContext) -> dict[str, JsonObject]:
        """By the tool's own name. Raise a `SaysoError` if they cannot be had."""
        return {}

    @abstractmethod
    def calling(self, written: JsonObject, tool: str, offer: JsonObject) -> JsonObject:
        """The keys of a tool's action that say how it is called, `kind` among them."""

    def problems(self) -> Iterator[Problem]:
        if SEPARATOR in self.action_name or len(self.action_name) > _LONGEST_SOURCE_NAME:
            fix = f"Use up to {_LONGEST_SOURCE_NAME} characters, without {SEPARATOR}."
            yield Problem(f"begins the name of each tool. {fix}", ("action_name",))

    @property
    def secret_keys(self) -> list[str]:
        values = (getattr(self, name) for name in type(self).model_fields)
        return [key for each in values if isinstance(each, Template) for key in each.secrets]

    def rule_for(self, tool: str) -> str | None:
        """The first key of `tools` that matches the tool's own name, or its action's."""
        name = action_name(self.action_name, tool)
        names = (tool, name.removeprefix(self.action_name + SEPARATOR))
        return next((key for key in self.tools if any(fnmatchcase(x, key) for x in names)), None)

    def hides(self, tool: str) -> bool:
        return (key := self.rule_for(tool)) is not None and self.tools[key].hidden

    def action(self, written: JsonObject, tool: str, offer: JsonObject) -> JsonObject:
        """A tool as an action. `written` is this source as its file has it."""
        rule = {} if (key := self.rule_for(tool)) is None else written["tools"][key]
        free = self.reads == "free" and offer.get("read_only")
        return {
            "action_name": action_name(self.action_name, tool),
            "approval": NO_POLICY if free else written.get("approval", DEFAULT_POLICY),
            **{key: offer[key] for key in ("description", "parameters") if key in offer},
            **{key: written[key] for key in ("timeout", "retries") if key in written},
            **self.calling(written, tool, offer),
            **{key: value for key, value in rule.items() if key != "hidden"},
        }


def action_name(source: str, tool: str) -> str:
    """It depends on no other tool, so that a new one never takes over a name and its gate."""
    name = source + SEPARATOR + re.sub(r"[^A-Za-z0-9_-]", "_", tool)
    if len(name) <= _LONGEST_NAME:
        return name
    return f"{name[: _LONGEST_NAME - 9]}_{fingerprint(tool)[:8]}"


def is_glob(name: str) -> bool:
    return any(sign in name for sign in "*?[")


def matching(wanted: str, actions: Iterable[str]) -> list[str]:
    """The actions that a glob matches, or that belong to the source of this name."""
    glob = wanted if is_glob(wanted) else f"{wanted}{SEPARATOR}*"
    return sorted(name for name in actions if fnmatchcase(name, glob))
