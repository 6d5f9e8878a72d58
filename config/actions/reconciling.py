"""Words for what the sample `reconcile` could not match."""

from typing import Any

import sayso


@sayso.action(idempotent=True)
def list_exceptions(invoices: list[Any], payments: list[Any]) -> list[str]:
    """Describe each invoice and each payment that is left over."""
    return [f"Invoice {_entry(each)} has no matching payment." for each in invoices] + [
        f"Payment {_entry(each)} has no matching invoice." for each in payments
    ]


def _entry(row: dict[str, Any]) -> str:
    return f"{row['reference']} of {row['date']}, for {row['amount']},"
