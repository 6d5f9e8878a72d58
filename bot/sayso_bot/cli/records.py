"""Commands about what is stored: audit, prune, backup and move."""

import csv
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sayso.base.errors import Invalid
from sayso_bot.cli import audit_chain
from sayso_bot.cli.options import AsJson, duration_option
from sayso_bot.cli.progress import counting

if TYPE_CHECKING:
    from sayso.interface import Engine
    from sayso.records.views import AuditView

app = typer.Typer()
app.add_typer(audit_chain.app, name="audit")

Moment = Annotated[str | None, typer.Option(help="A day (UTC), a time with a zone, or 7d.")]


@audit_chain.app.callback(invoke_without_command=True)
def audit(
    context: typer.Context,
    since: Moment = None,
    until: Moment = None,
    run: Annotated[str | None, typer.Option(help="Only this run, with its children.")] = None,
    org: Annotated[str | None, typer.Option(help="Only this org.")] = None,
    as_json: AsJson = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Print who was asked what, and what they answered, oldest first."""
    if command := context.invoked_subcommand:
        if any(context.params.values()):
            raise Invalid(f"`audit {command}` covers the whole audit. Put no option before it.")
        return
    from sayso.base.values import dumps
    from sayso.interface import AuditQuery
    from sayso_bot import audit_csv
    from sayso_bot.cli.session import terminal, with_database

    async def show(engine: "Engine") -> None:
        query = AuditQuery(since=since, until=until, run=run)
        found = terminal(engine, org or "default").audit(query, every_org=not org)
        count, writer = 0, csv.writer(sys.stdout)
        if as_csv:
            writer.writerow(audit_csv.HEADINGS)
        async for entry in found:
            if as_csv:
                writer.writerow(audit_csv.row(entry))
            elif as_json:
                print("," if count else "[", dumps(entry))
            else:
                _print(entry)
            count += 1
        if as_json or not (count or as_csv):
            print(("]" if count else "[]") if as_json else "No entries.")

    if as_json and as_csv:
        raise Invalid("Choose --json or --csv.")
    with_database(show, existing=True)


def _print(entry: "AuditView") -> None:
    from sayso.base.clock import parse_moment, readable
    from sayso.base.values import as_text
    from sayso_bot.cli.printing import print_line

    by = f"{entry.who} ({entry.route})  " if entry.who else ""
    by += f"policy={entry.policy}  " if entry.policy else ""
    said = "  ".join(
        f"{key}={as_text(value)}" for key, value in entry.data.items() if value is not None
    )
    print_line(
        (readable(parse_moment(entry.at)) + "  ", "dim"),
        (f"{entry.type:<11}", "bold"),
        f" {entry.root_id or '':<16}  {by}",
        " ".join(said.splitlines()),
    )


@app.command()
def prune(
    older_than: Annotated[str, duration_option("Since they ended.")] = "90d",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count them.")] = False,
    as_json: AsJson = False,
) -> None:
    """Delete runs that ended long ago. Unfinished runs and the audit stay."""
    from sayso.base.clock import parse_duration
    from sayso_bot.cli.session import with_database

    age = parse_duration(older_than)
    with counting("Pruning", None if dry_run else "runs") as progress:
        count = with_database(
            lambda it: it.maintenance.prune(age, dry_run=dry_run, progress=progress), existing=True
        )
    did = f"{'Would delete' if dry_run else 'Deleted'} {count:,} runs older than {older_than}."
    print(f'{{"pruned": {count}}}' if as_json else did)


@app.command()
def backup(file: Path) -> None:
    """Copy a SQLite database, consistently, even while the service runs."""
    from sayso_bot.cli.session import with_database

    with counting("Backing up", "MB") as progress:
        with_database(lambda it: it.maintenance.back_up(file, progress), existing=True)
    print(f"Wrote {file}. Its secrets open only with the same SAYSO_SECRET_KEY.")


@app.command()
def move(url: Annotated[str, typer.Argument(metavar="POSTGRESQL_URL")]) -> None:
    """Copy a SQLite database into an empty PostgreSQL one. Stop the service first."""
    from sayso_bot.cli.session import with_database

    with counting("Moving", "rows") as progress:
        copied = with_database(lambda it: it.maintenance.move(url, progress), existing=True)
    print(
        f"Copied {copied:,} runs. Set SAYSO_DATABASE_URL to the new database. "
        "Never serve from the old file again: its runs would act a second time."
    )
