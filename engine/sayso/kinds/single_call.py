"""A run that only makes one call, for an agent or a job that runs elsewhere."""

from collections.abc import Iterator

from sayso.base.limits import Limits
from sayso.base.specs import Name
from sayso.base.values import JsonObject
from sayso.kinds.definition import Definition, Use
from sayso.kinds.transition import Events, Toolbox, Transition
from sayso.records.effects import CallAction

NAME = "single-call"


class SingleCall(Definition):
    """Its input holds the `arguments`. Its result holds the `value`, and what was `edited`."""

    kind = "call"
    speaks = False

    calls: Name
    by_model: bool = False

    def advance(self, state: JsonObject | None, events: Events, now: Transition) -> JsonObject:
        if state is None:
            call = CallAction(
                action=self.calls,
                arguments=now.input.get("arguments", {}),
                warning=now.input.get("warning", ""),
                thought=now.input.get("summary", ""),
                editable=now.input.get("editable", True),
                expire_after=now.input.get("expire_after"),
                by_model=self.by_model,
            )
            state = {"effect": now.request(call)}
        if events.cancelled_by:
            now.withdraw(state["effect"])
        if outcome := events.outcomes.get(state["effect"]):
            edited = {} if outcome.edited is None else {"edited": outcome.edited}
            if outcome.status == "ok":
                now.end("completed", {"value": outcome.value} | edited)
            else:
                now.end(outcome.status, edited or None, outcome.error)
        return state

    def uses(self) -> Iterator[Use]:
        yield from super().uses()
        yield Use("action", self.calls, ("calls",))

    def rehearse(self, input: JsonObject, toolbox: Toolbox, limits: Limits) -> None:
        toolbox.rehearse(self.calls, input.get("arguments", {}), limits)

    def gist(self, input: JsonObject) -> str:
        return f"{self.calls}  {super().gist(input.get('arguments', {}))}".strip()
