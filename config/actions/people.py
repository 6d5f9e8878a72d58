"""A sample lookup for the policy `spend`. Replace it with a call to your own staff directory."""

import sayso

MANAGERS = {
    "requester@example.com": "approver@example.com",
    "colleague@example.com": "approver@example.com",
    "approver@example.com": "lead@example.com",
    "finance@example.com": "lead@example.com",
}


@sayso.action(idempotent=True)
def manager_of(email: str) -> str | None:
    """Say who someone's manager is. If it finds nobody, the operators are asked."""
    return MANAGERS.get(email.lower())
