"""The command that restores a backup."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sayso.base.errors import Invalid, WrongSecretKey

if TYPE_CHECKING:
    from sayso.interface import Engine

app = typer.Typer()

_MARKING = "Marking unfinished work"


@app.command()
def restore(
    file: Annotated[Path | None, typer.Argument(help="What `sayso backup` wrote.")] = None,
    in_place: Annotated[
        bool, typer.Option("--in-place", help="Another tool, such as pg_restore, has put it back.")
    ] = False,
) -> None:
    """Go back to a backup, without repeating what was done since. Stop the service first."""
    from rich.console import Console
    from rich.text import Text

    from sayso.base.clock import Clock, iso
    from sayso.interface import sqlite_path
    from sayso.interface.restoring import replacing
    from sayso_bot.cli.session import with_database
    from sayso_bot.environment import Environment

    if in_place == (file is not None):
        raise Invalid("Name a backup's FILE. Or, after pg_restore, give only --in-place.")
    database = sqlite_path(Environment.read().sayso_database_url)
    with Console(stderr=True).status(_MARKING) as status:
        if file is None:
            told = with_database(_mark, existing=True)
        elif database is None:
            raise Invalid("On PostgreSQL, use pg_restore, and then run: sayso restore --in-place")
        else:
            kept = Path(f"{database}.replaced-{iso(Clock().now()).replace(':', '')}")
            with replacing(database, file, kept, lambda step: status.update(Text(step))) as draft:
                status.update(_MARKING)
                told = with_database(_mark, instead=draft)
            replaced = f" The database that it replaced is {kept}." if kept.exists() else ""
            told.insert(0, f"Restored {file}.{replaced}")
    print("\n".join(told))


async def _mark(engine: "Engine") -> list[str]:
    """Returns what the operator must know."""
    from sayso_bot.cli.session import terminal

    me = terminal(engine)
    found = await engine.maintenance.after_restore(me.caller)
    told = [
        f"Unfinished runs: {found.runs:,}. Each asks before any call that changes something.",
        f"Open questions: {found.questions:,}. Their cards get a warning once sayso is started.",
        f"Grants that were ended: {found.grants:,}.",
    ]
    if keys := " ".join(key.name for key in me.keys.all()):
        told.append(
            "API keys are suspended. Leave out any that you revoked after the backup, from:"
        )
        told.append(f"  sayso key resume {keys}")
    try:
        await engine.maintenance.check_database()
    except WrongSecretKey as error:
        told.append(f"sayso will not start yet. {error}")
    return told
