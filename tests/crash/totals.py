"""How much of each thing a storm had. A check of something that never happened proves nothing."""

from collections import Counter

from tests.crash.configuration import FINANCE_ABOVE, PERIODS, TYPED
from tests.crash.evidence import NEVER


def totals(evidence):
    """Each of these must be above zero in a long storm."""
    runs, questions, calls = evidence.runs, evidence.questions, evidence.calls
    names = Counter(run.name for run in runs if not run.retry_of)
    replies = Counter(each.outcome for each in evidence.deliveries + evidence.gateway)
    doubts = Counter(x.option for x in questions if x.purpose == "unknown_outcome")
    counted = ["kills", "Slack failures", "model failures", "review lists", "deliveries cut off"]
    return {
        **{name: evidence.counts[name] for name in counted},
        "runs": len(runs),
        **{f"runs of {x}": names[x] for x in (*TYPED, *PERIODS, "github", "standard")},
        "retries": len(runs) - names.total(),
        "questions": len(questions),
        "acknowledged answers": sum(x.acknowledged_at < NEVER for x in evidence.answers),
        "approvals by two levels": sum(
            (x.policy, x.option) == ("levels", "Approve") and x.amount > FINANCE_ABOVE
            for x in questions
        ),
        "calls": len(calls),
        "calls of MCP tools": sum(each.action == "mcp" for each in calls),
        "unknown outcomes": doubts.total(),
        **{f"unknown outcomes: {x}": doubts[x] for x in ("Retry", "Treat as done", "Fail")},
        "grants": len(evidence.audit("granted")),
        "uses of grants": len(evidence.audit("grant_used")),
        "revocations": len(evidence.revoked),
        "repeated deliveries": replies["duplicate"],
        "gateway calls": replies["done"] + replies["error"],
        "gateway replies cut off": replies["lost"],
        "audit entries": len(evidence.export),
        "heads kept": len(evidence.heads),
    }
