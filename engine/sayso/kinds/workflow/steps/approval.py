"""`approval`: stop until a person approves."""

from typing import Literal

from sayso.base.values import JsonObject
from sayso.kinds.workflow.steps.base import Done, StepContext, StepType
from sayso.language.templates import Template, TextTemplate
from sayso.records.effects import Ask, Outcome

EXPORTS = {
    "__approved": "approved",
    "__comment": "comment",
    "__approval_data": "data",
    "__approvers": "approvers",
}
UNDECIDED: JsonObject = {"approved": None, "comment": None, "data": None, "approvers": []}


class Approval(StepType):
    title = "Ask for approval"
    asks = True

    comment: TextTemplate
    request_payload: Template | None = None
    on_deny: Literal["end", "continue"] = "end"

    def begin(self, context: StepContext) -> Ask:
        payload = self.request_payload.render(context.scope) if self.request_payload else None
        payload = {} if payload is None else payload
        return Ask(
            purpose="approval",
            text=self.comment.text(context.scope) or "Approve?",
            fields=payload if isinstance(payload, dict) else {"details": payload},
            options=["Approve", "Deny"],
            free_data=True,
            policy=context.policy,
            step=context.scope.step,
        )

    def finish(self, outcome: Outcome) -> Done:
        if outcome.status != "ok":
            return Done(outcome.replace(value=UNDECIDED), EXPORTS)
        decision = outcome.decisions[-1]
        # A reply in words approves nothing, and later filters must be able to rely on that.
        approved = decision.approved is True
        value = {
            "approved": approved,
            "comment": decision.text or "",
            "data": decision.data or {},
            "approvers": [person.to_json() for person in decision.by],
        }
        goes_on = approved or self.on_deny == "continue"
        names = ", ".join(person.name for person in decision.by)
        ended = Outcome(
            status="ok" if goes_on else "denied",
            value=value,
            error=None if goes_on else decision.with_reason(f"{names} did not approve."),
            decisions=outcome.decisions,
        )
        return Done(ended, EXPORTS)

    def sets(self) -> list[str]:
        return list(EXPORTS)
