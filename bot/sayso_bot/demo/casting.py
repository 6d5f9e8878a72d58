"""Puts the playground's people and channel in the place of those that it does not have."""

from dataclasses import replace
from typing import TypeVar, cast

from sayso.base.principals import REQUESTER
from sayso.base.values import JsonObject
from sayso.config.config import Config
from sayso.policies.policy import Lookup, Policy
from sayso_bot.playground.workspace import starter_workspace

PolicyT = TypeVar("PolicyT", bound=Policy)


def recast(config: Config, own_host: str) -> Config:
    settings, known = config.settings, _known()
    changes = {
        "channel": "#approvals",
        "operators": [name for name in settings.operators if name in known] or ["U0LEAD"],
        "digest": settings.digest and settings.digest.model_copy(update={"to": None}),
        "allow_hosts": [*settings.allow_hosts, own_host],
        "policies": {name: _recast(each, known) for name, each in settings.policies.items()},
    }
    return replace(config, settings=settings.model_copy(update=changes))


def _known() -> set[str]:
    workspace = starter_workspace()
    people = (name for user in workspace.users.values() for name in (user.id, user.email))
    groups = (name for each in workspace.groups.values() for name in (each.id, f"@{each.handle}"))
    return {REQUESTER, *people, *groups}


def _recast(policy: PolicyT, known: set[str]) -> PolicyT:
    """A lookup stays. If it finds people whom the playground lacks, the operators are asked."""
    people = [each for each in policy.listed if isinstance(each, Lookup) or each in known]
    if people != policy.listed:
        people += [name for name in ("@approvers", "key:demo") if name not in people]
    stages = [
        stage if known.issuperset(stage.to or []) else stage.model_copy(update={"to": None})
        for stage in policy.escalate
    ]
    changes: JsonObject = {
        "listed": people,
        "levels": [_recast(each, known) for each in policy.levels],
        "exclude": [name for name in policy.exclude if name in known],
        "channel": None,
        "escalate": stages,
    }
    # Only what was written, so that a level still inherits the rest. A copy would keep caches.
    written = {key: changes.get(key, getattr(policy, key)) for key in policy.model_fields_set}
    return cast(PolicyT, type(policy).model_construct(**written))
