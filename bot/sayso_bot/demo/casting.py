"""Puts the playground's people and channel in the place of a configuration's own."""

from dataclasses import replace

from sayso.config.config import Config
from sayso.principals import REQUESTER
from sayso.questions.policy import Policy


def recast(config: Config, own_host: str) -> Config:
    settings = config.settings
    changes = {
        "channel": "#approvals",
        "operators": ["U0LEAD"],
        "digest": settings.digest and settings.digest.model_copy(update={"to": None}),
        "allow_hosts": [*settings.allow_hosts, own_host],
        "policies": {name: _recast(policy) for name, policy in settings.policies.items()},
    }
    return replace(config, settings=settings.model_copy(update=changes))


def _recast(policy: Policy) -> Policy:
    people = [REQUESTER] if policy.approvers == [REQUESTER] else ["@approvers"]
    stages = [stage.model_copy(update={"to": None}) for stage in policy.escalate]
    changes = {"approvers": [*people, "key:demo"], "exclude": [], "channel": None}
    return policy.model_copy(update={**changes, "escalate": stages})
