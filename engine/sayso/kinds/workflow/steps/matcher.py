"""`matcher`: call the built-in action, and put its three lists into the context."""

from typing import Self

from pydantic import model_validator

from sayso.base.specs import check_context_key
from sayso.kinds.workflow.steps.base import Done
from sayso.kinds.workflow.steps.call import Call
from sayso.records.effects import Outcome

_OUTPUTS = {
    "outputMatched": "matched",
    "outputUnmatchedLeft": "unmatchedLeft",
    "outputUnmatchedRight": "unmatchedRight",
}


class Matcher(Call):
    @model_validator(mode="after")
    def _outputs_must_be_fit_for_the_context(self) -> Self:
        for name in self.sets():
            check_context_key(name)
        return self

    def finish(self, outcome: Outcome) -> Done:
        return Done(outcome, {name: name for name in self.sets() if name in (outcome.value or {})})

    def default_key(self, type: str, toolbox: object) -> None:
        return None

    def sets(self) -> list[str]:
        return [str(self.arguments.source.get(key, usual)) for key, usual in _OUTPUTS.items()]
