"""The `sayso` command. Each command imports what it needs, so that all of them start quickly."""

import sys

import typer

from sayso.errors import SaysoError
from sayso_bot.cli import setup

app = typer.Typer(
    help="Agents and workflows that act only on a person's say-so, given in Slack.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(setup.app)


def main() -> None:
    try:
        app()
    except SaysoError as error:
        typer.secho(str(error), err=True, fg="red")
        sys.exit(1)
