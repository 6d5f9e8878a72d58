"""The commands. Each imports what it needs, so that all of them start quickly."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from sayso.base.errors import SaysoError
from sayso_bot.cli import (
    audit,
    credentials,
    grants,
    insights,
    maintenance,
    outside,
    restoring,
    runs,
    setup,
    tools,
    triggers,
    usage,
)

app = typer.Typer(
    help="Agents and workflows that act only on a person's say-so, given in Slack.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(setup.app)
app.add_typer(runs.app)
app.add_typer(outside.app)
app.add_typer(maintenance.app)
app.add_typer(audit.app, name="audit")
app.add_typer(restoring.app)
app.add_typer(insights.app)
app.add_typer(usage.app)
app.add_typer(triggers.app)
app.add_typer(grants.app, name="grants")
app.add_typer(tools.app, name="tools")
app.add_typer(credentials.keys, name="key")
app.add_typer(credentials.secrets, name="secret")


@app.command(add_help_option=False, context_settings={"ignore_unknown_options": True})
def hook(words: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Ask before a tool of Claude Code, Codex, Cursor or Gemini CLI runs."""
    from sayso_bot.cli.hook.command import run_hook

    raise typer.Exit(run_hook(words or []))


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"sayso {version('sayso')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def run() -> None:
    # Most objects are the libraries', and live until the end. Walking them is wasted time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        app()
    except (SaysoError, OSError) as error:
        typer.secho(str(error), err=True, fg="red")
        sys.exit(1)
