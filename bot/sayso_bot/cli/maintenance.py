"""Commands for the database as a whole: prune, backup and move."""

from pathlib import Path
from typing import Annotated

import typer

from sayso_bot.cli.options import AsJson, duration_option
from sayso_bot.cli.progress import counting

app = typer.Typer()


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
