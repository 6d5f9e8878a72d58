"""A call, or an outside question that names one, as a grant sees it."""

from dataclasses import dataclass
from typing import Self

from sayso.actions.host import HostAction
from sayso.base.values import Json, JsonObject, fingerprint
from sayso.config.catalog import Catalog
from sayso.records.effects import Ask, CallAction
from sayso.records.runs import Run
from sayso.registry.catalogs import RunConfig


@dataclass(frozen=True)
class Proposal:
    action: str
    arguments: JsonObject
    policy: str
    scope: str
    """A grant covers only proposals with the scope of the one that it was given for."""

    @classmethod
    def of(cls, config: RunConfig, run: Run, what: CallAction | Ask, policy: str) -> Self:
        action, pinned = what.action or "", config.pinned
        form: list[Json]
        if isinstance(what, Ask):
            arguments, form = what.fields, ["question", what.options]
        else:
            # What a coding agent's command does depends on its folder, which `thought` names.
            place = what.thought if isinstance(pinned.action(action), HostAction) else ""
            secrets = [each.to_json() for each in what.secrets]
            arguments, form = what.arguments, ["call", _written(pinned, action), secrets, place]
        who = [run.org, run.requesters, run.started_by]
        channel = config.named_channel(config.settings.policy(policy), run.chain)
        shared = [action, form, action_version(config, action), who, policy, channel]
        return cls(action, arguments, policy, fingerprint(shared))


def action_version(config: RunConfig, action: str) -> str:
    """Of what the configuration now says of an action, its gate and its code included."""
    live, pinned = config.live, config.pinned.actions.get(action)
    if pinned and isinstance(host := pinned.parsed, HostAction) and host.source in live.sources:
        return fingerprint(live.sources[host.source].source)
    return fingerprint([_written(live, action), config.code.get(action)])


def is_outdated(config: RunConfig, action: str) -> bool:
    """The run pinned it otherwise than any new run would."""
    return _written(config.live, action) not in (None, _written(config.pinned, action))


def _written(catalog: Catalog, action: str) -> Json:
    return catalog.actions[action].source if action in catalog.actions else None
