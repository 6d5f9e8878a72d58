"""Sample actions. They change nothing anywhere: replace them with calls to your own systems."""

import sayso

ORDERS = {
    "ORD-12345": {"item": "Standing desk", "paid": 150, "note": "Charged twice on 3 December."},
    "ORD-20001": {"item": "Desk lamp", "paid": 35, "note": "Arrived with a cracked shade."},
    "ORD-77700": {"item": "Office chairs", "paid": 900, "note": "Lost by the carrier."},
}


@sayso.action(idempotent=True)
def lookup_order(order_id: str) -> dict[str, object]:
    """Look up an order by its id."""
    if order_id.upper() not in ORDERS:
        raise sayso.ActionFailed(f"There is no order {order_id}. Try {', '.join(ORDERS)}.")
    return {"order_id": order_id.upper(), **ORDERS[order_id.upper()]}


@sayso.action
def roll_out(service: str, version: str, environment: str) -> str:
    """Deploy a version of a service."""
    return f"{service} {version} would now be live in {environment}. This sample deploys nothing."


@sayso.action(idempotent=True)
def greet(name: str) -> str:
    """Say hello to someone."""
    return f"Hello, {name}! This step waited for your say-so."


@sayso.action(idempotent=True)
def grant_access(user: str, system: str) -> str:
    """Give someone access to a system."""
    return f"{user} would now have access to {system}. This sample grants nothing."


@sayso.action(idempotent=True, retries=20)
def revoke_access(user: str, system: str) -> str:
    """Take that access away again."""
    return f"{user} would now have lost access to {system}."
