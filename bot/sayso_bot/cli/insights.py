"""Commands that learn from the audit: backtest and insights."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from sayso_bot.cli.options import AsJson, ConfigFolder, Moment, Org
from sayso_bot.cli.progress import counting

if TYPE_CHECKING:
    from sayso.config.config import Config
    from sayso.interface import Backtest, Figures, Finding

app = typer.Typer()


@app.command()
def backtest(
    config: ConfigFolder = None,
    since: Moment = "90d",
    until: Moment = None,
    org: Org = "default",
    as_json: AsJson = False,
) -> None:
    """Judge past calls under a draft. Exits 1 if one that was denied or edited may now pass."""
    from sayso.interface import Period
    from sayso_bot.cli.printing import print_json
    from sayso_bot.cli.session import terminal, with_database

    draft, period = _load(config), Period(since=since, until=until)
    with counting("Reading the audit") as progress:
        result = with_database(
            lambda it: terminal(it, org).insights.backtest(period, draft, progress), existing=True
        )
    if as_json:
        print_json(result.to_json())
    else:
        _print_backtest(result)
    raise typer.Exit(0 if result.safe else 1)


@app.command()
def insights(
    config: ConfigFolder = None,
    since: Moment = "90d",
    until: Moment = None,
    org: Org = "default",
    as_json: AsJson = False,
) -> None:
    """Show what people decided at each gate and under each policy, and suggest tiers."""
    from sayso.base.values import dumps
    from sayso.interface import Period
    from sayso_bot.cli.printing import print_json, print_line, print_table
    from sayso_bot.cli.session import terminal, with_database

    loaded, period = _load(config), Period(since=since, until=until)
    with counting("Reading the audit") as progress:
        summary = with_database(
            lambda it: terminal(it, org).insights.summary(period, loaded, progress), existing=True
        )
    if as_json:
        print_json(summary.to_json())
        return
    headings = ["Asked", "Approved", "Edited", "Denied", "Median", "Slowest", "Granted"]
    gates = ([*_row(each), f"{each.passed:,}"] for each in summary.gates)
    print_table(["Gate", *headings, "Passed"], gates, "No call met a gate in this period.")
    print()
    print_table(["Policy", *headings], map(_row, summary.policies), "Nobody was asked.")
    for each in summary.suggestions:
        print_line("\n", (each.text, "bold"), " To let such calls pass, write:\n\n  approval:")
        for tier in each.approval:
            print_line(f"    - {dumps(tier)}")
        test = each.backtest
        print_line(
            f"\nBack-test: it saves {test.saved:,} of {test.cards:,} cards, adds {test.added:,}, "
            "and lets pass nothing that was denied or edited."
        )


def _load(folder: Path | None) -> "Config":
    from sayso.config.config import Config
    from sayso_bot.environment import Environment

    return Config.load(Environment.read(folder).sayso_config)


def _row(figures: "Figures") -> list[str]:
    from sayso.base.clock import format_duration

    counts = (figures.approved, figures.edited, figures.denied)
    waits = (figures.median_seconds, figures.slowest_seconds)
    return [
        *figures.of.values(),
        f"{figures.asked:,}",
        *(_share(each, figures.asked) for each in counts),
        *("" if each is None else format_duration(each) for each in waits),
        f"{figures.granted:,}",
    ]


def _share(count: int, whole: int) -> str:
    """One denial in a thousand must not read as none."""
    if not whole:
        return ""
    share = f"{count / whole:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(share, share) if 0 < count < whole else share


def _print_backtest(result: "Backtest") -> None:
    from sayso_bot.cli.printing import print_line, print_table

    total = result.total
    _print_findings("Denied or edited, and would now pass unasked", total.missed, result.missed)
    _print_findings("Denied or edited, and cannot be judged", total.doubtful, result.doubtful)
    if result.safe and total.calls:
        print_line(("Nothing that people denied or edited would pass unasked.\n", "green"))
    rows = (
        [x.name, *(f"{n:,}" for n in (x.calls, x.cards, x.saved, x.added, x.unknown, x.removed))]
        for x in result.effects
    )
    headings = ["Gate", "Calls", "Cards", "Saved", "Added", "Unknown", "Removed"]
    print_table(headings, rows, "No call is on record in this period, so nothing was tested.")
    for each in result.effects:
        if each.why:
            print_line((f"{each.name}: ", "yellow"), each.why)
    if total.calls:
        print(f"\nOf {total.cards:,} cards it saves {total.saved:,}. It adds {total.added:,}.")
        print("Calls of actions that had no gate are not on record, so they are not counted.")


def _print_findings(heading: str, count: int, findings: list["Finding"]) -> None:
    from sayso.base.values import dumps, shorten
    from sayso_bot.cli.printing import print_line

    if not count:
        return
    print_line((f"{heading}: {count:,}", "bold red"))
    lines = (
        f"  {x.at[:10]}  {x.run_id}  {x.verdict}  {x.name}  "
        f"{shorten(dumps(x.arguments or x.text), 200)}  {x.why}".rstrip()
        for x in findings
    )
    print_line("\n".join(lines))
    print(f"  and {count - len(findings):,} more\n" if count > len(findings) else "")
