"""`sayso.yaml`."""

import re
from datetime import time
from typing import Annotated, Any

from pydantic import AfterValidator, Field, field_validator

from sayso.actions.gate import NO_POLICY
from sayso.actions.models.base import ModelSettings
from sayso.base.errors import Invalid
from sayso.base.limits import Limits
from sayso.base.principals import CHANNEL, REQUESTER, Address, Channel, Principal
from sayso.base.specs import Duration, Mistake, Name, Spec, TimeOfDay, parse
from sayso.language.schedule import Schedule
from sayso.policies.policy import DEFAULT_POLICY, Policy, inherit, last_resort


def _check_host(host: str) -> str:
    if not re.fullmatch(r"([\w.-]+|\[[0-9A-Fa-f:.]+\])(:\d{1,5})?", host):
        raise ValueError(f"{host!r} is not a host. Write HOST or HOST:PORT, with no http://.")
    return host


class Digest(Schedule):
    """A list of what is stale, sent only when something is."""

    every: Duration = 86_400
    at: TimeOfDay = time(9)
    to: list[Address] | None = None
    """The operators, unless it is written."""


class Settings(Spec):
    channel: Channel | None = None
    operators: list[Principal] = []
    model: ModelSettings = Field(default_factory=ModelSettings)
    allow_hosts: list[Annotated[str, AfterValidator(_check_host)]] = []
    policies: dict[Name, Policy]
    digest: Digest | None = None
    limits: Limits = Field(default_factory=Limits)

    def policy(self, name: str) -> Policy:
        """As it stands now. One that is gone falls to the operators, not to whom it once named."""
        return self.policies.get(name) or Policy(
            approvers=[*last_resort(self.operators)], direct=True
        )

    @field_validator("model", mode="before", json_schema_input_type=str | ModelSettings)
    @classmethod
    def _spell_out_model(cls, model: Any) -> Any:
        return {"name": model} if isinstance(model, str) else model

    @field_validator("operators")
    @classmethod
    def _must_be_fixed_people(cls, operators: list[str]) -> list[str]:
        if relative := {REQUESTER, CHANNEL} & set(operators):
            raise Mistake(f"{relative.pop()!r} would make everyone an operator. Name people.")
        return operators

    @field_validator("policies", mode="before")
    @classmethod
    def _inherit_from_default(cls, policies: Any) -> Any:
        if not isinstance(policies, dict):
            return policies
        if not isinstance(default := policies.get(DEFAULT_POLICY), dict):
            raise Mistake("needs a policy called `default`, with its `approvers`.")
        if NO_POLICY in policies:
            raise Mistake("is reserved: in a gate it lets a call pass.", NO_POLICY)
        try:
            parse(Policy, inherited := default)
        except Invalid:  # Its mistakes would be reported again under each policy that inherits.
            inherited = {"approvers": [REQUESTER]}
        every = {
            n: inherit(inherited, own) if isinstance(own, dict) else own
            for n, own in policies.items()
        }
        return every | {DEFAULT_POLICY: default}
