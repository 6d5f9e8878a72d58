"""A gate: the rule that a person must approve a call."""

from typing import Any, Self

from pydantic import ConfigDict, GetJsonSchemaHandler, RootModel, model_validator

from sayso.base.limits import Limits
from sayso.base.specs import Mistake, Name, Spec
from sayso.base.values import JsonObject
from sayso.language.conditions import Condition
from sayso.language.templates import Scope

NO_POLICY = "none"


class Tier(Spec):
    when: Condition | None = None
    policy: Name


class Gate(RootModel[list[Tier]]):
    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _spell_out(cls, written: Any) -> Any:
        if isinstance(written, bool):
            return [{"policy": "default" if written else NO_POLICY}]
        return [{"policy": written}] if isinstance(written, str) else written

    @model_validator(mode="after")
    def _must_cover_every_call(self) -> Self:
        if not self.root or self.root[-1].when:
            raise Mistake(
                "The last entry must have no `when`, so that no call is ungated by omission. "
                "End with {policy: none} to let the rest pass."
            )
        for index, tier in enumerate(self.root[:-1]):
            if not tier.when:
                raise Mistake("needs a `when`, or the entries after it could never match.", index)
            if any(each.when and each.when.covers(tier.when) for each in self.root[:index]):
                fix = "The first entry that matches wins, so put the narrowest first."
                raise Mistake(f"could never match. {fix}", index)
        return self

    @classmethod
    def __get_pydantic_json_schema__(cls, core: Any, handler: GetJsonSchemaHandler) -> JsonObject:
        tiers = handler.resolve_ref_schema(handler(core))
        return {"anyOf": [{"type": ["boolean", "string"]}, dict(tiers)]}

    @property
    def policies(self) -> list[str]:
        return [tier.policy for tier in self.root if tier.policy != NO_POLICY]

    def judge(self, scope: Scope, limits: Limits) -> str | None:
        """The policy that must approve this call, if any."""
        tier = next(each for each in self.root if not each.when or each.when.holds(scope, limits))
        return None if tier.policy == NO_POLICY else tier.policy
