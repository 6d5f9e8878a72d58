"""Puts the playground's people and channel in the place of those that it does not have."""

from dataclasses import replace

from sayso.base.principals import REQUESTER
from sayso.config.config import Config
from sayso.policies.policy import Policy
from sayso_bot.playground.workspace import starter_workspace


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


def _recast(policy: Policy, known: set[str]) -> Policy:
    people = [name for name in policy.approvers if name in known]
    if people != policy.approvers:
        people = list(dict.fromkeys([*people, "@approvers", "key:demo"]))
    stages = [
        stage if known.issuperset(stage.to or []) else stage.model_copy(update={"to": None})
        for stage in policy.escalate
    ]
    changes = {
        "approvers": people,
        "exclude": [name for name in policy.exclude if name in known],
        "channel": None,
        "escalate": stages,
    }
    return policy.model_copy(update=changes)
