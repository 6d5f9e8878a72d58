"""A source's file, and the file beside it in which `sayso tools sync` keeps what it offers."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import msgspec

from sayso.actions.registry import SOURCES, kind_of
from sayso.actions.source import SEPARATOR, Source, action_name, is_glob
from sayso.base.errors import Invalid, Problem
from sayso.base.specs import parse, unknown
from sayso.base.values import JsonObject, dumps, loads
from sayso.config.catalog import Deferred, Written

SYNCED_SUFFIX = ".tools.json"


@dataclass(frozen=True)
class SourceFile:
    written: Written[Source]
    folder: Path | None
    """None in a configuration that is made in Python."""

    @classmethod
    def of(cls, source: JsonObject, folder: Path | None) -> Self:
        return cls(Written(source, parse(SOURCES[kind_of(source)], source)), folder)

    @property
    def name(self) -> str:
        return self.written.parsed.action_name

    @property
    def synced_path(self) -> Path:
        if self.folder is None:
            raise Invalid(f"{self.name} is synced into a folder. Load that with Config.load.")
        return self.folder / f"{self.name}{SYNCED_SUFFIX}"

    def read(self) -> dict[str, msgspec.Raw]:
        """Each tool's offer, still as bytes."""
        if not self.written.parsed.synced:
            return {}
        try:
            text = self.synced_path.read_bytes().removeprefix(b"\xef\xbb\xbf")
            return msgspec.json.decode(text, type=dict[str, msgspec.Raw])
        except FileNotFoundError:
            raise Invalid(f"{self.name} has no tools yet. Run: sayso tools sync") from None
        except msgspec.DecodeError as error:
            fix = "Run: sayso tools sync"
            raise Invalid(f"{self.synced_path.name} cannot be read: {error}. {fix}") from None

    def write(self, offers: Mapping[str, JsonObject]) -> None:
        """In one step, so that a running service never reads half of it."""
        draft = self.synced_path.with_name(f".{self.synced_path.name}")
        draft.write_text(dumps(dict(sorted(offers.items())), indent=2) + "\n", encoding="utf-8")
        draft.replace(self.synced_path)

    def actions(self, offers: Mapping[str, msgspec.Raw]) -> Iterator[tuple[str, str, Deferred]]:
        """Each tool that is not hidden: its own name, its action's name, and its action."""
        for tool, offer in offers.items():
            if not self.written.parsed.hides(tool):
                read = partial(self._action, tool, offer)
                yield tool, action_name(self.name, tool), Deferred(read)

    def _action(self, tool: str, offer: msgspec.Raw) -> JsonObject:
        return self.written.parsed.action(self.written.source, tool, loads(bytes(offer)))

    def names_arguments(self, tool: str) -> bool:
        """Whether its title or gate does, so that it must be parsed to be checked."""
        source = self.written.parsed
        rule = None if (key := source.rule_for(tool)) is None else source.tools[key]
        gate = (rule and rule.approval) or source.approval
        return bool((rule and (rule.title or rule.parameters)) or (gate and len(gate.root) > 1))

    def idle_rules(self, tools: Iterable[str]) -> Iterator[Problem]:
        """A misspelt name, or one after a glob that takes it, would leave a tool's gate open."""
        source = self.written.parsed
        by_name = {tool: tool for tool in tools}
        for tool in list(by_name):
            by_name[action_name(self.name, tool).removeprefix(self.name + SEPARATOR)] = tool
        for key in (key for key in source.tools if not is_glob(key)):
            if source.synced and key not in by_name:
                yield Problem(unknown(f"tool of {self.name} named", key, by_name), ("tools", key))
            elif (first := source.rule_for(by_name.get(key, key))) != key:
                fix = "The first match wins, so put the narrowest first."
                yield Problem(f"could never match, because {first!r} does. {fix}", ("tools", key))
