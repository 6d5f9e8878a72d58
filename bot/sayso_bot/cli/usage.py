"""`sayso usage`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from sayso_bot.cli.options import AsJson, Moment, Org

if TYPE_CHECKING:
    from sayso.records.spending import Spending

app = typer.Typer()


class By(StrEnum):
    WORKFLOW = "workflow"
    MODEL = "model"
    REQUESTER = "requester"
    DAY = "day"


@app.command()
def usage(
    by: Annotated[By, typer.Option(case_sensitive=False, help="Days are in UTC.")] = By.WORKFLOW,
    since: Moment = None,
    until: Moment = None,
    org: Org = "default",
    as_json: AsJson = False,
) -> None:
    """Sum the tokens, time and cost of model calls."""
    from sayso.interface import Period
    from sayso.records.spending import Spending
    from sayso_bot.cli.printing import print_json, print_table
    from sayso_bot.cli.session import terminal, with_database

    period = Period(since=since, until=until)
    found = with_database(lambda it: terminal(it, org).usage.by(by.value, period), existing=True)
    if as_json:
        print_json([each.to_json() for each in found])
        return
    total = Spending.total(found).replace(of="In all")
    headings = [by.title(), "Calls", "Tokens in", "Tokens out", "Seconds", "Cost"]
    rows = map(_row, [*found, total] if len(found) > 1 else found)
    print_table(headings, rows, "No model was called in this period.")
    if total.unpriced_calls:
        print("\nFor a model with no known price, set one under model.prices in sayso.yaml.")


def _row(spent: "Spending") -> list[str]:
    label = f"{spent.name} ({spent.of})" if spent.name not in (None, spent.of) else spent.of
    tokens = (spent.input_tokens, spent.output_tokens)
    return [
        label or "unknown",
        f"{spent.calls:,}",
        *(f"{each:,}" if any(tokens) else "unknown" for each in tokens),
        f"{spent.seconds:,.1f}",
        spent.cost_text(),
    ]
