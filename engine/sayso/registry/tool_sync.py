"""`sayso tools sync`: asks a source what it offers, writes that down, and says what changed."""

from contextlib import suppress
from dataclasses import dataclass, field

from sayso.actions.registry import parse_action
from sayso.actions.source import SyncContext, action_name
from sayso.base.errors import Invalid, SaysoError
from sayso.base.values import JsonObject, fingerprint, loads
from sayso.config.tool_sources import SourceFile


@dataclass
class Synced:
    source: str
    error: str | None = None
    """Why its file was left as it was."""
    total: int = 0
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    changed: dict[str, list[str]] = field(default_factory=dict)
    """The parts of each that differ."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The tools that cannot be actions, with the reason."""


async def sync(file: SourceFile, context: SyncContext) -> Synced:
    source, synced = file.written.parsed, Synced(file.name)
    for key in source.secret_keys:
        if key not in context.secrets:
            raise Invalid(f"The secret {key} is not set. Run: sayso secret set {key}")
    before: dict[str, JsonObject] = {}
    with suppress(Invalid):  # The first sync, or one that mends the file.
        before = {tool: loads(bytes(offer)) for tool, offer in file.read().items()}
    offers = await source.offers(context)
    kept: dict[str, JsonObject] = {}
    owners: dict[str, str] = {}
    # A tool that has a name keeps it, whatever a newcomer is called.
    for tool in sorted(offers, key=lambda tool: (tool not in before, tool)):
        name, offer = action_name(file.name, tool), offers[tool]
        parts = _differences(before.get(tool, {}), offer)
        try:
            if name in owners:
                raise Invalid(f"{owners[name]} has the same name as an action, {name}.")
            if parts:
                parse_action(source.action(file.written.source, tool, offer))
        except SaysoError as error:
            synced.left_out[tool] = str(error)
            continue
        kept[tool], owners[name] = offer, tool
        if tool not in before:
            synced.added.append(tool)
        elif parts:
            synced.changed[tool] = parts
    synced.removed, synced.total = sorted(before.keys() - kept.keys()), len(kept)
    if synced.added or synced.changed or synced.removed or not before:
        file.write(kept)
    return synced


def _differences(old: JsonObject, new: JsonObject) -> list[str]:
    keys = sorted(old.keys() | new.keys())
    return [key for key in keys if fingerprint(old.get(key)) != fingerprint(new.get(key))]
