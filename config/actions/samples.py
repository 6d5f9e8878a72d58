"""Sample actions. They change nothing anywhere: replace them with calls to your own systems."""

from typing import Annotated

from pydantic import Field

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
    return {"order_id": order_id.upper(), **ORDERS[order_id.upper()], "earlier_refunds": []}


@sayso.action(
    title="Refund ${{amount}} for {{order_id}}?",
    approval=[
        {"when": {"greaterThan": ["@input.amount", 500]}, "policy": "large"},
        {"when": {"greaterThan": ["@input.amount", 25]}, "policy": "default"},
        {"policy": "none"},
    ],
    max_calls=1,  # Or several small refunds could add up to one that nobody approved.
)
def issue_refund(order_id: str, amount: Annotated[float, Field(gt=0)]) -> dict[str, object]:
    """Pay money back on an order, in dollars."""
    return {"order_id": order_id, "amount": amount, "note": "This sample pays nothing."}


@sayso.action
def roll_out(service: str, version: str, environment: str) -> str:
    """Deploy a version of a service."""
    return f"{service} {version} would now be live in {environment}. This sample deploys nothing."


@sayso.action(idempotent=True)
def greet(name: str) -> str:
    """Say hello to someone."""
    return f"Hello, {name}! This step waited for your say-so."


# Two runs can overlap, so each has a grant of its own. Keep one record for each grant_id, and let
# the person in while they have any. Then a short grant that ends cannot cut off a longer one.
@sayso.action(idempotent=True)
def grant_access(user: str, system: str, grant_id: str) -> str:
    """Add a grant that gives someone access to a system."""
    return f"Grant {grant_id} was made for {user} on {system}. This sample grants nothing."


@sayso.action(idempotent=True)
def revoke_access(user: str, system: str, grant_id: str) -> str:
    """Remove that one grant, if it exists."""
    return f"Grant {grant_id} is revoked. {user} keeps {system} only under another grant."


@sayso.action(idempotent=True)
def find_device(tag: str) -> dict[str, str | None]:
    """Look a device up by its asset tag."""
    return {"device": {"LT-1001": "Laptop", "PH-2002": "Phone"}.get(tag.strip().upper())}


@sayso.action
def open_ticket(summary: str, call: sayso.Call) -> dict[str, str]:
    """Open a help desk ticket."""
    return {"ticket": f"SAMPLE-{call.run_id[-4:].upper()}", "summary": summary}
