"""Gates: which policies must approve a call, and what its card shows."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from sayso.actions.base import Action
from sayso.base.errors import Invalid, SaysoError
from sayso.base.limits import Limits
from sayso.base.values import JsonObject, fingerprint
from sayso.records.effects import Ask, CallAction
from sayso.records.runs import Run
from sayso.registry.catalogs import RunConfig

RETRY, TREAT_AS_DONE, FAIL = "Retry", "Treat as done", "Fail"


@dataclass(frozen=True)
class Gates:
    """An action as its run pinned it and as it is now. Whichever is tighter applies."""

    pinned: Action
    live: Action
    limits: Limits
    withheld_by: str | None
    """A source that no longer gives this tool. That is tighter than any gate."""

    @staticmethod
    @lru_cache(maxsize=64)
    def of(config: RunConfig, name: str) -> "Gates":
        pinned = config.pinned.action(name)
        return Gates(
            pinned, config.live.current(pinned), config.limits, config.live.withholding(pinned)
        )

    def required(self, call: CallAction) -> list[str]:
        """The policies that must each approve this call. Nothing else judges a gate."""
        if source := self.withheld_by:
            raise Invalid(f"Not run, because {source} no longer allows {call.action}.")
        judged = []
        try:
            for gate in (self.live.approval, self.pinned.approval):
                if gate:
                    self.pinned.require_judgeable(call.arguments)
                    judged.append(gate.judge(self.pinned.scope(call.arguments), self.limits))
        except SaysoError as error:
            raise Invalid(f"Not run, because its gate could not be judged: {error}") from None
        return list(dict.fromkeys(filter(None, [*judged, call.approval])))

    @cached_property
    def max_calls(self) -> int | None:
        return min(filter(None, [self.pinned.max_calls, self.live.max_calls]), default=None)

    @cached_property
    def gated(self) -> bool:
        return self.pinned.gated or self.live.gated

    @cached_property
    def declared_idempotent(self) -> bool:
        both = (self.pinned, self.live)
        return all(each.idempotent and "idempotent" in each.model_fields_set for each in both)

    def harmless(self, approved: bool) -> bool:
        return self.pinned.harmless(approved) and self.live.harmless(approved)

    def repeatable(self, approved: bool) -> bool:
        return all(each.idempotent or each.harmless(approved) for each in (self.pinned, self.live))

    def title(self, arguments: JsonObject) -> str:
        usual = f"Run {self.pinned.action_name}?"
        try:
            return (
                self.pinned.title.text(self.pinned.scope(arguments)) if self.pinned.title else usual
            )
        except Invalid:  # It names an optional argument that this call leaves out.
            return usual

    def ask_approval(self, call: CallAction, policy: str, *, editable: bool) -> Ask:
        return Ask(
            purpose="gate",
            text=f"{call.warning} {self.title(call.arguments)}".lstrip(),
            summary=call.thought,
            by_model=call.by_model,
            fields=call.arguments,
            options=["Approve", "Deny"],
            form=self.pinned.arguments_schema() if editable and call.editable else None,
            expire_after=call.expire_after,
            policy=policy,
            action=call.action,
            step=call.step,
        )


def ask_about_outcome(run: Run, call: CallAction, error: str | None, policy: str | None) -> Ask:
    """`policy` is the one that approved the call, if any, so its people saw the arguments."""
    cause = run.in_public(error)
    return Ask(
        purpose="unknown_outcome",
        text=f"Did {call.action} go through?",
        summary=f"sayso cannot tell, and will not guess. {cause} Check before you retry.",
        fields={} if run.private and not policy else call.arguments,
        options=[RETRY, TREAT_AS_DONE, FAIL],
        words=False,
        policy=policy,
        action=call.action,
        step=call.step,
    )


def call_mark(what: Literal["denied", "in doubt"], action: str, arguments: JsonObject) -> str:
    """What a run remembers of a call, in case the same one is proposed again."""
    return f"{what}:{action}:{fingerprint(arguments)}"
